//! Where cycles, findings and the cursor are in the user's source.

use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_db::{ItemRef, Snapshot};
use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::DebugLocations;
use cyclens_ir::nesting::NestId;
use cyclens_rules::Diagnostic;
use cyclens_syntax::{BlockId, Span};

/// Of a finding, and of each of its related places.
#[derive(Default)]
pub struct FindingSources {
    pub own: Option<SourceLocation>,
    pub related: Vec<Option<SourceLocation>>,
}

/// Finds the sources of many findings. Give them in the order of the text, so that each item is read at most once.
pub struct SourceFinder<'a> {
    snapshot: &'a Snapshot,
    /// For the item of the last finding, and for that of the last related place elsewhere.
    recent: [Option<(usize, DebugInfo<'a>)>; 2],
    /// The bytes that [`SourceFinder::cheaply`] may still read.
    allowance: usize,
}

impl<'a> SourceFinder<'a> {
    pub fn new(snapshot: &'a Snapshot) -> SourceFinder<'a> {
        SourceFinder { snapshot, recent: [None, None], allowance: 256 << 10 }
    }

    pub fn of(&mut self, finding: &Diagnostic) -> FindingSources {
        let Some(item) = self.snapshot.item_at(finding.range.start) else {
            return FindingSources { own: None, related: vec![None; finding.related.len()] };
        };
        let (info, locations) = self.locations(0, item, &finding.range);
        let own = info.of(&locations);
        // The parts of a cycle are named in the function that the cycle was written in.
        let depth = own.as_ref().filter(|_| locations.cycle.is_some()).map(SourceLocation::depth);
        let related = finding.related.iter().map(|related| {
            let other = self.snapshot.item_at(related.range.start)?;
            let is_elsewhere = other.index != item.index;
            let (info, locations) = self.locations(is_elsewhere.into(), other, &related.range);
            info.of_part(&locations, depth.filter(|_| !is_elsewhere))
        });
        FindingSources { related: related.collect(), own }
    }

    /// The same, but nothing once that would mean reading more items again than a keystroke can afford.
    pub fn cheaply(&mut self, finding: &Diagnostic) -> FindingSources {
        let ranges = [&finding.range].into_iter().chain(finding.related.iter().map(|related| &related.range));
        let mut unread: Vec<ItemRef> = ranges
            .filter_map(|range| {
                self.snapshot
                    .item_at(range.start)
                    .filter(|&item| item.finding_locations(span_in(item, range)).is_none())
            })
            .collect();
        unread.dedup_by_key(|item| item.index);
        unread.retain(|item| self.recent[0].as_ref().is_none_or(|(index, _)| *index != item.index));
        let cost = unread.iter().map(|item| item.text.len()).sum();
        let Some(left) = self.allowance.checked_sub(cost) else { return FindingSources::default() };
        self.allowance = left;
        self.of(finding)
    }

    fn locations(
        &mut self,
        slot: usize,
        item: ItemRef<'a>,
        range: &std::ops::Range<usize>,
    ) -> (&mut DebugInfo<'a>, DebugLocations) {
        let recent = &mut self.recent[slot];
        recent.take_if(|(index, _)| *index != item.index);
        let (_, info) = recent.get_or_insert_with(|| (item.index, DebugInfo::new(item)));
        let locations = info.locations_at(span_in(item, range));
        (info, locations)
    }
}

fn span_in(item: ItemRef, range: &std::ops::Range<usize>) -> Span {
    Span { start: item.offset(range.start), end: item.offset(range.end) }
}

/// Where a block is, seen from the function that its cycle was written in.
pub fn of_block(
    info: &mut DebugInfo,
    code: &Code,
    block: BlockId,
    cycle: Option<&SourceLocation>,
) -> Option<SourceLocation> {
    info.of_part(&DebugLocations::of_block(code, block), cycle.map(SourceLocation::depth))
}

pub fn of_nest(info: &mut DebugInfo, code: &Code, nest: NestId) -> Option<SourceLocation> {
    info.of(&DebugLocations::of_nest(code, nest))
}

/// Where the block that the cursor names is, or else the op under it.
pub fn at(snapshot: &Snapshot, offset: usize) -> Option<SourceLocation> {
    let item = snapshot.item_at(offset)?;
    let (code, offset) = (item.code(), item.offset(offset));
    let tree = &code.tree;
    DebugInfo::new(item).of(&match tree.name_at(offset).and_then(|name| tree[name].block()) {
        Some(block) => DebugLocations::of_block(&code, block),
        None => DebugLocations::of_op(tree, tree.op_at(offset)?),
    })
}
