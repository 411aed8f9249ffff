//! A file's findings with their lines and columns, so that its text can be let go. They serialize as `--format json`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use cyclens_db::Severity;
use cyclens_rules::Diagnostic;
use serde::{Serialize, Serializer};

use crate::cli::lines::{ColumnUnit, LineColumn, Places};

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
}

/// A message about a stretch of text.
#[derive(Serialize)]
pub struct Mark {
    #[serde(serialize_with = "as_str")]
    pub message: Arc<str>,
    pub start: LineColumn,
    /// Just past the last character.
    pub end: LineColumn,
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
        text: &str,
        unit: ColumnUnit,
        found: Vec<Diagnostic>,
        left_out: usize,
        lossy: bool,
    ) -> FileReport {
        let path: Arc<str> = path.to_string_lossy().into();
        let ranges = found.iter().flat_map(|found| found.related.iter().map(|it| &it.range).chain([&found.range]));
        let places = Places::counting(unit, text, ranges.flat_map(|range| [range.start, range.end]));
        let mark = |message, bytes: Range<usize>| Mark {
            message,
            start: places.get(bytes.start),
            end: places.get(bytes.end),
            bytes,
        };
        let finding = |found: Diagnostic| Finding {
            path: path.clone(),
            code: found.rule.code,
            severity: found.severity,
            mark: mark(found.message, found.range),
            related: found.related.into_iter().map(|related| mark(related.message.into(), related.range)).collect(),
        };
        FileReport {
            findings: found.into_iter().map(finding).collect(),
            path,
            left_out,
            lossy,
            snippets: String::new(),
            trouble: None,
        }
    }
}
