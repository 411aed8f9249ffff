//! The text that `cyclens passes` prints: a table for each function, and how the log ends.

use std::io::{self, Write};

use cyclens_db::summary::FlowCounts;
use cyclens_ir::wording;
use cyclens_passes::{Cause, Change, ChangedCycle, Event, EventKind, Function, Hazard, LastPass, PassStatus};

use super::files::Paths;
use super::report::Report;
use crate::cli::output::Stdout;
use crate::cli::wanted::with_source_name;
use crate::printable::printable;

#[derive(Clone, Copy)]
pub struct Detail {
    /// Also those with nothing to tell.
    pub all_functions: bool,
    /// Also those in which no cycle or hazard changes.
    pub all_rows: bool,
}

pub fn write(out: &mut Stdout, report: &Report, detail: Detail) -> io::Result<()> {
    if let Some(events) = &report.events {
        return write_events(out, report, events);
    }
    let has_news = |function: &Function| {
        let is_born = function.changes.first().is_some_and(|it| !it.cause.is_unknown() && it.after.cycles > 0);
        rows(function, detail).len() > 1
            || is_born
            || function.cut_off.is_some()
            || !report.hazards_of(function).is_empty()
            || function.trend().is_some()
    };
    let (listed, quiet): (Vec<&Function>, Vec<_>) =
        report.functions.iter().partition(|function| detail.all_functions || has_news(function));
    for function in &listed {
        writeln!(out, "{}", heading(function))?;
        write_table(out, report, function, &rows(function, detail))?;
        writeln!(out)?;
    }
    if !report.module_hazards.is_empty() {
        writeln!(out, "In the module")?;
        report.module_hazards.iter().try_for_each(|hazard| write_hazard(out, report, hazard))?;
        writeln!(out)?;
    }
    if !quiet.is_empty() {
        let functions = wording::count(quiet.len(), if listed.is_empty() { "function" } else { "other function" });
        writeln!(out, "No change to the number, depth or reducibility of the cycles of {functions}.")?;
        writeln!(out, "A loop that is rewritten in place, as by vectorizing it, counts as no such change.")?;
    }
    if !detail.all_rows && !report.functions.is_empty() {
        writeln!(out, "--all lists every pass that changed a function.")?;
    }
    let has_trend = report.functions.iter().any(|function| function.trend().is_some());
    let last = report.history.last_pass().map(|last| ending(&last, report.paths, has_trend));
    last.map_or(Ok(()), |last| writeln!(out, "{}", printable(&last)))
}

fn heading(function: &Function) -> String {
    printable(&with_source_name(&function.label, &function.name)).into_owned()
}

fn rows(function: &Function, detail: Detail) -> Vec<&Change> {
    function.changes.iter().filter(|it| detail.all_rows || it.before.is_none() || it.summary().is_some()).collect()
}

fn write_table(out: &mut Stdout, report: &Report, function: &Function, rows: &[&Change]) -> io::Result<()> {
    let last_line = rows.iter().map(|change| change.cause.dump().position).max().unwrap_or(0);
    let width = last_line.to_string().len().max("Line".len());
    writeln!(out, "  {:>width$}  Blocks  Cycles  Irreducible  Pass", "Line")?;
    for change in rows {
        let FlowCounts { blocks, cycles, irreducible, .. } = change.after;
        let (line, pass) = (change.cause.dump().position, change.cause.label());
        let is_birth = change.before.is_none() && !change.cause.is_unknown();
        let summary = if is_birth { Some("makes the function".to_owned()) } else { change.summary() };
        let summary = summary.map(|summary| format!(": {summary}")).unwrap_or_default();
        writeln!(out, "  {line:>width$}  {blocks:>6}  {cycles:>6}  {irreducible:>11}  {}{summary}", printable(&pass))?;
        let indent = width + "    Blocks  Cycles  Irreducible    ".len();
        write_cycles(out, indent, &change.cycles)?;
        write_suspects(out, indent, &change.cause)?;
        report.paths.at(line).map_or(Ok(()), |path| writeln!(out, "{:indent$}{}", "", printable(&path)))?;
    }
    if report.history.functions.is_deleted(function) {
        writeln!(out, "  Deleted by a later pass.")?;
    } else if let Some(dump) = &function.cut_off {
        writeln!(out, "  Cut off or garbled in its last dump, at {}.", printable(&report.paths.place(dump.position)))?;
    }
    if let Some(trend) = function.trend() {
        writeln!(
            out,
            "  {}.",
            printable(&format!("{}, from {}", trend.sentence(), report.paths.place(trend.turn[0].position)))
        )?;
    }
    report.hazards_of(function).iter().try_for_each(|hazard| write_hazard(out, report, hazard))
}

fn write_cycles(out: &mut Stdout, indent: usize, cycles: &[ChangedCycle]) -> io::Result<()> {
    const MOST: usize = 8;
    cycles.iter().take(MOST).try_for_each(|cycle| writeln!(out, "{:indent$}{}", "", printable(&cycle.phrase())))?;
    match cycles.len().saturating_sub(MOST) {
        0 => Ok(()),
        more => writeln!(out, "{:indent$}and {more} more", ""),
    }
}

/// Those that the cause's label only counts, and how to tell which it was.
pub fn write_suspects(out: &mut Stdout, indent: usize, cause: &Cause) -> io::Result<()> {
    let suspects = cause.suspects();
    if suspects.len() > 2 {
        let (which, passes) = if cause.likeliest().is_some() { ("The others", 1) } else { ("They are", 0) };
        writeln!(out, "{:indent$}{which}, as they ran: {}.", "", printable(&suspects[passes..].join(", ")))?;
    }
    match &cause.settled_by()[..] {
        [] => Ok(()),
        options => writeln!(out, "{:indent$}Print the log with {} to tell which.", "", options.join(" ")),
    }
}

fn write_hazard(out: &mut Stdout, report: &Report, hazard: &Hazard) -> io::Result<()> {
    let origin = format!("{}, {}", hazard.cause.origin(), report.paths.place(hazard.cause.dump().position));
    writeln!(out, "  {}[{}]: {}", hazard.severity.name(), hazard.rule.code, printable(&origin))?;
    write_suspects(out, 4, &hazard.cause)?;
    hazard.source.iter().try_for_each(|source| writeln!(out, "    At {}.", printable(&source.to_string())))?;
    writeln!(out, "    {}", printable(&hazard.message))
}

/// `has_trend` says that some function repeats or grows.
pub fn ending(last: &LastPass, paths: &Paths, has_trend: bool) -> String {
    const HANG: &str = "`cyclens hang -- COMMAND` finds out why";
    let on = last.function.as_ref().map(|name| format!(" on @{}", wording::shortened(name))).unwrap_or_default();
    let pass = format!("The last pass, {}{on} at {},", wording::shortened(&last.pass), paths.place(last.position));
    match last.status {
        PassStatus::Finished if has_trend => {
            format!("{pass} finished. If the compiler never does, {HANG}.")
        }
        PassStatus::Finished => format!("{pass} finished."),
        PassStatus::Unfinished => format!("{pass} never finished. If the compiler hangs there, {HANG}."),
        PassStatus::Failed => format!("{pass} failed."),
        PassStatus::Crashed => format!("{pass} crashed."),
        PassStatus::Unknown => {
            format!("{pass} began; the log does not show if it finished. If the compiler hangs, {HANG}.")
        }
    }
}

fn write_events(out: &mut Stdout, report: &Report, events: &[&Event]) -> io::Result<()> {
    let mut events = events.to_vec();
    events.sort_by_key(|event| event.function.unwrap_or(usize::MAX));
    let mut gap = "";
    for events in events.chunk_by(|a, b| a.function == b.function) {
        let function = events[0].function.map(|id| heading(&report.history.functions[id]));
        writeln!(out, "{}{}", std::mem::replace(&mut gap, "\n"), function.as_deref().unwrap_or("Outside functions"))?;
        for Event { kind, cause, .. } in events {
            let what = match kind {
                EventKind::Appears(_) => cause.origin(),
                EventKind::Disappears => format!("removed by {}", cause.label()),
                EventKind::Deleted => format!("deleted with its function by {}", cause.label()),
            };
            writeln!(out, "  {}", printable(&format!("{what}, {}", report.paths.place(cause.dump().position))))?;
            write_suspects(out, 4, cause)?;
            if let EventKind::Appears(line) = kind {
                writeln!(out, "    {}", printable(line))?;
            }
        }
    }
    if events.is_empty() {
        writeln!(out, "No function or module that the log prints in full has that text.")
    } else {
        Ok(())
    }
}
