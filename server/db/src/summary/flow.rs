//! What lenses and outlines show of an item's control flow, kept so that they need not read it again.

use cyclens_ir::code::Code;
use cyclens_ir::debug_locations;
use cyclens_ir::nesting::NestKind;
use cyclens_syntax::{Span, names};

/// The size of a function's control flow, loop ops included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlowCounts {
    pub blocks: u32,
    pub cycles: u32,
    pub irreducible: u32,
    pub loop_ops: u32,
    pub depth: u32,
}

pub(crate) struct FlowSummary {
    /// Where each function with blocks is named, and its counts. Ascending.
    counts: Box<[(Span, FlowCounts)]>,
    pub loop_ids: Box<[(Span, u32)]>,
}

impl FlowSummary {
    pub fn new(code: &Code) -> FlowSummary {
        let tree = &code.tree;
        let mut counts = vec![FlowCounts::default(); if tree.regions.len() > 1 { tree.symbols.len() } else { 0 }];
        for region in tree.region_ids() {
            if let Some(function) = tree[region].function {
                counts[function.index()].blocks += tree.blocks_of(region).len() as u32;
            }
        }
        for (id, nest) in code.nesting.nests.iter().enumerate() {
            let Some(counts) = nest.function.map(|function| &mut counts[function.index()]) else { continue };
            counts.cycles += 1;
            counts.irreducible += u32::from(code.nest_kind(id) == NestKind::Irreducible);
            counts.loop_ops += u32::from(code.nest_kind(id) == NestKind::Structured);
            counts.depth = counts.depth.max(nest.depth);
        }
        let named = tree.symbols.iter().map(|symbol| tree[symbol.name].span).zip(counts);
        let mut counts: Box<[_]> = named.filter(|(_, counts)| counts.blocks > 0).collect();
        counts.sort_unstable_by_key(|&(name, _)| name);
        let id = |nest| {
            let (flow, cycle) = code.cycle(nest)?;
            Some((code.nest_anchor(nest), names::number(&tree[debug_locations::loop_id(tree, flow, cycle)?])?))
        };
        FlowSummary { counts, loop_ids: (0..code.nesting.nests.len()).filter_map(id).collect() }
    }

    pub fn counts(&self, function_name: Span) -> FlowCounts {
        let index = self.counts.binary_search_by_key(&function_name, |&(name, _)| name);
        index.map(|index| self.counts[index].1).unwrap_or_default()
    }
}
