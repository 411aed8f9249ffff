//! `cyclens passes --diff`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use cyclens_diff::Change;
use cyclens_passes::{Cause, Comparison, Dump, FunctionId, Pipeline};
use serde_json::json;

use super::{json, tables};
use crate::cli::diff::json::Report;
use crate::cli::diff::text::{self, LineNumbers};
use crate::cli::output::{self, Format};
use crate::log_files::{NO_ROOM, Paths};
use crate::printable::printable;

/// `pass` is a line of the log, or a name.
pub fn write(
    pipeline: &Pipeline,
    functions: &[FunctionId],
    pass: &str,
    paths: &Paths,
    format: Format,
) -> Result<ExitCode> {
    let line = pass.parse::<usize>().ok();
    let is_meant = |dump: &Dump| match line {
        Some(line) => pipeline.banner_of(line) == Some(dump.position),
        None => dump.is_called(pass),
    };
    if !pipeline.has_dump(is_meant) {
        bail!(
            "the log has no {}",
            line.map_or_else(|| format!("pass called {pass}"), |it| format!("dump at line {it}"))
        );
    }
    let mut found: Vec<(&Cause, Comparison)> = Vec::new();
    for &function in functions {
        for (version, cause) in pipeline.versions_by(function, is_meant) {
            let comparison = pipeline.compare(function, version).context(NO_ROOM)?;
            let differs = |it: &Comparison| it.diffs.iter().any(|diff| diff.change != Change::Same);
            found.extend(comparison.filter(differs).map(|comparison| (cause, comparison)));
        }
    }
    found.sort_by_key(|(cause, _)| cause.dump().position);
    let numbers = |it: &Comparison| LineNumbers::new(&it.diffs, [&it.texts[0], &it.texts[1]], it.first_lines);
    if format == Format::Json {
        let row = |(cause, it): &(&Cause, Comparison)| json!({"cause": json::blame(paths, cause), "diff": Report::new(&it.diffs, &numbers(it))});
        return output::print_json(&json!({"diffs": found.iter().map(row).collect::<Vec<_>>()}));
    }
    output::print(|out| {
        let mut previous = None;
        for (cause, comparison) in &found {
            let title = format!("{}, {}", cause.label(), paths.place(cause.dump().position));
            if previous.as_ref() != Some(&title) {
                writeln!(out, "{}{}", if previous.is_some() { "\n" } else { "" }, printable(&title))?;
                tables::write_indented(out, 2, cause.doubts())?;
            }
            previous = Some(title);
            text::write_diff(out, &comparison.diffs[0], &numbers(comparison), text::CONTEXT)?;
        }
        previous.map_or_else(
            || writeln!(out, "The log shows no change by that pass to a function."),
            |_| io::Result::Ok(()),
        )
    })
}
