//! What a reduction could take from a text, and the changes that take some of it.

use std::collections::BTreeMap;
use std::ops::Range;

use cyclens_edit::Patch;
use cyclens_edit::changes::Change;
use cyclens_syntax::{Span, Tree};

use crate::module::{Item, Module};

/// A candidate before it is mended.
pub(crate) struct Draft<'a> {
    pub module: &'a Module,
    /// By the item's index.
    pub patches: BTreeMap<usize, Patch<'a>>,
    /// To the whole text. No function is mended after these.
    pub changes: Vec<Change>,
    /// Which guess to take where the text does not tell a value's type.
    pub type_guess: usize,
}

impl<'a> Draft<'a> {
    pub fn new(module: &'a Module) -> Draft<'a> {
        Draft { module, patches: BTreeMap::new(), changes: Vec::new(), type_guess: 0 }
    }

    pub fn patch(&mut self, item: usize) -> &mut Patch<'a> {
        self.patches.entry(item).or_insert_with(|| Patch::new(&self.module.items[item].tree, None))
    }
}

type Editor<'a> = Box<dyn Fn(Range<usize>, &mut Draft<'a>) + 'a>;

pub(crate) struct Parts<'a> {
    pub count: usize,
    /// They exclude each other, so each is tried alone.
    pub are_alternatives: bool,
    editor: Editor<'a>,
}

impl<'a> Parts<'a> {
    pub fn new<T: 'a>(parts: Vec<T>, take_away: impl Fn(&[T], &mut Draft<'a>) + 'a) -> Parts<'a> {
        let count = parts.len();
        Parts { count, are_alternatives: false, editor: Box::new(move |range, draft| take_away(&parts[range], draft)) }
    }

    /// Each item's parts, which `take_away` gets an item at a time.
    pub fn of_items<T: 'a>(
        module: &'a Module,
        list: impl Fn(&'a Item) -> Vec<T>,
        take_away: impl Fn(&[T], &mut Patch<'a>) + 'a,
    ) -> Parts<'a> {
        let lists: Vec<Vec<T>> = module.items.iter().map(list).collect();
        let count = lists.iter().map(Vec::len).sum();
        let editor = move |range: Range<usize>, draft: &mut Draft<'a>| {
            let mut start = 0;
            for (item, list) in lists.iter().enumerate() {
                let [from, to] = [range.start, range.end].map(|at| at.saturating_sub(start).min(list.len()));
                if from < to {
                    take_away(&list[from..to], draft.patch(item));
                }
                start += list.len();
            }
        };
        Parts { count, are_alternatives: false, editor: Box::new(editor) }
    }

    /// Parts that each replace one stretch of an item.
    pub fn of_replacements(module: &'a Module, list: impl Fn(&'a Tree) -> Vec<Change>) -> Parts<'a> {
        let replace = |changes: &[Change], patch: &mut Patch| changes.iter().for_each(|it| patch.replace(it.0, &it.1));
        Parts::of_items(module, |item| list(&item.tree), replace)
    }

    /// Parts that are each some changes to the whole text.
    pub fn of_changes(parts: Vec<Vec<Change>>) -> Parts<'a> {
        Parts::new(parts, |parts, draft| draft.changes.extend(parts.iter().flatten().cloned()))
    }

    pub fn alternatives(self) -> Parts<'a> {
        Parts { are_alternatives: true, ..self }
    }

    pub fn take_away(&self, range: Range<usize>, draft: &mut Draft<'a>) {
        (self.editor)(range, draft);
    }
}

pub(crate) fn deletion(span: Span) -> Change {
    (span, String::new())
}
