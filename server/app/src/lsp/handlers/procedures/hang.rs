//! Finding out why it hangs.

use cyclens_debug::Result;
use cyclens_debug::hang::{self, Progress, Report, Request};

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

fn run(Setting { command, timeout, folder, cancel, progress, .. }: Setting) -> Result<Findings> {
    let tell = |step: Progress| {
        if let Progress::Stage(stage) = step {
            progress(hang_report::stage(stage));
        }
    };
    let report = hang::investigate(&Request { timeout, ..Request::new(command) }, folder, cancel, &tell)?;
    Ok(Findings {
        verdict: report.verdict().name(),
        summary: hang_report::summary(&report),
        markdown: hang_report::markdown(&report, &|_| None),
        marks: report.lines.iter().map(|&line| (line, mark(&report, line))).collect(),
        reproducer: report.reproducer.map(|reproducer| reproducer.path),
        input: report.input,
        ..Findings::default()
    })
}

fn mark(report: &Report, line: u32) -> String {
    let mut message = format!("{}, and needs this line.", hang_report::summary(report));
    for (rewrite, step) in report.rewrites.iter().zip(1..).filter(|(rewrite, _)| rewrite.line == Some(line)) {
        let pattern = rewrite.pattern.as_deref().map(|name| format!(", {name},")).unwrap_or_default();
        message += &format!(" Step {step} of its loop{pattern} rewrites {}.", rewrite.op);
    }
    message
}
