//! Sizes a tree's tables in two steps, since growing them bit by bit costs a tenth of the reading.
//!
//! Room that is far too large is no better: the allocator gives it back to the system after each item.

use memchr::memmem;

use crate::text::line_start;
use crate::tree::Tree;

/// For the first ops of the item that `text` starts with.
pub(super) fn for_start(tree: &mut Tree, most_ops: usize, text: &str) {
    const BYTES_PER_OP: usize = 40;
    let ops = most_ops.min(text.len() / BYTES_PER_OP);
    tree.ops.reserve(ops);
    tree.values.reserve(ops);
    tree.names.reserve(5 * ops);
    tree.blocks.reserve(ops / 4);
    if tree.language.has_llvm_globals() {
        tree.llvm.details.reserve(ops);
        tree.llvm.operands.reserve(5 * ops / 2);
    }
}

/// For the rest of the function that is open after `read` bytes. It likely ends at a `}` as far indented as it is.
#[cold]
pub(super) fn for_rest(tree: &mut Tree, text: &str, read: usize) {
    const MOST_GROWTH: usize = 32;
    const MARGIN: f64 = 1.15;
    let Some(function) = tree.regions.last().and_then(|it| tree.ancestors(it.parent?).last()) else { return };
    let start = tree[function].span.start as usize;
    let closing = format!("\n{}}}", &text[line_start(text, start)..start]);
    let near = text.as_bytes().get(read..text.len().min(MOST_GROWTH * read)).unwrap_or_default();
    let factor = MARGIN * memmem::find(near, closing.as_bytes()).unwrap_or(near.len()) as f64 / read as f64;
    grow(&mut tree.ops, factor);
    grow(&mut tree.values, factor);
    grow(&mut tree.names, factor);
    grow(&mut tree.blocks, factor);
    grow(&mut tree.llvm.details, factor);
    grow(&mut tree.llvm.operands, factor);
}

fn grow<Row>(table: &mut Vec<Row>, factor: f64) {
    table.reserve_exact((table.len() as f64 * factor) as usize);
}
