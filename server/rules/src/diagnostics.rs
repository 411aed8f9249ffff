//! The findings that the user sees: placed in the whole text, after settings and comments have had their say.

use std::ops::Range;
use std::sync::Arc;

use cyclens_syntax::Span;

use crate::finding::{Finding, Place};
use crate::item::ItemRef;
use crate::module::Module;
use crate::passes::Log;
use crate::{Rule, Severity, Snapshot};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub range: Range<usize>,
    pub message: Arc<str>,
    pub related: Vec<Related>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub range: Range<usize>,
    pub message: String,
}

/// A finding that will be shown. It borrows, so that those past a limit cost little.
struct Shown<'a> {
    severity: Severity,
    rule: &'static Rule,
    item: ItemRef<'a>,
    span: Span,
    source: Source<'a>,
}

enum Source<'a> {
    Item(&'a Finding),
    Module(Module<'a>, &'a Finding<Place>),
}

impl Snapshot {
    /// All of them, in the order of the text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics_in(0..self.text_len())
    }

    /// Those that touch a range, in the order of the text.
    pub fn diagnostics_in(&self, range: Range<usize>) -> Vec<Diagnostic> {
        let mut shown = self.shown_in(range.clone());
        shown.retain(|it| it.item.range(it.span).start <= range.end && range.start <= it.item.range(it.span).end);
        shown.sort_by_key(Shown::position);
        shown.iter().map(Shown::diagnostic).collect()
    }

    /// At most `limit`, the most severe first and then in the order of the text, and the number left out.
    pub fn most_severe_diagnostics(&self, limit: usize) -> (Vec<Diagnostic>, usize) {
        let mut shown = self.shown();
        shown.sort_by_key(|it| (it.severity, it.position()));
        (shown.iter().take(limit).map(Shown::diagnostic).collect(), shown.len().saturating_sub(limit))
    }

    /// Where the first error that is shown starts.
    pub fn first_error(&self) -> Option<usize> {
        let errors = self.shown().into_iter().filter(|it| it.severity == Severity::Error);
        errors.map(|it| it.item.range(it.span).start).min()
    }

    fn shown(&self) -> Vec<Shown<'_>> {
        self.shown_in(0..self.text_len())
    }

    /// At least those of the items that touch a range.
    fn shown_in(&self, range: Range<usize>) -> Vec<Shown<'_>> {
        let items = self.items.with_findings().map(|placed| self.item_ref(placed));
        let own = items.filter(|item| item.start <= range.end && range.start <= item.end()).flat_map(|item| {
            item.get()
                .findings
                .iter()
                .filter_map(move |finding| self.show(finding, item, finding.at, Source::Item(finding)))
        });
        let linked = self.modules.findings(self).filter_map(|(module, finding)| {
            self.show(finding, module.item_of(finding.at), finding.at.span, Source::Module(module, finding))
        });
        own.chain(linked).collect()
    }

    fn show<'a, At>(
        &'a self,
        finding: &Finding<At>,
        item: ItemRef<'a>,
        span: Span,
        source: Source<'a>,
    ) -> Option<Shown<'a>> {
        let rule = finding.rule;
        // A log holds fragments and stray lines, and leaves out what a snapshot names: its errors would be guesses.
        let is_guess = self.is_log() && rule.severity == Severity::Error;
        let is_fixed =
            finding.fixed_in.zip(self.settings.llvm_version).is_some_and(|(fixed, version)| fixed <= version);
        if is_guess || self.is_log() && !Log::of(self).reports(item, rule, span) {
            return None;
        }
        let is_silenced = self.item(0).silences.leads_with(rule) || item.silences.covers(rule, span.start);
        let severity = self.settings.severity(rule, finding.severity).filter(|_| !is_fixed && !is_silenced)?;
        Some(Shown { severity, rule, item, span, source })
    }
}

impl Shown<'_> {
    fn position(&self) -> (usize, Span, &'static str) {
        (self.item.index, self.span, self.rule.code)
    }

    fn diagnostic(&self) -> Diagnostic {
        let related = |range, message: &String| Related { range, message: message.clone() };
        let (message, mut related): (_, Vec<_>) = match self.source {
            Source::Item(finding) => (
                &finding.message,
                finding.related.iter().map(|(span, text)| related(self.item.range(*span), text)).collect(),
            ),
            Source::Module(module, finding) => {
                let places = finding.related.iter().map(|(at, text)| related(module.item_of(*at).range(at.span), text));
                (&finding.message, places.collect())
            }
        };
        if self.item.snapshot.is_log() {
            related.extend(Log::of(self.item.snapshot).origin(self.item, self.rule, self.span));
        }
        Diagnostic {
            rule: self.rule,
            severity: self.severity,
            range: self.item.range(self.span),
            message: message.clone(),
            related,
        }
    }
}
