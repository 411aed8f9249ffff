//! Inlay hints: how deep a block or a loop op is nested, and what part a block plays in its cycle.

use std::fmt;
use std::ops::Range;

use cyclens_graph::Node;
use cyclens_syntax::{BlockId, Language, OpId};

use crate::code::Code;
use crate::item::ItemRef;
use crate::{Cancelled, Control, Snapshot};

/// Some editors ask for the whole text at once.
const MOST_HINTS: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    pub depth: u32,
    pub is_header: bool,
    /// Of an irreducible cycle. A reducible one has no entry but its header.
    pub is_entry: bool,
    /// It branches to the header of a cycle that it is in.
    pub is_latch: bool,
    /// It branches out of its innermost cycle.
    pub is_exiting: bool,
}

impl Standing {
    /// None for a block in no cycle of its own region.
    pub(super) fn of_block(code: &Code, block: BlockId) -> Option<Standing> {
        let (flow, node) = (code.flow(code.tree[block].region)?, code.tree[block].index);
        let (cycles, successors) = (&flow.cycles, flow.graph.successors(node));
        let innermost = cycles.innermost(node)?;
        let mut entered = cycles.enclosing(node).take_while(|&cycle| cycles.is_entry(cycle, node));
        let is_back_edge =
            |&to: &Node| cycles.innermost(to).is_some_and(|its| cycles.header(its) == to && cycles.contains(its, node));
        Some(Standing {
            depth: code.nesting.nests[code.nest_around(block)?].depth,
            is_header: cycles.header(innermost) == node,
            is_entry: entered.any(|cycle| !cycles.is_reducible(cycle)),
            is_latch: successors.iter().any(is_back_edge),
            is_exiting: successors.iter().any(|&to| !cycles.contains(innermost, to)),
        })
    }

    pub(super) fn of_loop(code: &Code, op: OpId) -> Option<Standing> {
        Some(Standing { depth: code.nesting.nests[code.nest_of_loop(op)?].depth, ..Standing::default() })
    }
}

impl fmt::Display for Standing {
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

/// Each with the offset that it is shown at, in the order of the text.
pub fn hints(snapshot: &Snapshot, range: Range<usize>, control: &Control) -> Result<Vec<(usize, Standing)>, Cancelled> {
    let mut hints = Vec::new();
    for item in snapshot.items_in(range.clone()).filter(|&item| may_have_cycles(item)) {
        control.check()?;
        let all = &item.layout().standings;
        let from = all[all.partition_point(|&(offset, _)| offset < item.offset(range.start))..].iter();
        let placed = from.map(|&(offset, standing)| (item.start + offset as usize, standing));
        hints.extend(placed.take_while(|&(offset, _)| offset <= range.end).take(MOST_HINTS - hints.len()));
        if hints.len() == MOST_HINTS {
            break;
        }
    }
    Ok(hints)
}

/// Summaries count the cycles of functions, but MLIR can have loops outside any.
fn may_have_cycles(item: ItemRef) -> bool {
    item.snapshot.language == Language::Mlir || item.summary.definitions.iter().any(|it| it.counts.cycles > 0)
}
