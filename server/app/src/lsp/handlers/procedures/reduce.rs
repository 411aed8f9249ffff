//! Reducing the file while the command fails in the same way.

use cyclens_debug::Result;
use cyclens_debug::reduce::{self, Request};

use super::procedure::{Findings, Procedure, Setting};
use crate::reduce_report;

pub static REDUCE: Procedure = Procedure {
    name: "reduce",
    title: "Reducing",
    task: "reduce it",
    files: &reduce::FILES,
    opens_reproducer: true,
    run,
};

fn run(Setting { command, timeout, folder, cancel, progress, .. }: Setting) -> Result<Findings> {
    let request = Request { timeout, ..Request::new(command) };
    let report = reduce::by_command(&request, None, folder, cancel, &|stage| progress(reduce_report::stage(stage)))?;
    let mark = format!("{}, and needs this line.", reduce_report::title(&report, &str::to_owned));
    Ok(Findings {
        verdict: reduce_report::fault_name(&report.fault),
        summary: reduce_report::summary(&report),
        markdown: reduce_report::markdown(&report),
        marks: report.lines.iter().map(|&line| (line, mark.clone())).collect(),
        reproducer: report.reproducer.map(|reproducer| reproducer.path),
        input: report.input,
        ..Findings::default()
    })
}
