//! Links a machine function's blocks and virtual registers to their definitions.

use crate::builder::Builder;
use crate::model::{Clash, NameId, NameKind, Opcode, Origin, Role};
use crate::names::number;
use crate::tree::Tree;
use foldhash::HashMap;

pub(super) fn function(out: &mut Builder, text: &str) {
    blocks(&mut out.tree, text);
    registers(out, text);
}

fn blocks(tree: &mut Tree, text: &str) {
    let number_of = |tree: &Tree, name: NameId| text[tree[name].span].split_once('.').and_then(|it| number(it.1));
    let mut by_number = HashMap::default();
    for block in tree.block_ids() {
        let Some(label) = tree[block].label else { continue };
        tree.names[label.index()].target = block.index() as u32;
        let &mut (_, first) = by_number.entry(number_of(tree, label)).or_insert((block, label));
        tree.clashes.extend((first != label).then_some(Clash { first, second: label }));
    }
    let mut latest_predecessor = vec![None; tree.blocks.len()];
    for id in tree.name_ids() {
        if tree[id].kind != NameKind::Block || tree[id].is_definition() {
            continue;
        }
        let Some(&(to, _)) = by_number.get(&number_of(tree, id)) else { continue };
        let (op, name) = (&tree.ops[tree[id].op.index()], &mut tree.names[id.index()]);
        name.target = to.index() as u32;
        if name.role != Role::Successor {
            continue;
        }
        // What LLVM infers holds each successor once.
        if latest_predecessor[to.index()].replace(op.block) == Some(op.block) && op.opcode == Opcode::Machine {
            name.role = Role::Use;
        }
        if to.index() == op.block.index() + 1 {
            tree.blocks[op.block.index()].falls_through = false;
        }
    }
    if let Some(last) = tree.blocks.last_mut() {
        last.falls_through = false;
    }
}

/// Out of SSA form a register has several definitions. Its value is named by the first.
fn registers(out: &mut Builder, text: &str) {
    let mut by_spelling = HashMap::with_capacity_and_hasher(out.tree.ops.len(), Default::default());
    for id in out.tree.name_ids() {
        let name = out.tree[id];
        if name.kind == NameKind::Value && name.is_definition() {
            by_spelling.entry(&text[name.span]).or_insert_with(|| out.value(Some(id), Origin::Result(name.op)));
        }
    }
    for name in out.tree.names.iter_mut().filter(|name| name.kind == NameKind::Value) {
        if let Some(value) = by_spelling.get(&text[name.span]) {
            name.target = value.index() as u32;
        }
    }
}
