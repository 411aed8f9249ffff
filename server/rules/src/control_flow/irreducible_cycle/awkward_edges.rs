//! The edges that `opt -passes=fix-irreducible` 22 cannot redirect.

use cyclens_db::Finding;
use cyclens_graph::{CycleId, Node};
use cyclens_ir::code::Code;
use cyclens_ir::flow::{Edge, Flow};
use cyclens_syntax::{OpId, Opcode};
use foldhash::HashMap;

/// By their target. A few for each keep a deep nest linear.
pub(super) struct AwkwardEdges(HashMap<Node, Vec<Edge>>);

fn branch(code: &Code, edge: Edge) -> OpId {
    code.tree[edge.name].op
}

impl AwkwardEdges {
    const MOST: usize = 16;

    pub fn new(code: &Code, flow: &Flow) -> AwkwardEdges {
        let mut edges: HashMap<Node, Vec<Edge>> = HashMap::default();
        for &edge in &flow.edges {
            let is_awkward = match code.tree[branch(code, edge)].opcode {
                Opcode::Switch | Opcode::IndirectBr | Opcode::Invoke => true,
                Opcode::Br => {
                    matches!(flow.edges_from(edge.from), [first, second] if first.to == edge.to && *second == edge)
                }
                _ => false,
            };
            if is_awkward {
                let kept = edges.entry(edge.to).or_default();
                if kept.len() < Self::MOST && kept.last().is_none_or(|last| last.from != edge.from) {
                    kept.push(edge);
                }
            }
        }
        AwkwardEdges(edges)
    }

    /// One that the pass would redirect for this cycle; if there is a choice, one that `lower-switch` leaves.
    pub fn worst_into(&self, code: &Code, flow: &Flow, cycle: CycleId) -> Option<Edge> {
        let header = flow.cycles.header(cycle);
        let opcode = |edge| code.tree[branch(code, edge)].opcode;
        let matters = |&edge: &Edge| match (opcode(edge), flow.cycles.contains(cycle, edge.from)) {
            // What is left of the edge closes a cycle, which is reducible if only the header leads into it.
            (Opcode::Br, is_inside) => {
                is_inside && edge.to == header && !flow.dominators().dominates(header, edge.from)
            }
            (_, is_inside) => edge.to == header || !is_inside,
        };
        let entries = flow.cycles.entries(cycle).take(<Finding>::MOST_RELATED);
        let edges = entries.filter_map(|entry| self.0.get(&entry)).flatten().copied();
        edges.filter(matters).min_by_key(|&edge| opcode(edge) == Opcode::Switch)
    }
}

pub(super) fn failure_note(code: &Code, flow: &Flow, edge: Edge) -> String {
    let (from, to) = (code.label(flow, edge.from), code.label(flow, edge.to));
    let effect = match code.tree.op_name(branch(code, edge)) {
        "br" => format!(
            "will fail silently, since the `br` in {from} has {to} as both its successors: use the quick fix, or make \
             that `br` unconditional first"
        ),
        terminator => format!(
            "is likely to crash, or fail silently, on the `{terminator}` from {from} to {to}{}",
            if terminator == "switch" { ": run `lower-switch` first" } else { "" }
        ),
    };
    format!(" `opt -passes=fix-irreducible` 22 {effect}.")
}
