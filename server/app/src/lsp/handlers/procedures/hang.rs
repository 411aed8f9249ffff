//! Finding out why it hangs.

use cyclens_debug::Result;
use cyclens_debug::hang::{self, Progress, Report, Request};
use cyclens_debug::patterns::{Pattern, Source};

use super::procedure::{Findings, Procedure, Setting};
use crate::hang_report;

pub static HANG: Procedure = Procedure {
    name: "hang",
    title: "Finding out why it hangs",
    task: "look for a hang",
    files: &hang::FILES,
    opens_reproducer: false,
    run,
};

fn run(Setting { command, timeout, folder, cancel, progress, link, .. }: Setting) -> Result<Findings> {
    let tell = |step: Progress| {
        if let Progress::Stage(stage) = step {
            progress(hang_report::stage(stage));
        }
    };
    let report = hang::investigate(&Request { timeout, ..Request::new(command) }, folder, cancel, &tell)?;
    Ok(Findings {
        verdict: report.verdict().name(),
        summary: hang_report::summary(&report),
        markdown: hang_report::markdown(&report, link),
        marks: report.lines.iter().map(|&line| (line, mark(&report, line))).collect(),
        source_marks: report.all_patterns().flat_map(|pattern| source_marks(&report, pattern)).collect(),
        workaround: report.workaround.map(|workaround| workaround.command),
        reproducer: report.reproducer.map(|reproducer| reproducer.path),
        input: report.input,
        ..Findings::default()
    })
}

fn mark(report: &Report, line: u32) -> String {
    let mut message = format!("{}, and needs this line.", hang_report::summary(report));
    for (rewrite, step) in report.rewrites.iter().zip(1..).filter(|(rewrite, _)| rewrite.line == Some(line)) {
        let pattern = rewrite
            .pattern
            .as_deref()
            .map(|name| format!(", {},", hang_report::pattern_name(name)))
            .unwrap_or_default();
        message += &format!(" Step {step} of its loop{pattern} rewrites {}.", rewrite.op);
    }
    message
}

fn source_marks(report: &Report, pattern: &Pattern) -> Vec<(Source, String)> {
    let deed = if report.unconverged.is_empty() { "keeps a loop going" } else { "keeps the driver busy" };
    let doubt = if pattern.source().is_some() { "" } else { " Another pattern has the same name, and may be the one." };
    let message =
        format!("{}: {} {deed}.{doubt}", hang_report::summary(report), hang_report::pattern_name(&pattern.name));
    pattern.sources.iter().map(|source| (source.clone(), message.clone())).collect()
}
