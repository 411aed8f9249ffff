//! `--format sarif`: SARIF 2.1.0.

use std::io::{self, Write};
use std::path::Path;

use cyclens_analysis::rules::RULES;
use cyclens_analysis::{Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use super::report::{Finding, Mark};
use crate::cli::explain;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Results are written one by one: as a single JSON tree, 100,000 of them would take a gigabyte.
pub fn write<'a>(
    out: &mut impl Write,
    findings: impl Iterator<Item = &'a Finding>,
    troubles: &[anyhow::Error],
) -> io::Result<()> {
    let rules: Vec<Value> = RULES.iter().map(|&it| rule(it)).collect();
    let tool = json!({"driver": {"name": "cyclens", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let notification = |trouble| json!({"level": "error", "message": message(&format!("{trouble:#}"))});
    let notifications: Vec<Value> = troubles.iter().map(notification).collect();
    let invocation = json!({"executionSuccessful": troubles.is_empty(), "toolExecutionNotifications": notifications});
    write!(out, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{tool},"invocations":[{invocation}],"#)?;
    write!(out, r#""columnKind":"unicodeCodePoints","newlineSequences":["\r\n","\n","\r"],"results":["#)?;
    for (index, finding) in findings.enumerate() {
        write!(out, "{}{}", if index == 0 { "" } else { "," }, result(finding))?;
    }
    writeln!(out, "]}}]}}")
}

fn rule(rule: &Rule) -> Value {
    let page = explain::page(rule);
    json!({
        "id": rule.code,
        "shortDescription": {"text": rule.summary},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}

fn result(finding: &Finding) -> Value {
    let uri = uri(&finding.path);
    let place = |Mark { start, end, .. }: &Mark| {
        let region =
            json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column});
        json!({"artifactLocation": {"uri": uri}, "region": region})
    };
    let related = |(id, mark)| json!({"id": id, "physicalLocation": place(mark), "message": message(&mark.message)});
    json!({
        "ruleId": finding.code,
        "ruleIndex": RULES.iter().position(|rule| rule.code == finding.code),
        "level": level(finding.severity),
        "message": message(&finding.mark.message),
        "locations": [{"physicalLocation": place(&finding.mark)}],
        "relatedLocations": finding.related.iter().enumerate().map(related).collect::<Vec<_>>(),
    })
}

/// Even in SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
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
