//! The diagnostics of any text. A pass log shows a finding where it first appears, with the pass that brought it in.

use cyclens_db::{Severity, Snapshot};
use cyclens_passes::Log;
use cyclens_rules::{Diagnostic, Report, Shown};

/// In the order of the text.
pub fn all(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all: Vec<Diagnostic> = report(snapshot).in_text_order().iter().map(diagnostic).collect();
    all.extend_from_slice(Log::of(snapshot).findings_in_differences());
    all.sort_by_key(|it| it.range.start);
    all
}

/// At most `limit`, the most severe first and then in the order of the text, and the number left out.
pub fn most_severe(snapshot: &Snapshot, limit: usize) -> (Vec<Diagnostic>, usize) {
    let (shown, log) = (report(snapshot).by_severity(), Log::of(snapshot));
    let mut first: Vec<Diagnostic> = shown.iter().take(limit).map(diagnostic).collect();
    first.extend_from_slice(log.findings_in_differences());
    first.sort_by_key(|it| (it.severity, it.range.start));
    first.truncate(limit);
    (first, (shown.len() + log.findings_in_differences().len()).saturating_sub(limit))
}

/// Where the first error that is shown starts.
pub fn first_error(snapshot: &Snapshot) -> Option<usize> {
    let shown = report(snapshot).by_severity();
    shown.first().filter(|it| it.severity == Severity::Error).map(|it| it.item.range(it.span).start)
}

fn report(snapshot: &Snapshot) -> Report<'_> {
    if snapshot.is_log() { Log::of(snapshot).report(snapshot) } else { Report::new(snapshot) }
}

fn diagnostic(shown: &Shown) -> Diagnostic {
    let (mut diagnostic, snapshot) = (shown.diagnostic(), shown.item.snapshot);
    if snapshot.is_log() {
        diagnostic.related.extend(Log::of(snapshot).origin(shown));
    }
    diagnostic
}
