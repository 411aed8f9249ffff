//! A function as divergence sees it, in either language: where it starts, and what it can spread to.

use cyclens_syntax::{BlockId, OpId, ValueId};

/// Something that can diverge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Value(ValueId),
    /// The `%r#1` of an MLIR op with `%r:2`. The whole value diverges if any part does.
    Part(ValueId, u32),
    /// A terminator, or an op that chooses whether or how often its regions run.
    Branch(OpId),
}

/// Why something diverges of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    ThreadId,
    WaveId,
    Atomic,
    /// An intrinsic or a register that has a value for each lane.
    PerLane,
    PrivateLoad,
    /// A call of which nothing is known.
    UnknownCall,
    /// A call of a function that is known to return a divergent value.
    DivergentCall,
    /// A parameter of which nothing is known.
    UnknownParameter,
    /// The parameter at this index, to which a caller passes a divergent value.
    PassedParameter(u32),
}

/// What an op's results are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Divergent(Source),
    /// Even if its operands diverge.
    Uniform,
    LikeOperands,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Dependence {
    pub from: Subject,
    pub to: Subject,
    /// Where `from` is read.
    pub block: BlockId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BlockValue {
    pub block: BlockId,
    pub value: ValueId,
    /// It is a phi or a block argument that depends on the edge by which its block is entered.
    pub is_merge: bool,
}

#[derive(Default)]
pub(super) struct Dependences {
    pub sources: Vec<(Subject, Source)>,
    pub edges: Vec<Dependence>,
    /// All but those that are always uniform.
    pub values: Vec<BlockValue>,
}

impl Dependences {
    pub fn add(&mut self, from: Subject, to: Subject, block: BlockId) {
        self.edges.push(Dependence { from, to, block });
    }
}
