//! The edges that a guard takes over, and where it sends each.

use cyclens_graph::{CycleId, Node};
use cyclens_ir::flow::{Edge, Flow};
use foldhash::HashMap;

/// The guard passes a value for each phi along each edge. Past this many nobody would want the result.
pub(super) const MOST_VALUES: usize = 1 << 18;

/// What the guard takes over.
pub(super) struct Routes {
    /// The header is last.
    pub entries: Vec<Node>,
    /// Each with the index of its entry, in the order of their blocks.
    pub edges: Vec<(Edge, usize)>,
}

impl Routes {
    /// None if an edge that can be taken cannot be redirected.
    pub fn new(flow: &Flow, cycle: CycleId, can_redirect: impl Fn(Edge) -> bool) -> Option<Routes> {
        let header = flow.cycles.header(cycle);
        let mut entries: Vec<Node> = flow.cycles.entries(cycle).collect();
        entries.rotate_left(1);
        let indices: HashMap<Node, usize> = entries.iter().copied().zip(0..).collect();
        let mut edges = Vec::new();
        for &edge in &flow.edges {
            let Some(&entry) = indices.get(&edge.to) else { continue };
            if edge.to != header && flow.cycles.contains(cycle, edge.from) {
                continue;
            }
            if can_redirect(edge) {
                edges.push((edge, entry));
            } else if flow.search.reaches(edge.from) {
                return None;
            }
        }
        Some(Routes { entries, edges })
    }
}
