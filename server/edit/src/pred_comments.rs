//! The comments in which LLVM and MLIR list a block's predecessors. A fix must not leave them lying.

use cyclens_ir::code::Code;
use cyclens_syntax::{BlockId, Language, PredecessorList, Span, Tree};
use foldhash::HashMap;

use crate::changes::Change;
use crate::layout;

const LLVM_OPENING: &str = "; preds =";
/// Where LLVM's printer starts the comment.
const LLVM_COLUMN: usize = 50;

/// A new block's label, with an empty list for [`corrections`] to fill if the block `like` has one.
pub fn label_like(tree: &Tree, like: BlockId, label: String) -> String {
    match (find(tree, like), tree.language) {
        (None, _) => label,
        (_, Language::Llvm | Language::Mir) => format!("{label:width$} {LLVM_OPENING}", width = LLVM_COLUMN - 1),
        (_, Language::Mlir) => format!("{label}  // pred:"),
    }
}

pub fn corrections(code: &Code) -> Vec<Change> {
    let tree = &code.tree;
    let correction = |block: BlockId| {
        let flow = code.flow(tree[block].region).filter(|flow| flow.is_sound)?;
        let (comment, listed) = find(tree, block)?;
        let reference = |&node| match flow.block(tree, node) {
            entry if !tree.language.numbers_locals() && tree[entry].label.is_none() => "^bb0".to_owned(),
            block => tree.block_reference(block),
        };
        let mut actual: Vec<String> = flow.graph.predecessors(tree[block].index).iter().map(reference).collect();
        // The order of the comment is that of the compiler's use lists, and stays.
        let places: HashMap<&str, usize> = listed.iter().copied().zip(0..).collect();
        let place = |name: &str| places.get(name).copied().unwrap_or(usize::MAX);
        actual.sort_by_key(|name| place(name));
        let is_right = actual.len() == listed.len() && actual.iter().all(|name| places.contains_key(&**name));
        (!is_right).then(|| (comment, spell(tree.language, &actual)))
    };
    let mut changes: Vec<Change> = tree.block_ids().filter_map(correction).collect();
    changes.sort();
    changes
}

fn spell(language: Language, predecessors: &[String]) -> String {
    let list = predecessors.join(", ");
    match (language, predecessors.len()) {
        (Language::Llvm | Language::Mir, 0) => "; No predecessors!".to_owned(),
        (Language::Llvm | Language::Mir, _) => format!("{LLVM_OPENING} {list}"),
        (Language::Mlir, 0) => "// no predecessors".to_owned(),
        (Language::Mlir, 1) => format!("// pred: {list}"),
        (Language::Mlir, count) => format!("// {count} preds: {list}"),
    }
}

/// A block's comment and the names in it, if it holds nothing else.
fn find(tree: &Tree, block: BlockId) -> Option<(Span, Vec<&str>)> {
    let comment = match tree[block].label {
        Some(_) => {
            let first_op = tree[tree.ops_of(block).next()?].span.start;
            tree.phrase(tree[block].span).before(first_op).comments().next()
        }
        // Until LLVM 9 a numbered block's label was a comment too.
        None => tree.phrase(layout::gap_before(tree, block)).comments().find(|&it| tree[it].starts_with("; <label>:")),
    }?;
    let listed = PredecessorList::read(&tree.text, comment, tree.language).filter(|list| list.is_whole)?;
    Some((listed.span, listed.names.iter().map(|&name| &tree[name]).collect()))
}
