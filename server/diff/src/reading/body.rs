//! One entity, line by line.

use std::ops::Range;

use cyclens_syntax::{BlockId, OpId, Span};

use super::template::{Slot, Template};
use crate::digest::Digest;

/// An entity's values, blocks and ops with regions, numbered as they first occur.
pub type Local = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocalKind {
    Value,
    Block,
    /// An op with regions, which the line that ends each of them uses.
    Op,
    /// A metadata node or an attribute that is not just its contents, such as an alias scope.
    Distinct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LineKind {
    /// Every block has one, though it may be empty.
    Label,
    /// The start of a function, with its parameters.
    Header,
    /// An op, up to its first region.
    Op,
    /// From a region's `}` to the next region, or to the end of the op.
    RegionEnd,
    /// What a machine function says besides its code.
    Property,
}

pub struct Line {
    pub kind: LineKind,
    pub span: Span,
    /// For a label, the op that holds its block.
    pub op: OpId,
    pub block: BlockId,
    /// None at top level.
    pub block_local: Option<Local>,
    pub slots: Range<usize>,
    /// The text after its last slot.
    pub end: Digest,
    pub occurrences: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub local: Local,
    pub defines: bool,
    /// With no sigil. Empty where the name is not written.
    pub span: Span,
}

#[derive(Default)]
pub struct Body {
    pub lines: Vec<Line>,
    pub slots: Vec<Slot>,
    pub occurrences: Vec<Occurrence>,
    pub locals: Vec<LocalKind>,
    /// The locations that were passed over, in order.
    pub omitted: Vec<Span>,
}

impl Body {
    /// All its lines as one.
    pub fn into_template(mut self) -> Template {
        let mut carried = Digest::EMPTY;
        for line in &self.lines {
            if let Some(first) = self.slots[line.slots.clone()].first_mut() {
                first.before = std::mem::replace(&mut carried, Digest::EMPTY).then(first.before);
            }
            carried = carried.then(line.end);
        }
        Template { slots: self.slots.into(), end: carried }
    }
}
