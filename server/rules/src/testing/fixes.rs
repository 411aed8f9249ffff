//! Each fix on whole texts, written as a diff: a line that starts with `-` is there before, and one with `+` after.

use cyclens_db::{Severity, Snapshot};

use super::{apply, diagnostics, snapshot};
use crate::fix::Fix;
use crate::quick_fixes::quick_fixes;

/// The fixes of every finding, in the order of the text.
pub fn all_fixes(snapshot: &Snapshot) -> impl Iterator<Item = Fix<'_>> {
    diagnostics(snapshot).into_iter().flat_map(|it| quick_fixes(snapshot, it.range.start..it.range.start))
}

/// Applies the first fix with a title, and does so again with CRLF line breaks.
#[track_caller]
pub fn check(title: &str, diff: &str) {
    for line_break in ["\n", "\r\n"] {
        let side = |own: char, other: char| -> String {
            let lines = diff.lines().skip(1).filter(|line| !line.starts_with(other));
            lines.flat_map(|line| [line.strip_prefix([own, ' ']).unwrap_or(line), line_break]).collect()
        };
        let (before, after) = (side('-', '+'), side('+', '-'));
        let read = snapshot(&before);
        let fix = all_fixes(&read).find(|fix| fix.title == title).unwrap_or_else(|| panic!("{:?}", titles(&before)));
        let result = apply(&before, &fix.edits().unwrap());
        assert!(result == after, "got:\n{result}");
        assert!(diagnostics(&snapshot(&after)).iter().all(|it| it.severity != Severity::Error), "errors in:\n{after}");
    }
}

/// Those that do more than silence.
pub fn titles(text: &str) -> Vec<String> {
    all_fixes(&snapshot(text)).map(|fix| fix.title).filter(|title| !title.starts_with("Silence")).collect()
}

/// A text has a finding of a rule, which can only be silenced.
#[track_caller]
pub fn not_offered(code: &str, text: &str) {
    let read = snapshot(text);
    let is_own = |fix: &Fix| fix.diagnostic.as_ref().is_some_and(|it| it.rule.code == code);
    let titles: Vec<String> = all_fixes(&read).filter(is_own).map(|fix| fix.title).collect();
    assert!(!titles.is_empty() && titles.iter().all(|title| title.starts_with("Silence")), "{titles:?}");
}
