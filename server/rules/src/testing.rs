//! What the unit tests share.

use std::fmt::Write;
use std::sync::Arc;

use crate::edit::TextEdit;
use crate::{Control, Language, Rule, Settings, Snapshot};

/// Reads a text in the language that it looks like.
pub fn snapshot(text: &str) -> Snapshot {
    snapshot_with(text, Settings::default())
}

pub fn snapshot_with(text: &str, settings: Settings) -> Snapshot {
    Snapshot::read(text.to_owned(), Language::from_text(text), Arc::new(settings), &Control::default()).unwrap()
}

/// Reads a text in which `‸` marks the cursor.
pub fn snapshot_and_cursor(marked: &str) -> (Snapshot, usize) {
    (snapshot(&marked.replace('‸', "")), marked.find('‸').expect("a cursor"))
}

/// One rule's diagnostics, each as `line «marked text» message` with its related locations below.
pub fn check(rule: &Rule, text: &str) -> String {
    let place = |range: &std::ops::Range<usize>| {
        let marked = &text[range.clone()];
        let first_line = marked.lines().next().unwrap_or("");
        format!(
            "{} «{first_line}{}»",
            text[..range.start].matches('\n').count() + 1,
            if first_line == marked { "" } else { "…" }
        )
    };
    let mut shown = String::new();
    for diagnostic in snapshot(text).diagnostics().iter().filter(|diagnostic| diagnostic.rule == rule) {
        writeln!(shown, "{} {}", place(&diagnostic.range), diagnostic.message).unwrap();
        for related in &diagnostic.related {
            writeln!(shown, "    {} {}", place(&related.range), related.message).unwrap();
        }
    }
    shown
}

/// The example on a rule's page, after a comment that tells its language.
pub fn example(rule: &Rule) -> String {
    let (language, text) = rule.documentation.split("```").nth(1).and_then(|block| block.split_once('\n')).unwrap();
    format!("{}\n{text}", if language == "mlir" { "//" } else { ";" })
}

/// The code and line of every diagnostic.
pub fn codes(text: &str) -> Vec<(&'static str, usize)> {
    let line = |offset: usize| text[..offset].matches('\n').count() + 1;
    snapshot(text).diagnostics().iter().map(|diagnostic| (diagnostic.rule.code, line(diagnostic.range.start))).collect()
}

/// Every way in which each language can name something.
pub const LLVM_NAMES: &str = include_str!("../../../tests/inputs/names.ll");
pub const MLIR_NAMES: &str = include_str!("../../../tests/inputs/names.mlir");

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
