//! Where an editor stops as it steps through a log, and what it shows there.

use std::ops::Range;

use cyclens_db::Snapshot;
use cyclens_ir::wording;
use cyclens_syntax::Moment;

use crate::log::{CycleChange, Log, banner_range};

/// What one pass did to one function's cycles.
#[derive(Debug, PartialEq)]
pub struct Stop {
    pub range: Range<usize>,
    /// The offset of the pass's banner.
    pub banner: usize,
    pub title: String,
    /// With no sigil.
    pub function: String,
    pub gains_irreducible: bool,
}

/// In the order of the text.
pub fn stops(snapshot: &Snapshot) -> Vec<Stop> {
    let log = Log::of(snapshot);
    let stop = |change: &CycleChange| Stop {
        range: log.place_of(snapshot, change),
        banner: banner_range(snapshot, change.banner).start,
        title: change.title.clone(),
        function: log.history.functions[change.function].name.to_string(),
        gains_irreducible: change.gains_irreducible,
    };
    let mut stops: Vec<Stop> = log.cycle_changes.iter().map(stop).collect();
    stops.sort_by_key(|stop| stop.range.start);
    stops
}

/// If `offset` is on the banner of a pass that changed a function's cycles, where the log next names that function.
pub fn changed_function(snapshot: &Snapshot, offset: usize) -> Option<usize> {
    let module = snapshot.module_of(snapshot.item_at(offset)?).index;
    let banner = banner_range(snapshot, module);
    let log = Log::of(snapshot);
    let change = log.cycle_changes.iter().find(|change| change.banner == module)?;
    (banner.start..=banner.end).contains(&offset).then(|| log.prints[change.print].of.name.start)
}

/// Which dump an offset is in: `after SROAPass`.
pub fn dump_title(snapshot: &Snapshot, offset: usize) -> Option<String> {
    let banner = snapshot.module_of(snapshot.item_at(offset)?).banner()?;
    let pass = wording::shortened(&banner.pass);
    match banner.moment {
        Moment::Start => Some("at the start".to_owned()),
        Moment::Before => Some(format!("before {pass}")),
        Moment::After => Some(format!("after {pass}")),
        Moment::Never => None,
    }
}
