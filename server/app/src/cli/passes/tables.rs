//! The text that `cyclens passes` prints: a table for each function, and how the log ends.

use std::io::{self, Write};

use cyclens_db::summary::FlowCounts;
use cyclens_diff::Counts;
use cyclens_ir::wording;
use cyclens_passes::{Cause, Change, Event, EventKind, Function, Hazard, LastPass, PassStatus, PassStep, StepKind};

use super::report::Report;
use crate::cli::output::Stdout;
use crate::cli::wanted::with_source_name;
use crate::log_files::Paths;
use crate::printable::printable;

/// One line of a table, and what stands under it.
struct Row<'a> {
    cause: &'a Cause,
    counts: FlowCounts,
    /// Only with `--all`.
    ops: Option<Counts>,
    summary: Option<String>,
    phrases: Vec<String>,
}

impl<'a> Row<'a> {
    fn of_change(change: &'a Change) -> Row<'a> {
        let Change { cause, after, .. } = change;
        Row { cause, counts: *after, ops: None, summary: change.summary(), phrases: change.cycle_phrases() }
    }

    fn of_step(step: &PassStep<'a>) -> Row<'a> {
        Row {
            cause: step.cause,
            counts: step.counts,
            ops: Some(step.total()).filter(|_| step.kind != StepKind::FirstDump),
            summary: step.summary(),
            phrases: step.phrases(),
        }
    }
}

/// With `all_functions`, also those that have nothing to tell get a table.
pub fn write(out: &mut Stdout, report: &Report, all_functions: bool) -> io::Result<()> {
    if let Some(events) = &report.events {
        return write_events(out, report, events);
    }
    let mut unlisted = 0;
    for (index, function) in report.functions.iter().enumerate() {
        let changes = function.changes.iter().filter(|it| it.before.is_none() || it.summary().is_some());
        let rows: Vec<Row> = match &report.steps {
            Some(steps) => steps[index].iter().map(Row::of_step).collect(),
            None => changes.map(Row::of_change).collect(),
        };
        let is_new = |row: &Row| !row.cause.is_unknown() && (row.counts.cycles > 0 || report.steps.is_some());
        let has_news = rows.len() > 1
            || rows.first().is_some_and(is_new)
            || function.cut_off.is_some()
            || !report.hazards_of(function).is_empty()
            || function.trend().is_some();
        if all_functions || has_news {
            writeln!(out, "{}", heading(function))?;
            write_rows(out, report, &rows)?;
            write_remains(out, report, function)?;
            writeln!(out)?;
        } else {
            unlisted += 1;
        }
    }
    if !report.module_hazards.is_empty() {
        writeln!(out, "In the module")?;
        report.module_hazards.iter().try_for_each(|hazard| write_hazard(out, report, hazard))?;
        writeln!(out)?;
    }
    let functions =
        wording::count(unlisted, if unlisted == report.functions.len() { "function" } else { "other function" });
    if report.steps.is_some() {
        if unlisted > 0 {
            writeln!(out, "The log shows no change to {functions}.")?;
        }
        writeln!(out, "--diff LINE prints what one pass changed.")?;
    } else {
        if unlisted > 0 {
            writeln!(out, "No change to the number, depth or reducibility of the cycles of {functions}.")?;
            writeln!(out, "A loop that is rewritten in place, as by vectorizing it, counts as no such change.")?;
        }
        writeln!(out, "--all lists every pass that changed a function.")?;
    }
    let has_trend = report.functions.iter().any(|function| function.trend().is_some());
    let last = report.history.last_pass().map(|last| ending(&last, report.paths, has_trend));
    last.map_or(Ok(()), |last| writeln!(out, "{}", printable(&last)))
}

fn heading(function: &Function) -> String {
    printable(&with_source_name(&function.label, &function.name)).into_owned()
}

fn write_rows(out: &mut Stdout, report: &Report, rows: &[Row]) -> io::Result<()> {
    let last_line = rows.iter().map(|row| row.cause.dump().position).max().unwrap_or(0);
    let width = last_line.to_string().len().max("Line".len());
    let ops = if report.steps.is_some() { "  Added  Removed" } else { "" };
    let columns = format!("  {:>width$}  Blocks  Cycles  Irreducible{ops}  ", "Line");
    writeln!(out, "{columns}Pass")?;
    for row in rows {
        let (FlowCounts { blocks, cycles, irreducible, .. }, line) = (row.counts, row.cause.dump().position);
        let ops = row.ops.map(|it| format!("  {:>5}  {:>7}", it.added, it.removed)).unwrap_or_default();
        let (numbers, indent) =
            (format!("  {line:>width$}  {blocks:>6}  {cycles:>6}  {irreducible:>11}{ops}"), columns.len());
        let summary = row.summary.as_ref().map(|summary| format!(": {summary}")).unwrap_or_default();
        writeln!(out, "{numbers:indent$}{}{summary}", printable(&row.cause.label()))?;
        let path = report.paths.at(line).map(String::from);
        write_indented(out, indent + 2, row.phrases.iter().cloned().chain(row.cause.doubts()).chain(path))?;
    }
    Ok(())
}

/// What is left of a function at the end of the log.
fn write_remains(out: &mut Stdout, report: &Report, function: &Function) -> io::Result<()> {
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

pub fn write_indented(out: &mut Stdout, indent: usize, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    lines.into_iter().try_for_each(|line| writeln!(out, "{:indent$}{}", "", printable(&line)))
}

fn write_hazard(out: &mut Stdout, report: &Report, hazard: &Hazard) -> io::Result<()> {
    let origin = format!("{}, {}", hazard.cause.origin(), report.paths.place(hazard.cause.dump().position));
    writeln!(out, "  {}[{}]: {}", hazard.severity.name(), hazard.rule.code, printable(&origin))?;
    write_indented(out, 4, hazard.cause.doubts())?;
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
            write_indented(out, 4, cause.doubts())?;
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
