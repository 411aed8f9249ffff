//! An `invoke` becomes a call and a branch, which cuts off its landing pad.

use cyclens_edit::Patch;
use cyclens_syntax::{OpId, Opcode, Span};

use crate::code::layout::new_line;
use crate::module::{Item, Module};
use crate::parts::Parts;

pub fn to_calls(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| tree.op_ids().filter(|&op| tree[op].opcode == Opcode::Invoke).collect();
    Parts::of_items(module, list, |chunk: &[OpId], patch| chunk.iter().for_each(|&op| _ = to_call(patch, op)))
}

fn to_call(patch: &mut Patch, op: OpId) -> Option<()> {
    let tree = patch.tree;
    let normal = tree.instruction(op)?.targets().next()?;
    let to = tree.text[..normal.ty.span.start as usize].trim_end().strip_suffix("to")?.trim_end().len();
    patch.replace(tree[op].name, "call");
    let branch = format!("{}br label {}", new_line(tree, op), &tree[normal.span]);
    patch.replace(Span { start: to as u32, ..tree[op].span }, &branch);
    Some(())
}
