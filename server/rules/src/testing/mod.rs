//! What the tests of this crate and of those above it share.

#[cfg(test)]
pub(crate) mod fixes;
#[cfg(test)]
pub(crate) mod fixtures;

use std::sync::Arc;

use cyclens_db::{Checks, Control, ExcerptChecks, Rule, Settings, Snapshot};
use cyclens_edit::TextEdit;
use cyclens_syntax::Language;

use crate::diagnostic::Diagnostic;
use crate::registry::CHECKS;
use crate::report::Report;

/// The checks, with excerpts made of every function however small, so that short texts try them too.
pub static ALL_BY_EXCERPTS: Checks =
    Checks { excerpts: ExcerptChecks { smallest_item: 0, ..CHECKS.excerpts }, ..CHECKS };

/// Reads a text in the language that it looks like.
pub fn snapshot(text: &str) -> Snapshot {
    snapshot_with(text, Settings::default())
}

pub fn snapshot_with(text: &str, settings: Settings) -> Snapshot {
    Snapshot::read(text.to_owned(), Language::from_text(text), Arc::new(settings), &CHECKS, &Control::default())
        .unwrap()
}

/// In the order of the text.
pub fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    Report::new(snapshot).diagnostics()
}

/// Reads a text in which `‸` marks the cursor.
pub fn snapshot_and_cursor(marked: &str) -> (Snapshot, usize) {
    (snapshot(&marked.replace('‸', "")), marked.find('‸').expect("a cursor"))
}

/// The example on a rule's page, after a comment that tells its language.
pub fn example(rule: &Rule) -> String {
    let (language, text) = rule.documentation.split("```").nth(1).and_then(|block| block.split_once('\n')).unwrap();
    format!("{}\n{text}", if language == "mlir" { "//" } else { ";" })
}

/// The code and line of every diagnostic.
pub fn codes(text: &str) -> Vec<(&'static str, usize)> {
    let line = |offset: usize| text[..offset].matches('\n').count() + 1;
    diagnostics(&snapshot(text)).iter().map(|diagnostic| (diagnostic.rule.code, line(diagnostic.range.start))).collect()
}

/// Reads a text, with the cursor where `‸` is in the first place that reads like `marked`.
pub fn snapshot_at(text: &str, marked: &str) -> (Snapshot, usize) {
    let start = text.find(&marked.replace('‸', "")).unwrap_or_else(|| panic!("no {marked}"));
    (snapshot(text), start + marked.find('‸').expect("a cursor"))
}

/// From 1.
pub fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// The text after edits that are sorted and do not overlap.
pub fn apply(text: &str, edits: &[TextEdit]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.extend([&text[copied..edit.range.start], &edit.text]);
        copied = edit.range.end;
    }
    result + &text[copied..]
}
