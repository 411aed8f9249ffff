//! Reads what LLVM's and MLIR's tools print about a text on their stdin.

use std::path::Path;
use std::process::ExitStatus;

use cyclens_ir::wording;
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Position, Range, Url,
};

use crate::lsp::state::{Encoding, Positions};

const MOST_MESSAGES: usize = 200;
/// Each costs a search of the text.
const MOST_QUOTED: usize = 20;

pub fn read(program: &str, status: ExitStatus, stderr: &str, positions: &Positions, uri: &Url) -> Vec<Diagnostic> {
    let source = Path::new(program).file_name().map(|name| name.to_string_lossy().into_owned());
    let diagnostic = |range, severity, message| Diagnostic {
        range,
        severity: Some(severity),
        source: source.clone(),
        message,
        ..Diagnostic::default()
    };
    let mut found: Vec<Diagnostic> = Vec::new();
    for (place, severity, message) in stderr.lines().filter_map(located).take(MOST_MESSAGES) {
        let range = word_at(place, positions);
        match (severity, found.last_mut()) {
            (Some(severity), _) => found.push(diagnostic(range, severity, message.into())),
            (None, Some(noted)) => {
                let note = DiagnosticRelatedInformation {
                    location: Location::new(uri.clone(), range),
                    message: message.into(),
                };
                noted.related_information.get_or_insert_default().push(note);
            }
            (None, None) => {}
        }
    }
    if status.success() || found.iter().any(|found| found.severity == Some(DiagnosticSeverity::ERROR)) {
        return found;
    }
    // LLVM's verifier names no line: under each complaint it quotes values, and instructions with an indent.
    let is_complaint = |line: &str| line.starts_with(|c: char| c.is_ascii_alphabetic()) && !line.contains(['%', '@']);
    let (text, lines) = (String::from(&positions.rope), stderr.lines().collect::<Vec<_>>());
    let before = found.len();
    for complaint in lines.chunk_by(|_, next| !is_complaint(next)).take(MOST_QUOTED) {
        let mut instructions = complaint[1..].iter().rev().filter_map(|line| line.strip_prefix("  "));
        if let Some(bytes) = instructions.find_map(|instruction| only_line(&text, instruction)) {
            found.push(diagnostic(positions.range(bytes), DiagnosticSeverity::ERROR, excerpt(complaint)));
        }
    }
    // With no place to show, the fault may as well be the command's as the text's.
    if found.len() == before {
        let message = format!("The verifier failed ({status}).\n{}", excerpt(&lines));
        found.push(diagnostic(Range::default(), DiagnosticSeverity::WARNING, message.trim_end().into()));
    }
    found
}

/// `<stdin>:LINE:COLUMN: KIND: MESSAGE`, with the column in bytes. A note has no severity.
fn located(line: &str) -> Option<(Position, Option<DiagnosticSeverity>, &str)> {
    let mut fields = line.split_once("<stdin>:")?.1.splitn(4, ':');
    let mut number = || Some(fields.next()?.parse::<u32>().ok()?.saturating_sub(1));
    let place = Position::new(number()?, number()?);
    let severity = match fields.next()?.trim() {
        "error" => Some(DiagnosticSeverity::ERROR),
        "warning" => Some(DiagnosticSeverity::WARNING),
        "remark" => Some(DiagnosticSeverity::INFORMATION),
        "note" => None,
        _ => return None,
    };
    Some((place, severity, fields.next()?.trim()))
}

fn word_at(place: Position, positions: &Positions) -> Range {
    let start = Positions { encoding: Encoding::Utf8, ..positions.clone() }.offset(place);
    let word =
        positions.rope.byte_slice(start..).chars().take(100).take_while(|&c| !c.is_whitespace() && !",()".contains(c));
    positions.range(start..start + word.map(char::len_utf8).sum::<usize>())
}

/// Where a quoted instruction stands, if it stands in one place only.
fn only_line(text: &str, quote: &str) -> Option<std::ops::Range<usize>> {
    let mut starts = text.match_indices(quote).map(|(start, _)| start);
    let start = starts.next().filter(|_| starts.next().is_none())?;
    Some(start..start + quote.len())
}

fn excerpt(lines: &[&str]) -> String {
    lines.iter().take(6).map(|line| wording::shortened(line)).collect::<Vec<_>>().join("\n")
}
