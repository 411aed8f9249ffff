//! How deep a block or a loop op is nested, and what part a block plays in its cycle.

use std::fmt;

use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_syntax::{BlockId, OpId};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CycleRoles {
    pub depth: u32,
    pub is_header: bool,
    /// Of an irreducible cycle. A reducible one has no entry but its header.
    pub is_entry: bool,
    /// It branches to the header of a cycle that it is in.
    pub is_latch: bool,
    /// It branches out of its innermost cycle.
    pub is_exiting: bool,
}

impl CycleRoles {
    /// None for a block in no cycle of its own region.
    pub(super) fn of_block(code: &Code, block: BlockId) -> Option<CycleRoles> {
        let (flow, node) = (code.flow(code.tree[block].region)?, code.tree[block].index);
        let (cycles, successors) = (&flow.cycles, flow.graph.successors(node));
        let innermost = cycles.innermost(node)?;
        let mut entered = cycles.enclosing(node).take_while(|&cycle| cycles.is_entry(cycle, node));
        let is_back_edge =
            |&to: &Node| cycles.innermost(to).is_some_and(|its| cycles.header(its) == to && cycles.contains(its, node));
        Some(CycleRoles {
            depth: code.nesting.nests[code.nest_around(block)?].depth,
            is_header: cycles.header(innermost) == node,
            is_entry: entered.any(|cycle| !cycles.is_reducible(cycle)),
            is_latch: successors.iter().any(is_back_edge),
            is_exiting: successors.iter().any(|&to| !cycles.contains(innermost, to)),
        })
    }

    pub(super) fn of_loop(code: &Code, op: OpId) -> Option<CycleRoles> {
        Some(CycleRoles { depth: code.nesting.nests[code.nest_of_loop(op)?].depth, ..CycleRoles::default() })
    }
}

impl fmt::Display for CycleRoles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "depth {}", self.depth)?;
        let parts = [
            (self.is_header, "header"),
            (self.is_entry, "entry"),
            (self.is_latch, "latch"),
            (self.is_exiting, "exiting"),
        ];
        parts.iter().filter(|(holds, _)| *holds).try_for_each(|(_, part)| write!(f, ", {part}"))
    }
}
