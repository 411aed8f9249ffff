//! `cyclens diff` of two pass logs.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cyclens_db::{Control, Settings};
use cyclens_ir::wording;
use cyclens_passes::{Divergence, DivergenceKind, divergences};
use cyclens_syntax::Language;
use serde_json::{Value, json};

use super::json::Report;
use super::text::{self, LineNumbers};
use super::{Args, exit_status};
use crate::cli::input;
use crate::cli::output::{self, Format, Stdout};
use crate::log_files::{LogFiles, NO_ROOM};
use crate::printable::printable;

pub fn run(args: &Args, [mut first, mut second]: [LogFiles; 2]) -> Result<ExitCode> {
    ensure!(!args.locations, "--locations compares two modules, not two logs");
    let settings: Arc<Settings> = Arc::new(args.reading.settings());
    let record = |log: &mut LogFiles| log.record(settings.clone(), &Control::default());
    let (before, after) = rayon::join(|| record(&mut first), || record(&mut second));
    let pipelines = [&before?, &after?];
    let takes = |name: &str| args.wanted.takes(name, Language::Llvm);
    let is_found = || pipelines.iter().flat_map(|it| it.history.functions.iter()).any(|it| takes(&it.name));
    args.wanted.require(is_found, &args.after, Language::Llvm)?;
    let found = divergences(pipelines, |name| name.map_or(args.wanted.is_all(), takes)).context(NO_ROOM)?;

    let Some((earliest, others)) = found.split_first() else {
        return match args.format {
            Format::Json => output::print_json(&json!({"first": null, "others": []})),
            Format::Text => output::print(|out| writeln!(out, "No difference after any pass.")),
        };
    };
    let comparison = earliest.comparison().context(NO_ROOM)?;
    let numbers =
        LineNumbers::new(&comparison.diffs, [&comparison.texts[0], &comparison.texts[1]], comparison.first_lines);
    let names = [&args.before, &args.after].map(|path| input::name(path));
    let names = [&*names[0], &*names[1]];
    let printed = match args.format {
        Format::Json => {
            let mut first = row(earliest);
            first["diff"] = json!(Report::new(&comparison.diffs, &numbers));
            output::print_json(&json!({"first": first, "others": others.iter().map(row).collect::<Vec<_>>()}))
        }
        Format::Text => output::print(|out| {
            text::write_names(out, names)?;
            let place = |log: usize| {
                Some(format!("{} of {}", [&first, &second][log].paths.place(earliest.lines[log]?), names[log]))
            };
            let places: Vec<String> = (0..2).filter_map(place).collect();
            writeln!(out, "\n{}", printable(&format!("{}: {}.", earliest.sentence(names), places.join(", "))))?;
            write_doubts(out, earliest)?;
            comparison.diffs.iter().try_for_each(|diff| text::write_diff(out, diff, &numbers, args.context))?;
            write_others(out, others, names)
        }),
    };
    exit_status(printed, true)
}

fn write_doubts(out: &mut Stdout, divergence: &Divergence) -> io::Result<()> {
    if divergence.suspects.len() > 1 {
        let (suspects, options) = (divergence.suspects.join(", "), divergence.settled_by.join(" "));
        writeln!(out, "The difference may be the work of any of: {}.", printable(&suspects))?;
        if !options.is_empty() {
            writeln!(out, "Print the logs with {options} to tell which.")?;
        }
    }
    if divergence.ends_alike { writeln!(out, "Later passes make it the same again.") } else { Ok(()) }
}

fn write_others(out: &mut Stdout, others: &[Divergence], names: [&str; 2]) -> io::Result<()> {
    const MOST: usize = 20;
    if !others.is_empty() {
        writeln!(out, "\nLater; --function shows one:")?;
    }
    for other in others.iter().take(MOST) {
        let end = if other.ends_alike { ", and ends the same" } else { "" };
        writeln!(out, "  {}{end}.", printable(&other.sentence(names)))?;
    }
    match others.len().saturating_sub(MOST) {
        0 => Ok(()),
        more => writeln!(out, "  And {}.", wording::count(more, "more function")),
    }
}

fn row(divergence: &Divergence) -> Value {
    let kind = match divergence.kind {
        DivergenceKind::FirstDumps => "first-dumps",
        DivergenceKind::Result => "result",
        DivergenceKind::PassOnlyIn(_) => "pass-in-one",
        DivergenceKind::FunctionOnlyIn(_) => "function-in-one",
    };
    json!({
        "pass": Some(&*divergence.pass).filter(|pass| !pass.is_empty()),
        "function": divergence.function.as_deref(),
        "lines": divergence.lines,
        "kind": kind,
        "suspects": divergence.suspects,
        "settledBy": divergence.settled_by,
        "endsAlike": divergence.ends_alike,
    })
}
