//! What edits have made of a large item, told as edits of its original.

use std::sync::Arc;

use cyclens_ir::excerpt::{Replacement, Surroundings};
use cyclens_syntax::{Language, Span};
use ropey::Rope;

use crate::damage::{Change, Damage, shared_ends, to_new};
use crate::item::{ExcerptChecks, Item, Origin, Original};

pub(crate) struct Revised {
    pub original: Arc<Original>,
    /// From the original's text to the item's, with nothing that has been typed and undone.
    damage: Damage,
    edits: Vec<Replacement>,
    /// Where the item is now, if it ends where it did.
    start: usize,
    pub length: usize,
}

impl Revised {
    /// `earlier` is the damage up to the last version, and `changes` are those since, all inside an item that is now at
    /// `start` of the rope. None if much of it is new.
    pub fn new(
        original: Arc<Original>,
        earlier: &Damage,
        changes: &[Change],
        rope: &Rope,
        start: usize,
    ) -> Option<Revised> {
        const ALWAYS_SMALL: usize = 4096;
        let (mut damage, text) = (earlier.clone(), &original.code.tree.text);
        for Change { old, new } in changes {
            damage.add(new.start - start..new.start - start + old.len(), new.len());
        }
        if damage.new_bytes() > ALWAYS_SMALL + text.len() / 8 {
            return None;
        }
        let trimmed = |Change { old, new }: &Change| {
            let typed = String::from(rope.byte_slice(start + new.start..start + new.end));
            let (prefix, suffix) = shared_ends(&text[old.clone()], &typed);
            let change =
                Change { old: old.start + prefix..old.end - suffix, new: new.start + prefix..new.end - suffix };
            let text = typed[prefix..typed.len() - suffix].to_owned();
            let edit = Replacement { old: Span::new(change.old.start, change.old.end), text };
            (!change.old.is_empty() || !change.new.is_empty()).then_some((change, edit))
        };
        let (changes, edits): (Vec<Change>, Vec<Replacement>) = damage.changes().iter().filter_map(trimmed).unzip();
        let length = to_new(&changes, text.len());
        Some(Revised { original, damage: changes.into_iter().collect(), edits, start, length })
    }

    /// The item, and how many bytes were read for it. None if it has to be read whole.
    pub fn read(&self, rope: &Rope, language: Language, checks: &ExcerptChecks) -> Option<(Item, usize)> {
        const MARGIN: usize = 2048;
        let (item, end) = (&self.original.item, self.start + self.length);
        let looked_at = rope.len_bytes().min(end + item.horizon.saturating_sub(item.text.len()) + MARGIN);
        let following = String::from(rope.byte_slice(end..rope.char_to_byte(rope.byte_to_char(looked_at))));
        let is_complete = end + following.len() == rope.len_bytes();
        let surroundings = Surroundings { language, following: &following, is_complete };
        let (mut item, bytes) = self.original.revise(&self.edits, surroundings, checks)?;
        item.origin = Some(self.origin());
        Some((item, bytes))
    }

    pub fn origin(&self) -> Box<Origin> {
        Box::new(Origin { original: Arc::downgrade(&self.original), damage: self.damage.clone() })
    }
}
