//! Only the suspected ops stay, alone or with their backward slice.

use cyclens_graph::{Graph, Node, Search};
use cyclens_syntax::{OpId, Origin};

use crate::code::ops::{self, Need, need};
use crate::module::{Item, Module};
use crate::parts::Parts;

pub fn all_but_the_suspects(module: &Module) -> Parts<'_> {
    let list = |item: &Item| {
        let own = module.suspect_offsets.iter().filter_map(|offset| offset.checked_sub(item.start));
        let own = own.filter(|&offset| offset < item.tree.text.len());
        let suspects: Vec<OpId> = own.filter_map(|offset| item.tree.op_at(offset as u32)).collect();
        if suspects.is_empty() { Vec::new() } else { vec![(suspects.clone(), false), (suspects, true)] }
    };
    Parts::of_items(module, list, |parts, patch| {
        let (tree, (suspects, with_slice)) = (patch.tree, &parts[0]);
        let (root, node) = (tree.ops.len() as Node, |op: OpId| op.index() as Node);
        let mut edges: Vec<_> = suspects.iter().map(|&op| (root, node(op))).collect();
        edges.extend(tree.op_ids().filter_map(|op| Some((node(op), node(tree.parent_op(op)?)))));
        for name in tree.names.iter().filter(|_| *with_slice) {
            if let Some(Origin::Result(definer)) = name.value().map(|value| tree[value].origin) {
                edges.push((node(name.op), node(definer)));
            }
        }
        let kept = Search::new(&Graph::from_edges(root as usize + 1, &edges), root);
        let others = tree.op_ids().filter(|&op| !kept.reaches(node(op)) && need(tree, op) == Need::Free);
        others.for_each(|op| ops::delete(patch, op));
    })
    .alternatives()
}
