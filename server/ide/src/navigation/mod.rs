//! Finding one's way: what a name means, where else it stands, and the shape of the text.

pub mod calls;
pub(crate) mod comdats;
pub mod cycle_roles;
pub mod folding;
pub mod hints;
pub(crate) mod layout;
pub mod matching;
pub(crate) mod occurrences;
pub mod outline;
pub(crate) mod target;
#[cfg(test)]
mod tests;

use std::ops::Range;

use cyclens_db::{Cancelled, Control, Snapshot};
use target::Target;

/// One place where a name stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Usage {
    pub range: Range<usize>,
    pub is_definition: bool,
}

/// A name, and where it is defined.
#[derive(Clone, Debug, PartialEq)]
pub struct Jump {
    pub from: Range<usize>,
    pub to: Range<usize>,
}

pub fn definition(snapshot: &Snapshot, offset: usize) -> Option<Jump> {
    let target = Target::at(snapshot, offset)?;
    let (item, span) = target.definition()?;
    Some(Jump { from: target.item.range(target.span), to: item.range(span) })
}

/// Every place where the name under the cursor stands, in the order of the text.
pub fn references(snapshot: &Snapshot, offset: usize, control: &Control) -> Result<Vec<Usage>, Cancelled> {
    usages(snapshot, offset, 0..snapshot.text_len(), control)
}

/// The references near the cursor. An editor asks at every move, and shows only those on screen.
pub fn highlights(snapshot: &Snapshot, offset: usize, control: &Control) -> Result<Vec<Usage>, Cancelled> {
    const REACH: usize = 1 << 17;
    usages(snapshot, offset, offset.saturating_sub(REACH)..offset.saturating_add(REACH), control)
}

fn usages(
    snapshot: &Snapshot,
    offset: usize,
    within: Range<usize>,
    control: &Control,
) -> Result<Vec<Usage>, Cancelled> {
    let Some(target) = Target::at(snapshot, offset) else { return Ok(Vec::new()) };
    let found = target.occurrences(within, control)?;
    Ok(found.iter().map(|found| Usage { range: found.range(), is_definition: found.is_definition }).collect())
}
