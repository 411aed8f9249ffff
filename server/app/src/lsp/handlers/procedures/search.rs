//! One search, from the text in the editor to its marks and its report.

use std::path::{Path, PathBuf};
use std::{fs, io};

use cyclens_debug::OutputFolder;
use cyclens_debug::patterns::Source;
use cyclens_process::command_line;
use cyclens_syntax::Language;
use serde::Serialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, Range, Url,
};

use super::procedure::{Procedure, Setting};
use crate::lsp::handlers::diagnostics::remark;
use crate::lsp::state::{OpenDocument, Positions, Search, Server, Version, failure};

/// More lines than this were not reduced, and say nothing.
const MOST_MARKS: usize = 500;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    verdict: &'static str,
    pub summary: String,
    report: String,
    pub report_uri: Url,
    pub reproducer_uri: Option<Url>,
    before_uri: Option<Url>,
    after_uri: Option<Url>,
    /// The lines that define the patterns at fault.
    sources: Vec<DiagnosticRelatedInformation>,
    /// As a shell takes it.
    workaround: Option<String>,
}

pub fn run(
    server: &Server,
    procedure: &Procedure,
    search: &Search,
    document: &OpenDocument,
    searched: &Version,
    progress: impl Fn(String) + Sync,
) -> Result<Outcome> {
    let cannot_write = |error| failure(format!("Cyclens cannot write a temporary file: {error}"));
    let cannot_search = |reason: String| failure(format!("Cyclens cannot {}: {reason}", procedure.task));
    let (saved, output) = (search.uri.to_file_path().ok(), server.shown.new_folder().map_err(cannot_write)?);
    let input = input_file(server, saved.as_deref(), searched).map_err(cannot_write)?;
    let folder = saved.as_deref().unwrap_or(&input).parent().unwrap_or(&output);
    let expand = |line| command_line::expand(line, &input, folder, &output.join("temporary")).map_err(cannot_search);
    let (command, test) = (expand(&search.command)?, search.test.as_deref().map(expand).transpose()?);

    let timeout = server.configuration().settings.hang_timeout;
    let refusal = |error| match error {
        cyclens_debug::Error::Cancelled => Error::request_cancelled(),
        error => cannot_search(error.to_string()),
    };
    let results = OutputFolder::create(Path::new(""), &output, procedure.files).map_err(refusal)?;
    // A preview of Markdown follows only relative links.
    let link = |source: &Source| {
        let relative = Url::from_file_path(output.join("report.md")).ok()?.make_relative(&location(source)?.uri)?;
        Some(format!("{relative}#L{}", source.line))
    };
    let setting =
        Setting { command, test, timeout, folder: &results, cancel: &search.cancel, progress: &progress, link: &link };
    // The marks of an earlier search would pass for this one's, and a cancelled one has not shown which lines it needs.
    document.set_search_marks(searched, Vec::new());
    let found = (procedure.run)(setting).map_err(refusal)?;

    let positions = Positions { rope: searched.revision.rope.clone(), encoding: server.support().encoding };
    let is_marked = found.marks.len() <= MOST_MARKS && same_file::is_same_file(&found.input, &input).unwrap_or(false);
    let marks = found.marks.into_iter().filter(|_| is_marked).filter_map(|it| mark(it, procedure.name, &positions));
    let related = |(source, message)| Some(DiagnosticRelatedInformation { location: location(&source)?, message });
    let sources: Vec<_> = found.source_marks.into_iter().filter_map(related).collect();
    let related_information = Some(sources.clone()).filter(|it| !it.is_empty() && server.support().related_information);
    let marks = marks.map(|mark| Diagnostic { related_information: related_information.clone(), ..mark });
    if !search.cancel.is_cancelled() {
        document.set_search_marks(searched, marks.collect());
    }

    let path = results.save("report", "md", &found.markdown).map_err(refusal)?;
    let side = |index: usize| Url::from_file_path(&found.sides.as_ref()?[index]).ok();
    Ok(Outcome {
        before_uri: side(0),
        after_uri: side(1),
        verdict: found.verdict,
        summary: found.summary,
        report: found.markdown,
        report_uri: Url::from_file_path(&path).map_err(|()| failure(format!("{} has no URI", path.display())))?,
        reproducer_uri: found.reproducer.and_then(|path| Url::from_file_path(path).ok()),
        sources,
        workaround: found.workaround.map(|command| command_line::join(&command)),
    })
}

/// The whole line.
fn location(source: &Source) -> Option<Location> {
    let range = Range::new(Position::new(source.line - 1, 0), Position::new(source.line, 0));
    Some(Location::new(Url::from_file_path(std::path::absolute(&source.path).ok()?).ok()?, range))
}

/// The saved file if it holds the editor's text, and else a copy of that, so that lines count alike in both.
fn input_file(server: &Server, saved: Option<&Path>, searched: &Version) -> io::Result<PathBuf> {
    let text = String::from(&searched.revision.rope);
    if let Some(saved) = saved.filter(|path| path.is_file() && fs::read(path).is_ok_and(|it| it == text.as_bytes())) {
        return Ok(saved.to_owned());
    }
    let extension = Language::from_text(&text).extension();
    let name =
        saved.and_then(Path::file_name).map_or(format!("untitled.{extension}"), |name| name.to_string_lossy().into());
    server.shown.write(&name, text.trim_start_matches('\u{feff}'))
}

fn mark((number, message): (u32, String), code: &str, positions: &Positions) -> Option<Diagnostic> {
    let index = (number as usize).checked_sub(1)?;
    let (line, start) = (String::from(positions.rope.get_line(index)?), positions.rope.line_to_byte(index));
    let end = start + line.trim_end().len();
    let mark = remark(positions.range(end - line.trim().len()..end), DiagnosticSeverity::WARNING, message);
    Some(Diagnostic { code: Some(NumberOrString::String(code.into())), ..mark })
}
