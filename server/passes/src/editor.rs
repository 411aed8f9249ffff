//! What an editor offers on a log: a lens on each pass that changed cycles, its difference, and steps between them.

use std::ops::Range;

use cyclens_db::Snapshot;
use cyclens_ir::wording;
use cyclens_syntax::line_start;

use crate::function::FunctionId;
use crate::log::{CycleChange, Log, Print, banner_range};

/// A module pass may change hundreds of functions. The lenses past this many stand on the functions instead.
const MOST_ON_A_BANNER: usize = 4;

/// A change to a function's cycles, in a few words, and where to show them.
#[derive(Debug, PartialEq)]
pub struct Caption {
    pub range: Range<usize>,
    pub title: String,
    /// With no sigil.
    pub function: String,
    pub gains_irreducible: bool,
}

pub fn captions(snapshot: &Snapshot) -> Vec<Caption> {
    let log = Log::of(snapshot);
    let ranked = log.cycle_changes.chunk_by(|a, b| a.banner == b.banner).flat_map(|changes| changes.iter().enumerate());
    let caption = |(rank, change): (usize, &CycleChange)| Caption {
        range: match log.print_under_banner(change) {
            Some(print) if rank >= MOST_ON_A_BANNER => print.of.name.clone(),
            _ => banner_range(snapshot, change.banner),
        },
        title: change.title.clone(),
        function: log.history.functions[change.function].name.to_string(),
        gains_irreducible: change.gains_irreducible,
    };
    ranked.map(caption).collect()
}

/// A function on both sides of a pass.
#[derive(Debug, PartialEq)]
pub struct Difference {
    pub title: String,
    pub before: String,
    pub after: String,
    /// Those above `before` and `after`.
    pub banners: [String; 2],
}

impl Difference {
    pub fn unified(&self) -> String {
        // Renumbering can make every line differ. Past the time limit the result is longer, but still right.
        let mut differ = similar::TextDiff::configure();
        let lines = differ.timeout(std::time::Duration::from_secs(2)).diff_lines(&self.before, &self.after);
        format!("{}\n{}", self.title, lines.unified_diff().header("before", "after"))
    }
}

/// What the pass whose dump holds `offset` did to a function's cycles. If nothing, how the function there differs
/// from its previous print.
pub fn difference(snapshot: &Snapshot, offset: usize, function: &str) -> Option<Difference> {
    let log = Log::of(snapshot);
    let module = snapshot.module_of(snapshot.item_at(offset)?);
    let is_named = |id: FunctionId| *log.history.functions[id].name == *function;
    let (after, title) = match log.cycle_changes.iter().find(|it| it.banner == module.index && is_named(it.function)) {
        Some(change) => (&log.prints[change.print], change.title.clone()),
        None => {
            let print = log.prints_in(module.index).iter().find(|print| is_named(print.of.function))?;
            let label = &log.history.functions[print.of.function].label;
            (print, format!("{label} at {}", wording::shortened(&module.banner()?.pass)))
        }
    };
    let before = &log.prints[after.previous?];
    let banners = [before, after].map(|print| banner_text(snapshot, print.module));
    Some(Difference { title, before: text_of(snapshot, before)?, after: text_of(snapshot, after)?, banners })
}

fn banner_text(snapshot: &Snapshot, module: usize) -> String {
    let item = snapshot.module(module).first_item();
    item.boundary.map(|boundary| item.text_at(boundary.span).to_owned()).unwrap_or_default()
}

/// Without the indentation that it has in the dump of a module, so that it compares with a dump of its own.
fn text_of(snapshot: &Snapshot, print: &Print) -> Option<String> {
    let item = snapshot.item_at(print.of.text.start)?;
    let (start, end) = (print.of.text.start - item.start, print.of.text.end - item.start);
    let indentation = &item.text[line_start(&item.text, start)..start];
    let lines = item.text[start..end].lines();
    Some(lines.flat_map(|line| [line.strip_prefix(indentation).unwrap_or(line), "\n"]).collect())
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

impl Log {
    /// The pass's banner. In a dump of several functions it is the function's name, so that the next step from there
    /// can follow the same one.
    pub(crate) fn place_of(&self, snapshot: &Snapshot, change: &CycleChange) -> Range<usize> {
        match self.print_under_banner(change) {
            Some(print) if self.prints_in(change.banner).len() > 1 => print.of.name.clone(),
            _ => banner_range(snapshot, change.banner),
        }
    }

    fn prints_in(&self, module: usize) -> &[Print] {
        let start = self.prints.partition_point(|print| print.module < module);
        &self.prints[start..self.prints.partition_point(|print| print.module <= module)]
    }

    /// None under the banner of a loop pass.
    fn print_under_banner(&self, change: &CycleChange) -> Option<&Print> {
        let after = &self.prints[change.print];
        [after, &self.prints[after.previous?]].into_iter().find(|print| print.module == change.banner)
    }
}
