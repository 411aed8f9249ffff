//! Turns text into items: all of it in parallel, or only what edits have damaged.

use std::sync::Arc;

use cyclens_ir::LoopOps;
use cyclens_ir::code::Code;
use cyclens_syntax::checkpoints::checkpoint;
use cyclens_syntax::{Earlier, Language, Text, Tree, read_item, reread_item};
use ropey::Rope;

use crate::cancel::{Cancelled, Control};
use crate::damage::{Damage, to_new, to_old};
use crate::finding::Findings;
use crate::item::{Item, RecentCode};
use crate::items::{Items, Splice};
use crate::shards::read_items;

pub(crate) struct Reader<'a> {
    pub language: Language,
    pub loop_ops: &'a LoopOps,
    pub check: fn(&Code, &mut Findings),
    pub control: &'a Control,
    /// Only for a text that will be edited. Its items get their own copy of their text, so that memory follows the edits.
    pub recent: Option<&'a RecentCode>,
}

impl Reader<'_> {
    fn item(&self, read: impl FnOnce() -> Tree) -> Result<(Arc<Item>, Code), Cancelled> {
        self.control.run(|| {
            let mut tree = read();
            self.control.advance(tree.text.len());
            if self.recent.is_some() {
                tree.text = tree.text.detached();
            }
            let code = Code::new(tree, self.loop_ops);
            checkpoint();
            (Arc::new(Item::new(&code, self.check)), code)
        })
    }

    fn item_at(&self, text: &Text, start: usize) -> Result<Arc<Item>, Cancelled> {
        let (item, code) = self.item(|| read_item(&text.slice(start..text.len()), self.language))?;
        if let Some(recent) = self.recent {
            recent.offer(&item, code);
        }
        Ok(item)
    }

    pub fn read_all(&self, text: &Text) -> Result<Vec<Arc<Item>>, Cancelled> {
        read_items(text, self.language, |start| self.item_at(text, start).map(|item| (item.text.len(), item)))
    }

    /// Reads from each damaged item until an item ends where an old one did.
    pub fn read_damaged(
        &self,
        old: &Items,
        damage: &Damage,
        rope: &Rope,
        recent: &RecentCode,
    ) -> Result<Vec<Splice>, Cancelled> {
        recent.forget_edited();
        let changes = damage.changes();
        let mut splices: Vec<Splice> = Vec::new();
        let mut window = Window { rope, start: 0, text: Text::default() };
        let mut passed = 0;
        while let Some(change) = changes.get(passed) {
            let reaching = old.first_reaching(change.old.start).map_or(0, |(index, ..)| index);
            let first = reaching.max(splices.last().map_or(0, |splice| splice.old.end));
            let old_start = if first < old.len() { old.get(first).1 } else { old.text_len() };
            let mut position = to_new(&changes[..passed], old_start);
            let damaged = old.at(change.old.end);
            let damaged_end = damaged.map_or(0, |(_, start, item)| start + item.text.len());
            let likely_end = to_new(&changes[..=passed], damaged_end.max(change.old.end));
            let (mut new, must_pass) = (Vec::new(), passed + 1);
            let end = loop {
                if position == rope.len_bytes() {
                    passed = changes.len();
                    break old.len();
                }
                let replaced = old.at(to_old(&changes[..passed], position));
                let earlier = replaced.and_then(|(_, start, item)| {
                    let end = start + item.text.len();
                    let new_end = to_new(&changes[..changes.partition_point(|change| change.old.end <= end)], end);
                    Some((recent.get(item)?, new_end as isize - (position + item.text.len()) as isize))
                });
                let earlier = earlier.as_ref().map(|(code, growth)| Earlier { tree: &code.tree, growth: *growth });
                let (item, code) = self.item(|| window.read_item(position, likely_end, self.language, earlier))?;
                replaced.inspect(|(.., item)| recent.forget(item));
                let item = new.push_mut(item);
                recent.keep(item, &Arc::new(code));
                position += item.text.len();
                passed += changes[passed..].partition_point(|change| change.new.end <= position);
                if passed >= must_pass && changes.get(passed).is_none_or(|next| position <= next.new.start) {
                    let old_position = to_old(&changes[..passed], position);
                    if let Some((index, ..)) = old.at(old_position).filter(|(_, start, _)| *start == old_position) {
                        break index;
                    }
                }
            };
            splices.push(Splice { old: first..end, new });
        }
        Ok(splices)
    }
}

/// A stretch of a rope as one string, since the parsers need their text in one piece.
struct Window<'a> {
    rope: &'a Rope,
    start: usize,
    text: Text,
}

impl Window<'_> {
    /// Widens itself until the item no longer depends on where the window ends.
    fn read_item(&mut self, position: usize, likely_end: usize, language: Language, earlier: Option<Earlier>) -> Tree {
        const MARGIN: usize = 2048;
        if self.start + self.text.len() <= position.max(likely_end.saturating_sub(1)) {
            self.fill(position, position.max(likely_end) + MARGIN);
        }
        loop {
            let rest = self.text.slice(position - self.start..self.text.len());
            let tree = reread_item(&rest, language, earlier);
            if tree.horizon <= rest.len() || position + rest.len() == self.rope.len_bytes() {
                return tree;
            }
            self.fill(position, position + 4 * rest.len() + MARGIN);
        }
    }

    fn fill(&mut self, start: usize, end: usize) {
        let end = self.rope.char_to_byte(self.rope.byte_to_char(end.min(self.rope.len_bytes())));
        self.start = start;
        self.text = String::from(self.rope.byte_slice(start..end)).into();
    }
}
