//! A report for a bug tracker.

use std::fmt::Write;

use cyclens_debug::bisect::Report;
use cyclens_debug::patterns::Source;
use cyclens_ir::markdown::{code, code_block, text};
use cyclens_process::command_line;

use super::words;
use crate::hang_report::{pattern_markdown, reproducer_markdown, shell};

const MOST_DIFF_LINES: usize = 150;

/// `link` gives the address of a pattern's source, where the reader can open one.
pub fn markdown(report: &Report, link: &dyn Fn(&Source) -> Option<String>) -> String {
    let mut out = format!("# {}\n\n", words::title(report, &code));
    let modules = report.modules.as_ref().map(|it| it.each_ref().map(|(path, _)| code(&path.to_string_lossy())));
    let facts = [
        ("Verdict", Some(format!("{}: {}", report.verdict.name(), text(&words::evidence(report))))),
        ("Version", report.version.as_deref().map(code)),
        ("Original command", Some(code(&command_line::join(&report.command)))),
        ("Before and after the step", modules.map(|paths| paths.join(" and "))),
    ];
    let notes = words::notes(report).into_iter().map(|note| ("Note", Some(text(&note))));
    for (name, fact) in facts.into_iter().chain(notes).filter_map(|(name, fact)| Some((name, fact?))) {
        _ = writeln!(out, "- {name}: {fact}");
    }
    let list = |items: Vec<String>| items.iter().map(|item| format!("- {}\n", text(item))).collect();
    let change = Some(words::change(report, MOST_DIFF_LINES)).filter(|change| !change.is_empty());
    let sections: [(&str, String); 6] = [
        ("Pattern", words::pattern(report).iter().map(|pattern| pattern_markdown(pattern, link)).collect()),
        ("Suspects", list(words::suspects(report))),
        ("What was confirmed", list(words::confirmed(report))),
        ("What the step changes", change.iter().map(|change| code_block(change, "diff")).collect()),
        ("Workaround", report.workaround.iter().map(|command| shell(command)).collect()),
        ("Reproducer", report.reproducer.iter().map(reproducer_markdown).collect()),
    ];
    for (heading, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        _ = writeln!(out, "\n## {heading}\n\n{}", body.trim_end());
    }
    out
}
