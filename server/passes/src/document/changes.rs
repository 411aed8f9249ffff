//! The passes of a document that changed a function's cycles: where an editor shows them, and steps between them.

use std::ops::Range;

use cyclens_db::Snapshot;
use cyclens_ir::wording;
use cyclens_syntax::Moment;

use super::log::{CycleChange, Log, Print, banner_range};

/// A module pass may change hundreds of functions. The lenses past this many stand on the functions instead.
const MOST_ON_A_BANNER: usize = 4;

/// What one pass did to one function's cycles.
#[derive(Debug, PartialEq)]
pub struct PassChange {
    pub title: String,
    /// With no sigil.
    pub function: String,
    pub gains_irreducible: bool,
    /// The offset of the pass's banner.
    pub banner: usize,
    /// Where its lens stands.
    pub lens: Range<usize>,
    /// Where a step to it lands.
    pub place: Range<usize>,
}

/// In the order of their banners.
pub fn changes(snapshot: &Snapshot) -> Vec<PassChange> {
    let log = Log::of(snapshot);
    let ranked = log.cycle_changes.chunk_by(|a, b| a.banner == b.banner).flat_map(|changes| changes.iter().enumerate());
    let placed = |(rank, change): (usize, &CycleChange)| {
        let banner = banner_range(snapshot, change.banner);
        let print = log.print_under_banner(change).filter(|_| rank >= MOST_ON_A_BANNER);
        PassChange {
            title: change.title.clone(),
            function: log.history.functions[change.function].name.to_string(),
            gains_irreducible: change.gains_irreducible,
            banner: banner.start,
            lens: print.map_or(banner, |print| print.of.name.clone()),
            place: log.place_of(snapshot, change),
        }
    };
    ranked.map(placed).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Previous,
    Next,
}

/// The nearest pass that changed the cycles of the function at `offset`, or of any function where there is none.
pub fn neighbouring_change(snapshot: &Snapshot, offset: usize, direction: Direction) -> Option<Range<usize>> {
    let log = Log::of(snapshot);
    let module = snapshot.module_of(snapshot.item_at(offset)?).index;
    let around = log.prints_in(module).iter().rfind(|it| it.of.text.start <= offset && offset <= it.of.text.end);
    let function = around.map(|print| print.of.function).or(*log.subjects.get(module)?);
    let mut changes = log.cycle_changes.iter().filter(|change| function.is_none_or(|id| id == change.function));
    let change = match direction {
        Direction::Previous => changes.rfind(|change| change.banner < module),
        Direction::Next => changes.find(|change| change.banner > module),
    }?;
    Some(log.place_of(snapshot, change))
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

impl Log {
    /// The pass's banner. In a dump of several functions it is the function's name, so that the next step from there
    /// can follow the same one.
    fn place_of(&self, snapshot: &Snapshot, change: &CycleChange) -> Range<usize> {
        let has_others = self.prints_in(change.banner).iter().any(|print| print.of.function != change.function);
        match self.print_under_banner(change) {
            Some(print) if has_others => print.of.name.clone(),
            _ => banner_range(snapshot, change.banner),
        }
    }

    /// None under the banner of a loop pass.
    fn print_under_banner(&self, change: &CycleChange) -> Option<&Print> {
        let after = &self.prints[change.print];
        [after, &self.prints[after.previous?]].into_iter().find(|print| print.module == change.banner)
    }
}
