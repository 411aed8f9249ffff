//! The parts of LLVM's phis.

use cyclens_graph::Node;
use cyclens_syntax::llvm::PhiEntry;
use cyclens_syntax::{BlockId, OpId, Opcode, Span, Tree};

pub struct Phi {
    pub op: OpId,
    /// Its flags and its type.
    pub type_span: Span,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// From `[` to `]`.
    pub span: Span,
    pub value: Span,
    pub from: Node,
}

/// None if one of a block's phis cannot be read.
pub fn of_block(tree: &Tree, block: BlockId) -> Option<Vec<Phi>> {
    tree.ops_of(block).filter(|&op| tree[op].opcode == Opcode::Phi).map(|op| Phi::read(tree, op)).collect()
}

impl Phi {
    fn read(tree: &Tree, op: OpId) -> Option<Phi> {
        let phi = tree.instruction(op)?;
        let entry = |(pair, span): (PhiEntry, Span)| {
            Some(Entry { span, value: pair.value.span, from: tree[pair.block?].index })
        };
        let entries = phi.incoming().zip(phi.incoming_spans()).map(entry).collect::<Option<_>>()?;
        let written = phi.written_type().span;
        Some(Phi { op, type_span: phi.flags().next().map_or(written, |flag| flag.span.to(written)), entries })
    }

    pub fn entry_spans(&self) -> Vec<Span> {
        self.entries.iter().map(|entry| entry.span).collect()
    }
}
