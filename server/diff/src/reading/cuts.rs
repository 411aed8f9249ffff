//! Where the lines of an entity begin.

use cyclens_syntax::{BlockId, IdRange, OpId, Opcode, Span, SymbolKind, Tree};

use super::body::LineKind;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cut {
    pub offset: u32,
    pub kind: LineKind,
    pub op: OpId,
    pub block: BlockId,
}

/// In the order of the text. `ops` are some top-level ops with all that they hold, and `span` is their text.
pub fn cuts(tree: &Tree, ops: IdRange<OpId>, span: Span) -> Vec<Cut> {
    let is_function = tree.symbol_of(ops.start).is_some_and(|symbol| tree[symbol].kind == SymbolKind::Function);
    let mut cuts: Vec<Cut> = Vec::with_capacity(2 * ops.indices().len());
    cuts.extend(ops.iter().map(|op| {
        let kind = match tree[op].opcode {
            _ if op == ops.start && is_function => LineKind::Header,
            Opcode::SuccessorList => LineKind::Property,
            _ => LineKind::Op,
        };
        Cut { offset: tree[op].span.start, kind, op, block: tree[op].block }
    }));
    let first = tree.regions.partition_point(|region| region.span.start < span.start);
    for region in tree.region_ids().skip(first).take_while(|&region| tree[region].span.start < span.end) {
        let Some(op) = tree[region].parent else { continue };
        let label = |&block: &BlockId| Cut { offset: tree[block].span.start, kind: LineKind::Label, op, block };
        cuts.extend(tree.blocks_of(region).iter().map(label));
        if tree[tree[region].span].ends_with('}') && !tree.language.is_machine_level() {
            cuts.push(Cut { offset: tree[region].span.end - 1, kind: LineKind::RegionEnd, op, block: tree[op].block });
        }
    }
    cuts.sort();
    cuts
}
