//! Follows a log piece by piece, with memory for the latest dumps only.

use std::hash::BuildHasher;
use std::sync::Arc;

use cyclens_db::{Item, Settings, Snapshot};
use cyclens_ir::code::Code;
use cyclens_rules::CHECKS;
use cyclens_syntax::{Contents, Language, Text, is_message, line_end, next_line, read_item};
use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::{Dump, History, Piece, Sighting};

pub struct Stream {
    pub history: History,
    settings: Arc<Settings>,
    recent: RecentItems,
}

impl Stream {
    pub fn new(settings: Arc<Settings>) -> Stream {
        Stream { history: History::default(), settings, recent: RecentItems::default() }
    }

    /// Gives each function that the piece prints in full.
    pub fn add(&mut self, piece: Piece) -> Vec<(Dump, Sighting)> {
        let Piece { text, language, line, is_last } = piece;
        let items = self.read(text.into(), language);
        let snapshot = Snapshot::of_items(items, language, self.settings.clone(), &CHECKS);
        let mut sightings = Vec::new();
        self.history.add_all(
            &snapshot,
            is_last,
            |_| line,
            |step| sightings.extend(step.sightings.into_iter().map(|sighting| (step.dump.clone(), sighting))),
        );
        sightings
    }

    fn read(&mut self, text: Text, language: Language) -> Vec<Arc<Item>> {
        let read = |text: &Text| {
            let mut tree = read_item(text, language);
            tree.text = tree.text.detached();
            Arc::new(Item::new(&Code::new(tree, &self.settings.loop_ops), CHECKS.item))
        };
        if Contents::of(&text[line_end(&text, 0)..], language) != Contents::Ir {
            return vec![read(&text)];
        }
        // The banner is an item of its own, so that the function after it can be one that was read before.
        let mut position = next_line(&text, 0);
        let mut items = vec![read(&text.slice(0..position))];
        let end = if language == Language::Mlir { first_message(&text) } else { text.len() };
        self.recent.make_room(end);
        while position < end {
            let rest = text.slice(position..end);
            position += items.push_mut(self.recent.get_or_read(&rest, language, read)).text.len();
        }
        items
    }
}

fn first_message(text: &str) -> usize {
    let mut lines = std::iter::successors(Some(0), |&line| (line < text.len()).then(|| next_line(text, line)));
    lines.find(|&line| !text[line..].starts_with(' ') && is_message(&text[line..])).unwrap_or(text.len())
}

/// Most passes leave most functions as they were, and comparing text is far cheaper than reading it.
#[derive(Default)]
struct RecentItems {
    /// By a hash of their first bytes. What is not used while `newer` fills up is dropped with `older`.
    newer: HashMap<u64, Kept>,
    older: HashMap<u64, Kept>,
    newer_bytes: usize,
}

struct Kept {
    item: Arc<Item>,
    /// The text after the item that decided where it ends.
    following: Box<[u8]>,
}

impl RecentItems {
    const KEY_BYTES: usize = 1024;
    const FEWEST_KEPT_BYTES: usize = 4 << 20;

    /// Keeps enough for the dump about to be read to find the whole of the one before it.
    fn make_room(&mut self, dump_bytes: usize) {
        if self.newer_bytes > Self::FEWEST_KEPT_BYTES.max(dump_bytes + dump_bytes / 2) {
            self.older = std::mem::take(&mut self.newer);
            self.newer_bytes = 0;
        }
    }

    fn get_or_read(&mut self, rest: &Text, language: Language, read: impl Fn(&Text) -> Arc<Item>) -> Arc<Item> {
        let bytes = rest.as_bytes();
        let key = FixedState::default().hash_one((language, &bytes[..bytes.len().min(Self::KEY_BYTES)]));
        let following = |item: &Item| &bytes[item.text.len()..bytes.len().min(item.horizon)];
        let is_same = |kept: &Kept| rest.starts_with(&*kept.item.text) && *following(&kept.item) == *kept.following;
        if let Some(kept) = self.newer.get(&key).filter(|kept| is_same(kept)) {
            return kept.item.clone();
        }
        let item = self.older.remove(&key).filter(is_same).map_or_else(|| read(rest), |kept| kept.item);
        self.newer_bytes += item.text.len();
        self.newer.insert(key, Kept { following: following(&item).into(), item: item.clone() });
        item
    }
}
