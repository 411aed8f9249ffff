//! The lens above the header of a cycle that has an `!llvm.loop`. Its words are read only when it comes into view.

use std::ops::Range;

use cyclens_db::Snapshot;
use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_ir::wording;

use crate::loop_hints::hints;
use crate::source;

pub struct LoopLens {
    pub title: String,
    pub source: Option<SourceLocation>,
}

/// From summaries alone. A function that a log prints by itself has no metadata, and so none.
pub fn places(snapshot: &Snapshot) -> impl Iterator<Item = Range<usize>> {
    snapshot.modules().flat_map(|module| {
        module.items().flat_map(move |item| {
            let defined = item.loop_ids().iter().filter(move |(_, node)| module.nodes().contains(*node));
            defined.map(move |&(label, _)| item.range(label))
        })
    })
}

/// That of the label at an offset.
pub fn at(snapshot: &Snapshot, offset: usize) -> Option<LoopLens> {
    let item = snapshot.item_at(offset)?;
    let &(label, _) = item.loop_ids().iter().find(|(label, _)| label.touches(item.offset(offset)))?;
    let code = item.code();
    let nest =
        (0..code.nesting.nests.len()).find(|&nest| code.cycle(nest).is_some() && code.nest_anchor(nest) == label)?;
    let (source, hints) =
        (source::of_nest(&mut DebugInfo::new(item), &code, nest), hints(item, &code, nest).join(", "));
    let words = if hints.is_empty() { "no loop hints".into() } else { wording::shortened(&hints) };
    let place = source.as_ref().map(|source| format!("{} · ", source.place().short()));
    Some(LoopLens { title: place.unwrap_or_default() + &words, source })
}
