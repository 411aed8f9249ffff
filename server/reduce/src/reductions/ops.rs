//! Ops go, in any dialect. They are tried last first, so that users go before what they use.

use cyclens_edit::Patch;
use cyclens_syntax::{OpId, Tree};

use crate::code::ops::{self, Need, need};
use crate::module::Module;
use crate::parts::Parts;

/// How many more guesses at a value's type get a trial.
const OTHER_GUESSES: usize = 3;

pub fn ops(module: &Module) -> Parts<'_> {
    each(module, |tree, op| need(tree, op) == Need::Free)
}

pub fn last_in_regions(module: &Module) -> Parts<'_> {
    each(module, |tree, op| need(tree, op) == Need::MaybeTerminator)
}

/// Ops whose results may have stayed only because their type was guessed wrong.
pub fn with_other_types(module: &Module) -> Parts<'_> {
    let mut parts = Vec::new();
    for (index, item) in module.items.iter().enumerate() {
        let (tree, values) = (&item.tree, item.values());
        for op in tree.op_ids().filter(|&op| need(tree, op) == Need::Free) {
            let guesses = tree.results(op).filter(|&it| values.is_used(it)).map(|it| values.types(it).len()).max();
            parts.extend((1..guesses.unwrap_or(0)).take(OTHER_GUESSES).map(|guess| (index, op, guess)));
        }
    }
    Parts::new(parts, |parts, draft| {
        let (item, op, guess) = parts[0];
        draft.type_guess = guess;
        ops::delete(draft.patch(item), op);
    })
    .alternatives()
}

fn each(module: &Module, is_part: fn(&Tree, OpId) -> bool) -> Parts<'_> {
    let list = |tree: &Tree| tree.op_ids().rev().filter(|&op| tree.has_code() && is_part(tree, op)).collect();
    Parts::of_items(module, |item| list(&item.tree), delete)
}

/// An op with regions goes only if the chunk covers them, or else it would take ops of other chunks with it.
fn delete(chunk: &[OpId], patch: &mut Patch) {
    let tree = patch.tree;
    let after = (chunk[0].index() + 1..tree.ops.len()).map(OpId::new).find(|&op| need(tree, op) == Need::Free);
    let is_covered = |&&op: &&OpId| chunk.len() == 1 || after.is_none_or(|after| tree[op].end <= after);
    chunk.iter().filter(is_covered).for_each(|&op| ops::delete(patch, op));
}
