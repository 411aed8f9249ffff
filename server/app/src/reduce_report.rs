//! The result of `reduce`, for both fronts: in words, as Markdown for a bug tracker, and as JSON.

use std::fmt::Write;
use std::path::Path;

use cyclens_debug::reduce::{Fault, Note, Report, Stage};
use cyclens_ir::markdown::{code, code_block, text};
use cyclens_ir::wording::count;
use cyclens_process::command_line;
use serde_json::{Value, json};

use crate::hang_report::{ending, line_ranges, on, reproducer_json, reproducer_markdown, seconds};

pub fn stage(stage: Stage) -> String {
    match stage {
        Stage::Running => "Trying the original".to_owned(),
        Stage::Reducing { lines } => format!("Reducing the input: {} left", count(lines, "line")),
    }
}

pub fn fault_name(fault: &Fault) -> &'static str {
    match fault {
        Fault::PassesTest => "test",
        Fault::Crash(..) => "crash",
        Fault::Error(..) => "error",
        Fault::Stall(_) => "stall",
        Fault::Prints(_) => "match",
    }
}

fn fault(fault: &Fault) -> String {
    match fault {
        Fault::PassesTest => "the test exits 0".to_owned(),
        Fault::Crash(status, words) => format!("a crash with {}", ending(status, words)),
        Fault::Error(status, words) => format!("a failure with {}", ending(status, words)),
        Fault::Stall(time) => format!("no progress in {} of CPU time", seconds(*time)),
        Fault::Prints(line) => format!("a line like this one: {}", line.trim()),
    }
}

/// `quote` marks a name of the user's or the tool's.
pub fn title(report: &Report, quote: &dyn Fn(&str) -> String) -> String {
    let (subject, place) = (report.pass.as_deref().map_or("The command".to_owned(), quote), report.function.as_deref());
    match report.fault {
        Fault::PassesTest => "The test sees the fault".to_owned(),
        Fault::Crash(..) => format!("{subject} crashes{}", on(place, quote)),
        Fault::Error(..) => format!("{subject} fails{}", on(place, quote)),
        Fault::Stall(_) => format!("{subject} stalls{}", on(place, quote)),
        Fault::Prints(_) => "The command prints the line".to_owned(),
    }
}

/// One line of plain text.
pub fn summary(report: &Report) -> String {
    let result = report.reproducer.as_ref().filter(|_| report.is_sound());
    let result = result.map(|it| format!("reduced to {}", count(it.text.lines().count(), "line")));
    format!("{}: {}", title(report, &str::to_owned), result.as_deref().unwrap_or("there is no sure reproducer"))
}

fn notes(report: &Report) -> Vec<String> {
    let note = |note: &Note| match note {
        Note::NoReproducer => "the input could not be had as a text that fails in the same way".to_owned(),
        Note::PartlyReduced => "the reducing stopped early, so the result can be made smaller still".to_owned(),
        Note::Flaky => "the same input gives different answers: the result did not show the fault again".to_owned(),
        Note::Limited(runs) => {
            format!("{} of the test met the limit on time or memory, and counted as failing", count(*runs, "run"))
        }
    };
    let interrupted = report.interrupted.then(|| "it was interrupted, and this is the best so far".to_owned());
    report.notes.iter().map(note).chain(interrupted).collect()
}

/// Each part with its topic. A text may have several lines.
pub fn answers(report: &Report) -> Vec<(&'static str, String)> {
    let reproducer = report.reproducer.as_ref().map(|it| {
        let before = if report.lines_before > 0 { format!(" of {}", report.lines_before) } else { String::new() };
        let (lines, runs) = (count(it.text.lines().count(), "line"), count(report.runs, "run"));
        format!("{}, {lines}{before}, after {runs}\n{}", it.path.display(), command_line::join(&it.command))
    });
    let answers = [
        ("kept", Some(fault(&report.fault))),
        ("pass", report.pass.clone()),
        ("function", report.function.clone()),
        ("lines", Some(line_ranges(&report.lines)).filter(|lines| !lines.is_empty())),
        ("reproducer", reproducer),
    ];
    let known = answers.into_iter().filter_map(|(topic, text)| Some((topic, text?)));
    known.chain(notes(report).into_iter().map(|note| ("note", note))).collect()
}

pub fn markdown(report: &Report) -> String {
    let mut out = format!("# {}\n\n- Kept: {}\n", title(report, &code), text(&fault(&report.fault)));
    report.version.iter().for_each(|version| _ = writeln!(out, "- Version: {}", code(version)));
    let role = if report.fault == Fault::PassesTest { "Test" } else { "Original command" };
    _ = writeln!(out, "- {role}: {}", code(&command_line::join(&report.command)));
    if !report.lines.is_empty() {
        _ = writeln!(
            out,
            "- Lines needed: {} of {}",
            line_ranges(&report.lines),
            code(&report.input.to_string_lossy())
        );
    }
    notes(report).iter().for_each(|note| _ = writeln!(out, "- Note: {}", text(note)));
    report
        .reproducer
        .iter()
        .for_each(|it| _ = writeln!(out, "\n## Reproducer\n\n{}", reproducer_markdown(it).trim_end()));
    if !report.frames.is_empty() {
        _ = writeln!(out, "\n## Frames\n\n{}", code_block(&report.frames.join("\n"), "text").trim_end());
    }
    out
}

/// `saved` is where its Markdown lies.
pub fn json(report: &Report, saved: &Path) -> Value {
    json!({
        "reproducer": report.reproducer.as_ref().map(reproducer_json),
        "input": report.input.to_string_lossy(),
        "lines": report.lines,
        "runs": report.runs,
        "kept": fault_name(&report.fault),
        "evidence": fault(&report.fault),
        "pass": report.pass,
        "function": report.function,
        "frames": report.frames,
        "notes": notes(report),
        "report": saved.to_string_lossy(),
        "interrupted": report.interrupted,
    })
}
