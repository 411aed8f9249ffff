//! One search, from the text in the editor to its marks and its report.

use std::path::{Path, PathBuf};
use std::{fs, io};

use cyclens_debug::OutputFolder;
use cyclens_debug::hang::{self, Progress, Report, Request};
use cyclens_process::command_line;
use cyclens_syntax::Language;
use serde::Serialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString, Url};

use crate::hang_report;
use crate::lsp::handlers::diagnostics::remark;
use crate::lsp::state::{HangSearch, OpenDocument, Positions, Server, Version, failure};

/// More lines than this were not reduced, and say nothing.
const MOST_MARKS: usize = 500;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HangOutcome {
    verdict: &'static str,
    pub summary: String,
    report: String,
    pub report_uri: Url,
    reproducer_uri: Option<Url>,
}

pub fn run(
    server: &Server,
    search: &HangSearch,
    document: &OpenDocument,
    searched: &Version,
    progress: impl Fn(String) + Sync,
) -> Result<HangOutcome> {
    let cannot_write = |error| failure(format!("Cyclens cannot write a temporary file: {error}"));
    let cannot_search = |reason: String| failure(format!("Cyclens cannot look for a hang: {reason}"));
    let (saved, output) = (search.uri.to_file_path().ok(), server.shown.new_folder().map_err(cannot_write)?);
    let input = input_file(server, saved.as_deref(), searched).map_err(cannot_write)?;
    let folder = saved.as_deref().unwrap_or(&input).parent().unwrap_or(&output);
    let command =
        command_line::expand(&search.command, &input, folder, &output.join("temporary")).map_err(cannot_search)?;

    let timeout = server.configuration().settings.hang_timeout;
    let request = Request { timeout, ..Request::new(command) };
    let refusal = |error| match error {
        cyclens_debug::Error::Cancelled => Error::request_cancelled(),
        error => cannot_search(error.to_string()),
    };
    let results = OutputFolder::create(&request.directory, &output, &hang::FILES).map_err(refusal)?;
    let tell = |step: Progress| {
        if let Progress::Stage(stage) = step {
            progress(hang_report::stage(stage));
        }
    };
    let report = hang::investigate(&request, &results, &search.cancel, &tell).map_err(refusal)?;

    let positions = Positions { rope: searched.revision.rope.clone(), encoding: server.support().encoding };
    let is_of_this_text = same_file::is_same_file(&report.input, &input).unwrap_or(false);
    document.set_hang_marks(searched, if is_of_this_text { marks(&report, &positions) } else { Vec::new() });

    let markdown = hang_report::markdown(&report, &|_| None);
    let path = results.save("report", "md", &markdown).map_err(refusal)?;
    Ok(HangOutcome {
        verdict: report.verdict().name(),
        summary: hang_report::summary(&report),
        report: markdown,
        report_uri: Url::from_file_path(&path).map_err(|()| failure(format!("{} has no URI", path.display())))?,
        reproducer_uri: report.reproducer.and_then(|reproducer| Url::from_file_path(reproducer.path).ok()),
    })
}

/// The saved file if it holds the editor's text, and else a copy of that, so that lines count alike in both.
fn input_file(server: &Server, saved: Option<&Path>, searched: &Version) -> io::Result<PathBuf> {
    let text = String::from(&searched.revision.rope);
    if let Some(saved) = saved.filter(|path| path.is_file() && fs::read(path).is_ok_and(|it| it == text.as_bytes())) {
        return Ok(saved.to_owned());
    }
    let extension = match Language::from_text(&text) {
        Language::Llvm => "ll",
        Language::Mlir => "mlir",
        Language::Mir => "mir",
    };
    let name =
        saved.and_then(Path::file_name).map_or(format!("untitled.{extension}"), |name| name.to_string_lossy().into());
    server.shown.write(&name, text.trim_start_matches('\u{feff}'))
}

fn marks(report: &Report, positions: &Positions) -> Vec<Diagnostic> {
    let mark = |&number: &u32| {
        let index = (number as usize).checked_sub(1)?;
        let (line, start) = (String::from(positions.rope.get_line(index)?), positions.rope.line_to_byte(index));
        let end = start + line.trim_end().len();
        let mut message = format!("{}, and needs this line.", hang_report::summary(report));
        for (rewrite, step) in report.rewrites.iter().zip(1..).filter(|(rewrite, _)| rewrite.line == Some(number)) {
            let pattern = rewrite.pattern.as_deref().map(|name| format!(", {name},")).unwrap_or_default();
            message += &format!(" Step {step} of its loop{pattern} rewrites {}.", rewrite.op);
        }
        let mark = remark(positions.range(end - line.trim().len()..end), DiagnosticSeverity::WARNING, message);
        Some(Diagnostic { code: Some(NumberOrString::String("hang".into())), ..mark })
    };
    if report.lines.len() > MOST_MARKS { Vec::new() } else { report.lines.iter().filter_map(mark).collect() }
}
