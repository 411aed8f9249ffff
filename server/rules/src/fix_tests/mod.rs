//! Each fix on whole texts, written as a diff: a line that starts with `-` is there before, and one with `+` after.

mod deleting;
mod guard;
mod loops;
mod names;

use super::{Fix, quick_fixes};
use crate::testing::{apply, example, snapshot};
use crate::{Severity, Snapshot};

/// The fixes of every finding, in the order of the text.
fn all_fixes(snapshot: &Snapshot) -> impl Iterator<Item = Fix<'_>> {
    snapshot.diagnostics().into_iter().flat_map(|it| quick_fixes(snapshot, it.range.start..it.range.start))
}

/// Applies the first fix with a title, and does so again with CRLF line breaks.
#[track_caller]
fn check(title: &str, diff: &str) {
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
        assert!(snapshot(&after).diagnostics().iter().all(|it| it.severity != Severity::Error), "errors in:\n{after}");
    }
}

/// Those that do more than silence.
fn titles(text: &str) -> Vec<String> {
    all_fixes(&snapshot(text)).map(|fix| fix.title).filter(|title| !title.starts_with("Silence")).collect()
}

/// A text has a finding of a rule, which can only be silenced.
#[track_caller]
fn not_offered(code: &str, text: &str) {
    let read = snapshot(text);
    let is_own = |fix: &Fix| fix.diagnostic.as_ref().is_some_and(|it| it.rule.code == code);
    let titles: Vec<String> = all_fixes(&read).filter(is_own).map(|fix| fix.title).collect();
    assert!(!titles.is_empty() && titles.iter().all(|title| title.starts_with("Silence")), "{titles:?}");
}

#[test]
fn every_fix_for_a_rules_example_takes_the_finding_away() {
    for &rule in crate::rules::RULES {
        let text = example(rule);
        let count = |text: &str| snapshot(text).diagnostics().iter().filter(|it| it.rule == rule).count();
        let read = snapshot(&text);
        let fixes: Vec<Fix> = all_fixes(&read).filter(|fix| fix.diagnostic.as_ref().unwrap().rule == rule).collect();
        let mends = fixes.iter().any(|fix| fix.is_preferred);
        assert_eq!(mends, rule.documentation.contains("quick fix"), "what {} says of a quick fix", rule.code);
        assert!(!fixes.is_empty(), "{}", rule.code);
        for fix in fixes {
            let (title, fixed) = (fix.title.clone(), apply(&text, &fix.edits().unwrap()));
            assert!(count(&fixed) < count(&text), "{title}:\n{fixed}");
        }
    }
}

#[test]
fn a_pass_log_gets_no_fixes() {
    let log = snapshot(
        "; *** IR Dump After P on f ***\ndefine void @f() {\n  br i1 true, label %a, label %b\na:\n  br label %b\nb:\n  br label %a\n}\n",
    );
    assert!(!log.diagnostics().is_empty() && all_fixes(&log).next().is_none());
}
