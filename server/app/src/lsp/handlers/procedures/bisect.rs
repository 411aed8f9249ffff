//! Tracing a wrong result to its step.

use cyclens_debug::bisect::{self, Progress, Request};
use cyclens_debug::{Error, Result};

use super::procedure::{Findings, Procedure, Setting};
use crate::bisect_report;

pub static BISECT: Procedure = Procedure {
    name: "bisect",
    title: "Bisecting",
    task: "bisect it",
    files: &bisect::FILES,
    opens_reproducer: false,
    run,
};

fn run(Setting { command, test, folder, cancel, progress, link, .. }: Setting) -> Result<Findings> {
    let test = match test.as_deref() {
        Some([script]) => script.into(),
        _ => return Err(Error::Command("the test must be one program, with no arguments".into())),
    };
    let tell = |step: Progress| {
        if let Progress::Stage(stage) = step {
            progress(bisect_report::stage(stage));
        }
    };
    let report = bisect::bisect(&Request::new(command, test), folder, cancel, &tell)?;
    Ok(Findings {
        verdict: report.verdict.name(),
        summary: bisect_report::title(&report, &str::to_owned),
        markdown: bisect_report::markdown(&report, link),
        reproducer: report.reproducer.map(|reproducer| reproducer.path),
        sides: report.modules.map(|modules| modules.map(|(path, _)| path)),
        ..Findings::default()
    })
}
