//! What the LLVM instruction under the cursor does.

use cyclens_ir::markdown;

use super::section::{Cursor, Section};
use crate::instructions;

pub(super) fn section(Cursor { code, offset, .. }: Cursor) -> Option<Section> {
    let tree = &code.tree;
    let op = &tree[tree.op_at(offset).filter(|&op| tree[op].name.touches(offset))?];
    let account = instructions::account(op.opcode)?;
    Some(Section { span: op.name, markdown: format!("{}: {account}", markdown::code(&tree[op.name])) })
}
