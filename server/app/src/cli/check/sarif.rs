//! `--format sarif`: SARIF 2.1.0.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use cyclens_db::debug_info::SourceFrame;
use cyclens_db::{Rule, Severity};
use cyclens_ir::wording;
use cyclens_rules::RULES;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use super::report::{Finding, Mark};
use crate::cli::explain;
use crate::source_files;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
/// GitHub's limit on a description, in characters.
const LONGEST_DESCRIPTION: usize = 1024;

/// The sentence that tells of findings past the limit, if there are any.
pub fn left_out(total: usize) -> Option<String> {
    let count = wording::count(total.checked_sub(MOST_RESULTS).filter(|&count| count > 0)?, "finding");
    Some(format!("{count} left out: SARIF holds the {MOST_RESULTS} most severe, and `--format json` all of them"))
}

/// Results are written one by one and with no JSON tree, since there are many.
pub fn write<'a>(
    out: &mut impl Write,
    findings: impl Iterator<Item = &'a Finding>,
    troubles: &[anyhow::Error],
) -> io::Result<()> {
    let mut kept: Vec<(usize, &Finding)> = findings.enumerate().collect();
    let omission = left_out(kept.len()).map(|text| json!({"level": "warning", "message": message(&text)}));
    kept.sort_by_key(|(_, finding)| finding.severity);
    kept.truncate(MOST_RESULTS);
    kept.sort_by_key(|&(order, _)| order);

    let rules: Vec<Value> = all_rules().map(rule).collect();
    let tool = json!({"driver": {"name": "cyclens", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let notification = |trouble| json!({"level": "error", "message": message(&format!("{trouble:#}"))});
    let notifications: Vec<Value> = troubles.iter().map(notification).chain(omission).collect();
    let invocation = json!({"executionSuccessful": troubles.is_empty(), "toolExecutionNotifications": notifications});
    write!(out, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{tool},"invocations":[{invocation}],"#)?;
    write!(out, r#""columnKind":"unicodeCodePoints","newlineSequences":["\r\n","\n","\r"],"results":["#)?;
    for (index, (_, finding)) in kept.into_iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        serde_json::to_writer(&mut *out, &SarifResult::new(finding, &uri(&finding.path)))?;
    }
    writeln!(out, "]}}]}}")
}

fn all_rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied().chain([&cyclens_debug::verifier::RULE])
}

fn rule(rule: &Rule) -> Value {
    let page = explain::page(rule);
    json!({
        "id": rule.code,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": description(&page)},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

/// The paragraphs that open a rule's page, as far as they are prose and fit.
fn description(page: &str) -> String {
    let mut text = String::new();
    for paragraph in
        page.split("\n\n").take_while(|paragraph| !paragraph.starts_with(['|', '-']) && !paragraph.contains("```"))
    {
        if text.len() + paragraph.len() > LONGEST_DESCRIPTION {
            break;
        }
        text.extend([&paragraph.replace('\n', " ").replace("**", ""), " "]);
    }
    text.trim_end().to_owned()
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult<'a> {
    rule_id: &'a str,
    rule_index: Option<usize>,
    level: &'a str,
    message: Message,
    locations: [Location<'a>; 1],
    related_locations: Vec<RelatedLocation<'a>>,
}

#[derive(Serialize)]
struct RelatedLocation<'a> {
    id: usize,
    message: Message,
    #[serde(flatten)]
    location: Location<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    physical_location: PhysicalLocation<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation<'a> {
    artifact_location: Artifact<'a>,
    region: Region,
}

#[derive(Serialize)]
struct Artifact<'a> {
    uri: Cow<'a, str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_column: Option<usize>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

impl<'a> Location<'a> {
    fn new(uri: Cow<'a, str>, region: Region) -> Location<'a> {
        Location { physical_location: PhysicalLocation { artifact_location: Artifact { uri }, region } }
    }

    fn in_source(frame: &SourceFrame, ir_file: &str) -> Location<'a> {
        let path = source_files::in_repository(frame, Path::new(ir_file))
            .unwrap_or_else(|| source_files::as_compiled(frame).to_string_lossy().into_owned());
        let start_column = frame.column.map(|column| column as usize);
        let region = Region { start_line: frame.line as usize, start_column, end_line: None, end_column: None };
        Location::new(uri(&path).into(), region)
    }
}

impl<'a> SarifResult<'a> {
    fn new(finding: &Finding, uri: &'a str) -> SarifResult<'a> {
        let location = |Mark { start, end, other_file, .. }: &Mark| {
            let region = Region {
                start_line: start.line,
                start_column: Some(start.column),
                end_line: Some(end.line),
                end_column: Some(end.column),
            };
            Location::new(other_file.as_deref().map_or(uri.into(), |path| self::uri(path).into()), region)
        };
        let in_ir = finding.related.iter().map(|mark| (location(mark), &*mark.message));
        let frames = finding.mark.source.iter().flat_map(|source| source.frames().iter().enumerate());
        let frames = frames.map(|(index, frame)| (frame, if index == 0 { "in the source" } else { "inlined here" }));
        let parts = finding.related.iter().filter_map(|mark| Some((mark.source.as_ref()?.place(), &*mark.message)));
        let in_source = frames.chain(parts).map(|(frame, text)| (Location::in_source(frame, &finding.path), text));
        let related = |(id, (location, text))| RelatedLocation { id, location, message: message(text) };
        SarifResult {
            rule_id: finding.code,
            rule_index: all_rules().position(|rule| rule.code == finding.code),
            level: level(finding.severity),
            message: message(&finding.mark.message),
            locations: [location(&finding.mark)],
            related_locations: in_ir.chain(in_source).enumerate().map(related).collect(),
        }
    }
}

/// Even in SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Message {
    Message { text: text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") }
}

fn uri(path: &str) -> String {
    match Url::from_file_path(Path::new(path)) {
        Ok(absolute) => absolute.into(),
        Err(()) => {
            let relative = path.replace(std::path::MAIN_SEPARATOR, "/");
            utf8_percent_encode(relative.trim_start_matches("./"), ESCAPED_IN_PATH).to_string()
        }
    }
}
