//! Inlay hints: how deep a block or a loop op is nested, what part a block plays in its cycle, and what diverges.

use std::fmt;
use std::ops::Range;

use cyclens_db::module::gpu::divergence;
use cyclens_db::{Cancelled, Control, ItemRef, Snapshot};

use super::cycle_roles::CycleRoles;
use super::layout::Layout;

/// Some editors ask for the whole text at once.
const MOST_HINTS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    Roles(CycleRoles),
    DivergentExit,
    DivergentBranch,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Hint::Roles(roles) => roles.fmt(f),
            Hint::DivergentExit => f.write_str("divergent exit"),
            Hint::DivergentBranch => f.write_str("divergent"),
        }
    }
}

/// Each with the offset that it is shown at, in the order of the text.
pub fn hints(snapshot: &Snapshot, range: Range<usize>, control: &Control) -> Result<Vec<(usize, Hint)>, Cancelled> {
    let mut hints = Vec::new();
    for item in snapshot.items_in(range.clone()) {
        control.check()?;
        let roles = if may_have_cycles(item) { &item.query::<Layout>().cycle_roles[..] } else { &[] };
        let place = |offset: u32| item.start + offset as usize;
        let from = roles[roles.partition_point(|&(offset, _)| offset < item.offset(range.start))..].iter();
        let placed = from.map(|&(offset, roles)| (place(offset), Hint::Roles(roles)));
        hints.extend(placed.take_while(|&(offset, _)| offset <= range.end).take(MOST_HINTS));
        let divergent = divergence_in(item, roles).into_iter().map(|(offset, hint)| (place(offset), hint));
        hints.extend(divergent.filter(|(offset, _)| (range.start..=range.end).contains(offset)));
        if hints.len() >= MOST_HINTS {
            break;
        }
    }
    hints.sort_by_key(|&(offset, _)| offset);
    hints.truncate(MOST_HINTS);
    Ok(hints)
}

/// A divergent exit is shown after the roles of its header.
fn divergence_in(item: ItemRef, roles: &[(u32, CycleRoles)]) -> Vec<(u32, Hint)> {
    let (module, mut hints) = (item.snapshot.module_of(item), Vec::new());
    for marks in module.definitions_in(item).filter_map(|function| divergence::marks(module, function)) {
        let headers = marks.exits.iter().filter_map(|exit| roles.get(roles.partition_point(|it| it.0 < exit.start)));
        hints.extend(headers.map(|&(offset, _)| (offset, Hint::DivergentExit)));
        hints.extend(marks.forks.iter().map(|&offset| (offset, Hint::DivergentBranch)));
    }
    hints
}

/// Summaries count the cycles of functions, but MLIR can have loops outside any.
fn may_have_cycles(item: ItemRef) -> bool {
    item.snapshot.language.has_top_level_code() || item.summary.definitions.iter().any(|it| item.counts(it).cycles > 0)
}
