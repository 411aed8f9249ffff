//! Turns text into items: all of it in parallel, or only what edits have damaged.

use std::sync::Arc;

use cyclens_ir::LoopOps;
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Base;
use cyclens_syntax::checkpoints::checkpoint;
use cyclens_syntax::{Earlier, Language, Text, Tree, read_item, reread_item};
use rayon::prelude::*;
use ropey::Rope;

use crate::cancel::{Cancelled, Control};
use crate::checks::Checks;
use crate::damage::{Change, Damage, to_new, to_old};
use crate::item::{Item, LARGE, Original, RecentCode};
use crate::items::{Items, Splice};
use crate::revising::Revised;
use crate::shards::read_items;

pub(crate) struct Reader<'a> {
    pub language: Language,
    pub loop_ops: &'a LoopOps,
    pub checks: &'a Checks,
    pub control: &'a Control,
    /// Only for a text that will be edited. Its items get their own copy of their text, so that memory follows the edits.
    pub recent: Option<&'a RecentCode>,
}

impl Reader<'_> {
    fn item(&self, read: impl FnOnce() -> Tree) -> Result<(Item, Code), Cancelled> {
        self.control.run(|| {
            let mut tree = read();
            self.control.advance(tree.text.len());
            if self.recent.is_some() {
                tree.text = tree.text.detached();
            }
            let code = Code::new(tree, self.loop_ops);
            checkpoint();
            (Item::new(&code, self.checks.item), code)
        })
    }

    fn item_at(&self, text: &Text, start: usize) -> Result<Arc<Item>, Cancelled> {
        let (item, code) = self.item(|| read_item(&text.slice(start..text.len()), self.language))?;
        let item = Arc::new(item);
        if let Some(recent) = self.recent.filter(|_| self.is_excerpted(&item) && code.tree.has_code()) {
            recent.offer_original(Original::new(item.clone(), Arc::new(code)));
        }
        Ok(item)
    }

    fn is_excerpted(&self, item: &Item) -> bool {
        item.text.len() >= self.checks.excerpts.smallest_item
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
                let old_position = to_old(&changes[..passed], position);
                let replaced = old.at(old_position).map(|(_, start, item)| {
                    let end = start + item.text.len();
                    let (inside, later) = changes.split_at(changes.partition_point(|change| change.old.end <= end));
                    let is_inside = |change: &Change| start < change.old.start && change.old.end < end;
                    let own = inside.get(passed..).filter(|own| start == old_position && own.iter().all(is_inside));
                    let changes = own.filter(|_| later.first().is_none_or(|next| end <= next.old.start));
                    Replaced { item, length: to_new(inside, end).saturating_sub(position), changes }
                });
                let item = new.push_mut(self.read_again(replaced, &mut window, position, likely_end, recent)?);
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

    /// Reads the item at `position`: as an excerpt if that will do, and else with the ops of an earlier tree.
    fn read_again(
        &self,
        replaced: Option<Replaced>,
        window: &mut Window,
        position: usize,
        likely_end: usize,
        recent: &RecentCode,
    ) -> Result<Arc<Item>, Cancelled> {
        let revised = self.control.run(|| self.revised(replaced?, window.rope, position, recent))?;
        let read_excerpt = || revised.as_ref()?.read(window.rope, self.language, &self.checks.excerpts);
        if let Some((item, bytes)) = self.control.run(read_excerpt)? {
            self.control.advance(bytes);
            replaced.inspect(|it| recent.forget(it.item));
            return Ok(Arc::new(item));
        }
        let last =
            replaced.and_then(|it| Some((recent.get(it.item)?, it.length as isize - it.item.text.len() as isize)));
        let earlier = last.as_ref().map(|(code, growth)| Earlier { tree: &code.tree, growth: *growth });
        let earlier = earlier.or(revised.as_ref().map(|it| it.original.as_earlier(it.length)));
        let (mut item, code) = self.item(|| window.read_item(position, likely_end, self.language, earlier))?;
        // While the function has a fault that holds checks back, its last version without one is the better original.
        let revised = revised.filter(|it| it.length == item.text.len() && !Base::admits(&code));
        item.origin = revised.filter(|it| Base::admits(&it.original.code)).map(|it| it.origin());
        let (item, code) = (Arc::new(item), Arc::new(code));
        replaced.inspect(|it| recent.forget(it.item));
        if item.origin.is_none() {
            replaced.and_then(|it| original_of(it.item, recent)).inspect(|it| recent.forget_original(it));
        }
        match item.origin.is_none() && self.is_excerpted(&item) {
            true => recent.keep_original(&Original::new(item.clone(), code)),
            false => recent.keep(&item, &code),
        }
        Ok(item)
    }

    fn revised(&self, replaced: Replaced, rope: &Rope, position: usize, recent: &RecentCode) -> Option<Revised> {
        let (item, changes) = (replaced.item, replaced.changes.filter(|_| self.is_excerpted(replaced.item))?);
        let original = original_of(item, recent).or_else(|| {
            // The edit may be a slip, and then the text before it is the only one that can serve.
            let read = || Arc::new(Code::new(read_item(&item.text, self.language), self.loop_ops));
            let has_code = item.summary.definitions.iter().any(|it| it.has_blocks);
            let code = recent.get(item).or_else(|| (has_code && item.text.len() >= LARGE).then(read))?;
            Some(Original::new(item.clone(), code))
        })?;
        recent.keep_original(&original);
        let earlier = item.origin.as_ref().filter(|_| !Arc::ptr_eq(&original.item, item)).map(|it| &it.damage);
        Revised::new(original, earlier.unwrap_or(&Damage::default()), changes, rope, position)
    }

    /// Indexes the originals that a first reading has kept, so that the first edit of one costs no more than the next.
    pub fn prepare_originals(&self, recent: &RecentCode) -> Result<(), Cancelled> {
        let prepare = |original: &Arc<Original>| self.control.run(|| _ = original.base(&self.checks.excerpts));
        recent.originals().par_iter().try_for_each(prepare)
    }
}

/// The old item at the place where one is read.
#[derive(Clone, Copy)]
struct Replaced<'a> {
    item: &'a Arc<Item>,
    /// From that place to where its end has moved.
    length: usize,
    /// None unless it starts at that place, and no change touches either of its ends.
    changes: Option<&'a [Change]>,
}

fn original_of(item: &Arc<Item>, recent: &RecentCode) -> Option<Arc<Original>> {
    recent.original(item).or_else(|| item.origin.as_ref()?.original.upgrade())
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
