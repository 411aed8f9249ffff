//! MLIR: what a `cf` branch passes, against what its block takes.

use cyclens_syntax::mlir::{BlockHeader, Destination, Operation};
use cyclens_syntax::{BlockId, OpId, Phrase, Tree};
use foldhash::HashMap;

use super::mismatch::{Mismatch, Witness};
use crate::wording;

pub(super) fn check(tree: &Tree) -> Vec<Mismatch> {
    let is_branch = |&op: &OpId| matches!(tree.op_name(op), "cf.br" | "cf.cond_br" | "cf.switch") && !tree[op].damaged;
    // A block can have any number of predecessors.
    let mut headers: HashMap<BlockId, Option<BlockHeader>> = HashMap::default();
    let mut mismatches = Vec::new();
    for op in tree.op_ids().filter(is_branch).filter(|_| tree.clashes.is_empty()) {
        for destination in Operation::new(tree, op).branch().into_iter().flat_map(|branch| branch.destinations) {
            // A branch to the entry block has a rule of its own.
            let Some(block) = destination.block.filter(|&block| tree[block].index != 0) else { continue };
            if let Some(header) = headers.entry(block).or_insert_with(|| BlockHeader::of(tree, block)) {
                mismatches.extend(compare(tree, op, &destination, header));
            }
        }
    }
    mismatches
}

fn compare(tree: &Tree, op: OpId, destination: &Destination, header: &BlockHeader) -> Option<Mismatch> {
    let label = wording::shortened(tree.spelling(destination.name));
    let (given, wanted) = (destination.arguments.len(), header.arguments.len());
    if given != wanted {
        let message = format!("{label} takes {}, but this branch passes {given}.", wording::count(wanted, "argument"));
        return Some(Mismatch::new(op, destination.span, message).witness(Witness::InItem(header.span), "the block"));
    }
    destination.arguments.iter().zip(&header.arguments).find_map(|(passed, argument)| {
        let (given, wanted) = (passed.type_phrase?, argument.type_phrase);
        differ(given, wanted).then(|| {
            let [given_text, wanted_text] = [given, wanted].map(|it| wording::shortened(it.as_str()));
            let message = format!("{label} takes `{wanted_text}` here, but this branch passes `{given_text}`.");
            Mismatch::new(op, given.span, message).witness(Witness::InItem(argument.span), "the block's argument")
        })
    })
}

/// Only for certain. An alias, a dialect's type, a layout and a function's results can each be written in several ways.
fn differ(a: Phrase, b: Phrase) -> bool {
    if a.as_str() == b.as_str() {
        return false;
    }
    let [a, b] = [a, b].map(|it| without_leading_zeros(&it.words().collect::<String>()));
    let is_builtin = |ty: &str| ty.starts_with(|first: char| first.is_ascii_lowercase());
    let is_plain = |ty: &str| is_builtin(ty) && !ty.contains(['!', '#', ',', '(']);
    let is_scalar = |ty: &str| is_builtin(ty) && !ty.contains('<');
    let head = |ty: &str| ty.split('<').next().unwrap_or_default().to_owned();
    let is_of_dialect = |ty: &str| ty.starts_with('!') && head(ty).contains('.');
    a != b
        && (is_plain(&a) && is_plain(&b)
            || is_builtin(&a) && is_builtin(&b) && head(&a) != head(&b)
            || is_scalar(&a) && is_of_dialect(&b)
            || is_scalar(&b) && is_of_dialect(&a))
}

fn without_leading_zeros(ty: &str) -> String {
    let mut plain = String::new();
    for c in ty.chars() {
        let is_after_zero =
            plain.strip_suffix('0').is_some_and(|before| !before.ends_with(|c: char| c.is_ascii_digit()));
        if c.is_ascii_digit() && is_after_zero {
            plain.pop();
        }
        plain.push(c);
    }
    plain
}
