//! A file's findings with their lines and columns, so that its text can be let go. They serialize as `--format json`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use cyclens_db::Severity;
use cyclens_db::debug_info::SourceLocation;
use cyclens_ide::source::SourceFinder;
use cyclens_rules::Diagnostic;
use serde::{Serialize, Serializer};

use crate::cli::lines::{ColumnUnit, LineColumn, Places};
use crate::cli::source::Source;
use crate::source_files;

pub struct FileReport {
    pub path: Arc<str>,
    pub findings: Vec<Finding>,
    /// How many findings are past the limit for text.
    pub left_out: usize,
    pub lossy: bool,
    /// The findings as text for people, if that was asked for.
    pub snippets: String,
    /// Why the verifier gave no verdict.
    pub trouble: Option<anyhow::Error>,
}

#[derive(Serialize)]
pub struct Finding {
    #[serde(serialize_with = "as_str")]
    pub path: Arc<str>,
    pub code: &'static str,
    #[serde(serialize_with = "as_name")]
    pub severity: Severity,
    #[serde(flatten)]
    pub mark: Mark,
    pub related: Vec<Mark>,
    /// It says that the IR is not valid, whatever severity the user gives it.
    #[serde(skip)]
    pub is_invalidity: bool,
}

/// A message about a stretch of text.
#[derive(Serialize)]
pub struct Mark {
    #[serde(serialize_with = "as_str")]
    pub message: Arc<str>,
    /// An included file, if it is not in the finding's own.
    #[serde(rename = "path", skip_serializing_if = "Option::is_none")]
    pub other_file: Option<String>,
    pub start: LineColumn,
    /// Just past the last character.
    pub end: LineColumn,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "source_files::serialize")]
    pub source: Option<SourceLocation>,
    #[serde(skip)]
    pub bytes: Range<usize>,
}

fn as_str<S: Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(text)
}

fn as_name<S: Serializer>(severity: &Severity, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(severity.name())
}

impl FileReport {
    pub fn new(
        path: &Path,
        Source { text, snapshot, lossy }: &Source,
        unit: ColumnUnit,
        found: Vec<Diagnostic>,
        left_out: usize,
    ) -> FileReport {
        let path: Arc<str> = path.to_string_lossy().into();
        let ranges = found.iter().flat_map(|found| found.related.iter().map(|it| &it.range).chain([&found.range]));
        let places = Places::counting(unit, text, ranges.flat_map(|range| [range.start, range.end]));
        let mark = |message, bytes: Range<usize>, source| Mark {
            message,
            other_file: None,
            source,
            start: places.get(bytes.start),
            end: places.get(bytes.end),
            bytes,
        };
        let mut finder = SourceFinder::new(snapshot);
        let finding = |found: Diagnostic| {
            let sources = finder.of(&found);
            let related = found.related.into_iter().zip(sources.related);
            Finding {
                is_invalidity: found.rule.severity == Severity::Error,
                path: path.clone(),
                code: found.rule.code,
                severity: found.severity,
                mark: mark(found.message, found.range, sources.own),
                related: related.map(|(related, source)| mark(related.message.into(), related.range, source)).collect(),
            }
        };
        FileReport {
            findings: found.into_iter().map(finding).collect(),
            path,
            left_out,
            lossy: *lossy,
            snippets: String::new(),
            trouble: None,
        }
    }
}
