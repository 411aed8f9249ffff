//! The places in the source by which a remark may mean a cycle.
//!
//! LLVM gives a loop the first location in its `!llvm.loop`, or else that of the branch into it, or else that of its
//! header's branch. The vectorizer and the unroller drop the first, but their copies keep the branch at the latch.

use cyclens_db::ItemRef;
use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::{self, DebugLocations};
use cyclens_ir::nesting::NestId;
use cyclens_syntax::{OpId, Opcode};

use crate::remark::Place;

/// Of the latches and of the ways in, which keeps a deep nest linear.
const MOST_BRANCHES: usize = 16;

pub(super) struct Cycle {
    pub nest: NestId,
    /// Where it is by all the evidence, with the calls that it was inlined through.
    pub source: Option<SourceLocation>,
    /// The start of each loop that a latch says it closes.
    pub starts: Vec<Place>,
    /// The branches at its latches, unless those all say which loop they close.
    pub latches: Vec<SourceLocation>,
    /// Where else LLVM would have looked, if it may have had to.
    pub fallbacks: Vec<Place>,
    pub is_sure: bool,
}

pub(super) struct Locator<'a> {
    item: ItemRef<'a>,
    pub code: &'a Code,
    info: DebugInfo<'a>,
}

impl<'a> Locator<'a> {
    pub fn new(item: ItemRef<'a>, code: &'a Code) -> Locator<'a> {
        Locator { item, code, info: DebugInfo::new(item) }
    }

    pub fn of_op(&mut self, op: OpId) -> Option<SourceLocation> {
        self.info.read_text(self.item.text_at(debug_locations::location(&self.code.tree, op)?))
    }

    pub fn cycle(&mut self, nest: NestId) -> Cycle {
        let (code, tree) = (self.code, &self.code.tree);
        let source = self.info.of(&DebugLocations::of_nest(code, nest));
        let Some((flow, cycle)) = code.cycle(nest) else {
            let starts = source.iter().map(|it| Place::of_frame(it.place())).collect();
            return Cycle { nest, source, starts, latches: Vec::new(), fallbacks: Vec::new(), is_sure: true };
        };
        let (header, branch) = (flow.cycles.header(cycle), |node| tree.last_op(flow.block(tree, node)));
        let predecessors = flow.graph.predecessors(header).iter().copied();
        let latches = predecessors.filter(|&it| flow.cycles.contains(cycle, it)).take(MOST_BRANCHES);
        let latches: Vec<OpId> = latches.filter_map(branch).collect();
        let ids = latches.iter().filter_map(|&op| tree.instruction(op)?.attachment("!llvm.loop"));
        let named = ids.filter_map(|id| self.info.read_text(self.item.text_at(id)));
        let mut starts: Vec<_> = named.map(|it| Place::of_frame(it.place())).collect();
        let is_sure = latches.len() == 1 && starts.len() == 1;
        starts.dedup();
        if is_sure {
            return Cycle { nest, source, starts, latches: Vec::new(), fallbacks: Vec::new(), is_sure };
        }
        let first = tree
            .ops_of(flow.block(tree, header))
            .find(|&op| !matches!(tree[op].opcode, Opcode::Phi | Opcode::DebugRecord));
        let ways_in = flow.outside_predecessors(cycle, header).take(MOST_BRANCHES);
        let fallbacks = ways_in.chain([header]).filter_map(branch).chain(first);
        let fallbacks = fallbacks.filter_map(|op| self.of_op(op)).map(|it| Place::of_frame(it.place())).collect();
        let latches = latches.iter().filter(|_| starts.is_empty()).filter_map(|&op| self.of_op(op)).collect();
        Cycle { nest, source, starts, latches, fallbacks, is_sure }
    }
}
