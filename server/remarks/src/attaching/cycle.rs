//! The places in the source by which a remark may mean a cycle.
//!
//! LLVM gives a loop the first location in its `!llvm.loop`, or else that of the branch into it, or else that of its
//! header's branch. The vectorizer and the unroller drop the first, but their copies keep the branch at the latch.

use cyclens_db::ItemRef;
use cyclens_db::debug_info::{DebugInfo, SourceLocation, metadata_node};
use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::{self, DebugLocations};
use cyclens_ir::nesting::NestId;
use cyclens_syntax::llvm::Metadata;
use cyclens_syntax::{OpId, Opcode, Phrase, Span};

use crate::remark::Place;

/// Of the latches and of the ways in, which keeps a deep nest linear.
const MOST_BRANCHES: usize = 16;

pub(super) struct Cycle {
    pub nest: NestId,
    /// Where it is by all the evidence, with the calls that it was inlined through.
    pub source: Option<SourceLocation>,
    /// The first and the last place of each loop that a latch says it closes.
    pub ranges: Vec<(Place, Option<Place>)>,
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
            let ranges = source.iter().map(|it| (Place::of_frame(it.place()), None)).collect();
            return Cycle { nest, source, ranges, latches: Vec::new(), fallbacks: Vec::new(), is_sure: true };
        };
        let (header, branch) = (flow.cycles.header(cycle), |node| tree.last_op(flow.block(tree, node)));
        let predecessors = flow.graph.predecessors(header).iter().copied();
        let latches = predecessors.filter(|&it| flow.cycles.contains(cycle, it)).take(MOST_BRANCHES);
        let latches: Vec<OpId> = latches.filter_map(branch).collect();
        let ids: Vec<_> =
            latches.iter().map(|&op| tree.instruction(op).and_then(|it| it.attachment("!llvm.loop"))).collect();
        let mut ranges: Vec<_> = ids.iter().flatten().filter_map(|&id| self.range(id)).collect();
        let is_sure = latches.len() == 1 && ranges.len() == 1;
        ranges.dedup();
        if is_sure {
            return Cycle { nest, source, ranges, latches: Vec::new(), fallbacks: Vec::new(), is_sure };
        }
        let first = tree
            .ops_of(flow.block(tree, header))
            .find(|&op| !matches!(tree[op].opcode, Opcode::Phi | Opcode::DebugRecord));
        let ways_in = flow.outside_predecessors(cycle, header).take(MOST_BRANCHES);
        let fallbacks = ways_in.chain([header]).filter_map(branch).chain(first);
        let fallbacks = fallbacks.filter_map(|op| self.of_op(op)).map(|it| Place::of_frame(it.place())).collect();
        let latches = latches.iter().filter(|_| ranges.is_empty()).filter_map(|&op| self.of_op(op)).collect();
        Cycle { nest, source, ranges, latches, fallbacks, is_sure }
    }

    fn range(&mut self, loop_id: Span) -> Option<(Place, Option<Place>)> {
        let (item, module) = (self.item, self.item.snapshot.module_of(self.item));
        let start = self.info.read_text(item.text_at(loop_id))?;
        let node = metadata_node(module, Metadata::read(Phrase::whole(item.text_at(loop_id), item.language)))?;
        let end = match node.elements().nth(2) {
            Some(end @ Metadata::Reference(number))
                if metadata_node(module, end).is_some_and(|it| it.kind == "DILocation") =>
            {
                module.node(number).and_then(|name| self.info.read_text(module.item_of(name).text_at(name.span)))
            }
            _ => None,
        };
        Some((Place::of_frame(start.place()), end.map(|end| Place::of_frame(end.place()))))
    }
}
