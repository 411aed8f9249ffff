//! A loop that folding a branch cuts off, in either language.

use cyclens_graph::{CycleId, Node};
use cyclens_syntax::{NameId, OpId, ValueId};

pub(super) struct OrphanedLoop {
    /// The mention of the successor that the branch on a constant takes.
    pub taken: NameId,
    pub cycle: CycleId,
    pub latch: Node,
    /// The header's argument or phi that comes to depend on itself.
    pub carried: ValueId,
    pub effect: Effect,
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// Of the canonicalizer, in 22 at least.
    Hang {
        in_19: bool,
    },
    Crash,
    /// The value is defined by itself through this op, on which no tool was seen to fail.
    Unseen(OpId),
    /// Jump threading hangs on this `extractvalue`.
    EndlessSearch(OpId),
}
