//! Inlay hints: how deep a block or a loop op is nested, and what part a block plays in its cycle.

use std::ops::Range;

use cyclens_db::{Cancelled, Control, ItemRef, Snapshot};

use super::cycle_roles::CycleRoles;
use super::layout::Layout;

/// Some editors ask for the whole text at once.
const MOST_HINTS: usize = 20_000;

/// Each with the offset that it is shown at, in the order of the text.
pub fn hints(
    snapshot: &Snapshot,
    range: Range<usize>,
    control: &Control,
) -> Result<Vec<(usize, CycleRoles)>, Cancelled> {
    let mut hints = Vec::new();
    for item in snapshot.items_in(range.clone()).filter(|&item| may_have_cycles(item)) {
        control.check()?;
        let all = &item.query::<Layout>().cycle_roles;
        let from = all[all.partition_point(|&(offset, _)| offset < item.offset(range.start))..].iter();
        let placed = from.map(|&(offset, roles)| (item.start + offset as usize, roles));
        hints.extend(placed.take_while(|&(offset, _)| offset <= range.end).take(MOST_HINTS - hints.len()));
        if hints.len() == MOST_HINTS {
            break;
        }
    }
    Ok(hints)
}

/// Summaries count the cycles of functions, but MLIR can have loops outside any.
fn may_have_cycles(item: ItemRef) -> bool {
    item.snapshot.language.has_top_level_code() || item.summary.definitions.iter().any(|it| it.counts.cycles > 0)
}
