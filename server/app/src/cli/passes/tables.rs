//! The text that `cyclens passes` prints: a table for each function.

use std::io::{self, Write};

use cyclens_db::summary::FlowCounts;
use cyclens_ir::wording;
use cyclens_passes::{Function, Hazard};

use super::report::Report;
use crate::cli::output::Stdout;
use crate::cli::wanted::with_source_name;
use crate::printable::printable;

pub fn write(out: &mut Stdout, report: &Report, lists_all: bool) -> io::Result<()> {
    let has_news = |function: &Function| {
        function.changes.len() > 1 || function.cut_off.is_some() || !report.hazards_of(function).is_empty()
    };
    let (listed, quiet): (Vec<&Function>, Vec<_>) = report.functions.iter().partition(|it| lists_all || has_news(it));
    let mut gap = "";
    for function in &listed {
        writeln!(
            out,
            "{}{}",
            std::mem::replace(&mut gap, "\n"),
            printable(&with_source_name(&function.label, &function.name))
        )?;
        write_table(out, report, function)?;
    }
    if !report.module_hazards.is_empty() {
        writeln!(out, "{}In the module", std::mem::replace(&mut gap, "\n"))?;
        report.module_hazards.iter().try_for_each(|hazard| write_hazard(out, hazard))?;
    }
    match (listed.len(), quiet.len()) {
        (0, 0) => writeln!(out, "{gap}The log prints no function in full. Machine IR and loop fragments are not read."),
        (_, 0) => Ok(()),
        (listed, quiet) => {
            let noun = if listed == 0 { "function" } else { "other function" };
            writeln!(out, "{gap}No change to the blocks or cycles of {}.", wording::count(quiet, noun))
        }
    }
}

fn write_table(out: &mut Stdout, report: &Report, function: &Function) -> io::Result<()> {
    let last_line = function.changes.iter().map(|change| change.cause.dump().position).max().unwrap_or(0);
    let width = last_line.to_string().len().max("Line".len());
    writeln!(out, "  {:>width$}  Blocks  Cycles  Irreducible  Pass", "Line")?;
    for change in &function.changes {
        let FlowCounts { blocks, cycles, irreducible, .. } = change.after;
        let (line, pass) = (change.cause.dump().position, change.cause.label());
        write!(out, "  {line:>width$}  {blocks:>6}  {cycles:>6}  {irreducible:>11}  {}", printable(&pass))?;
        match change.cycle_summary() {
            Some(summary) => writeln!(out, ": {summary}")?,
            None => writeln!(out)?,
        }
    }
    if report.history.is_deleted(function) {
        writeln!(out, "  Deleted by a later pass.")?;
    } else if let Some(dump) = &function.cut_off {
        writeln!(out, "  Cut off or garbled in its last snapshot, at line {}.", dump.position)?;
    }
    report.hazards_of(function).iter().try_for_each(|hazard| write_hazard(out, hazard))
}

fn write_hazard(out: &mut Stdout, hazard: &Hazard) -> io::Result<()> {
    let (origin, line) = (hazard.cause.origin(), hazard.cause.dump().position);
    writeln!(out, "  {}[{}]: {}, line {line}", hazard.severity.name(), hazard.rule.code, printable(&origin))?;
    if let suspects @ [_, _, _, ..] = &hazard.cause.suspects()[..] {
        writeln!(out, "    One of: {}.", printable(&wording::list(suspects.iter(), |pass| pass.to_string())))?;
    }
    writeln!(out, "    {}", printable(&hazard.message))
}
