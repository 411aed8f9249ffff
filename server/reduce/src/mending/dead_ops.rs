//! Deletes the ops and parameters that only what a reduction took away had used. So a backward slice goes with its end.

use cyclens_edit::Patch;
use cyclens_graph::{Graph, Node, Search};
use cyclens_syntax::{OpId, Origin, ValueId};

use super::Before;
use crate::code::functions::Function;
use crate::code::ops::{self, Need, need};
use crate::code::values::is_operand;

pub(super) fn mend(before: Before, patch: &mut Patch) {
    let (tree, old) = (patch.tree, before.item.values());
    let was_used = |value: ValueId| {
        tree[value].name.and_then(|name| old.find(tree.spelling(name))).is_some_and(|value| old.is_used(value))
    };
    // The nodes are the ops, the values and a root. An edge goes to what its start keeps alive.
    let (op_node, value_node) = (|op: OpId| op.index() as Node, |it: ValueId| (tree.ops.len() + it.index()) as Node);
    let (root, mut edges) = ((tree.ops.len() + tree.values.len()) as Node, Vec::new());
    for op in tree.op_ids() {
        match tree.parent_op(op) {
            Some(_) if need(tree, op) == Need::Free && tree.results(op).any(was_used) => {}
            parent => edges.push((parent.map_or(root, op_node), op_node(op))),
        }
    }
    for value in tree.value_ids() {
        if let Origin::Result(op) = tree[value].origin {
            edges.push((value_node(value), op_node(op)));
        }
    }
    let operands = tree.names.iter().filter(|name| is_operand(name));
    edges.extend(operands.filter_map(|name| Some((op_node(name.op), value_node(name.value()?)))));
    let live = Search::new(&Graph::from_edges(root as usize + 1, &edges), root);
    tree.op_ids().filter(|&op| !live.reaches(op_node(op))).for_each(|op| ops::delete(patch, op));
    for function in Function::all_in(tree).filter(|it| !before.module.is_called(&it.name)) {
        let is_dead = |value| was_used(value) && !live.reaches(value_node(value));
        let goes = |index: usize| function.parameters[index].value.is_some_and(is_dead);
        if (0..function.parameters.len()).any(goes) {
            function.set_parameters(patch, goes, &[]);
        }
    }
}
