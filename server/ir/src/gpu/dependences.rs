//! A function as divergence sees it, in either language: where it starts, and what it can spread to.

use cyclens_syntax::{BlockId, OpId, ValueId};

/// Something that can diverge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Value(ValueId),
    /// The `%r#1` of an MLIR op with `%r:2`. The whole value diverges if any part does.
    Part(ValueId, u32),
    /// What a field of an `alloca` holds on entry to a block.
    Variable {
        slot: ValueId,
        field: u32,
        block: BlockId,
    },
    /// A terminator, or an op that chooses whether or how often its regions run.
    Branch(OpId),
}

/// Why something diverges of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    ThreadId,
    WaveId,
    Atomic,
    /// An intrinsic, a scan or a register that has a value for each lane.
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
    /// Like some of a call's arguments.
    LikeArguments(Positions),
}

/// A set of places in a list of arguments. It holds none past [`Positions::MOST`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Positions(u32);

impl Positions {
    pub const MOST: u32 = u32::BITS;

    pub fn of(indices: impl IntoIterator<Item = u32>) -> Positions {
        Positions(indices.into_iter().filter_map(|index| 1u32.checked_shl(index)).fold(0, |all, bit| all | bit))
    }

    pub(super) fn pick<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().zip(0..Self::MOST).filter(move |(_, index)| self.0 >> index & 1 == 1).map(|(it, _)| it)
    }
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
    pub value: Subject,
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
