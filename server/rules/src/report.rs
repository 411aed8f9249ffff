//! Which findings the user sees, after settings and comments have had their say.

use std::ops::Range;

use cyclens_db::{Finding, ItemRef, ItemSpan, Module, Rule, Severity, Snapshot};
use cyclens_syntax::Span;

use crate::diagnostic::{Diagnostic, Related};
use crate::silence::{is_meant_to_fail, is_silenced};

/// The findings that will be shown. They borrow, so that those past a limit cost little.
pub struct Report<'a>(Vec<Shown<'a>>);

pub struct Shown<'a> {
    pub severity: Severity,
    pub rule: &'static Rule,
    pub item: ItemRef<'a>,
    pub span: Span,
    source: Source<'a>,
}

enum Source<'a> {
    Item(&'a Finding),
    Module(Module<'a>, &'a Finding<ItemSpan>),
}

impl<'a> Report<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Report<'a> {
        Report::of_range(snapshot, 0..snapshot.text_len())
    }

    /// Those that touch a range.
    pub fn of_range(snapshot: &'a Snapshot, range: Range<usize>) -> Report<'a> {
        let touches = |other: Range<usize>| other.start <= range.end && range.start <= other.end;
        let items = snapshot.items_with_findings().filter(|item| touches(item.start..item.end()));
        let own = items.flat_map(|item| {
            item.get().findings.iter().filter_map(move |it| Shown::new(it, item, it.at, Source::Item(it)))
        });
        let linked = snapshot.module_findings().filter_map(|(module, finding)| {
            Shown::new(finding, module.item_of(finding.at), finding.at.span, Source::Module(module, finding))
        });
        Report(own.chain(linked).filter(|it| touches(it.item.range(it.span))).collect())
    }

    pub fn retain(&mut self, keeps: impl FnMut(&Shown) -> bool) {
        self.0.retain(keeps);
    }

    pub fn in_text_order(mut self) -> Vec<Shown<'a>> {
        self.0.sort_by_key(Shown::position);
        self.0
    }

    /// The most severe first, and then in the order of the text.
    pub fn by_severity(mut self) -> Vec<Shown<'a>> {
        self.0.sort_by_key(|it| (it.severity, it.position()));
        self.0
    }

    /// In the order of the text.
    pub fn diagnostics(self) -> Vec<Diagnostic> {
        self.in_text_order().iter().map(Shown::diagnostic).collect()
    }
}

impl<'a> Shown<'a> {
    fn new<At>(finding: &Finding<At>, item: ItemRef<'a>, span: Span, source: Source<'a>) -> Option<Shown<'a>> {
        let (rule, settings) = (finding.rule, &item.snapshot.settings);
        let is_guess = item.snapshot.is_log() && finding.is_guess_in_a_log();
        let is_fixed = finding.fixed_in.zip(settings.llvm_version).is_some_and(|(fixed, version)| fixed <= version);
        let severity = match settings.severity(rule, finding.severity)? {
            Severity::Error if rule.severity == Severity::Error && is_meant_to_fail(item) => Severity::Hint,
            severity => severity,
        };
        (!is_guess && !is_fixed && !is_silenced(item, rule, span.start)).then_some(Shown {
            severity,
            rule,
            item,
            span,
            source,
        })
    }

    fn position(&self) -> (usize, Span, &'static str) {
        (self.item.index, self.span, self.rule.code)
    }

    pub fn diagnostic(&self) -> Diagnostic {
        let related = |range, message: &String| Related { range, message: message.clone() };
        let (message, related) = match self.source {
            Source::Item(finding) => (
                &finding.message,
                finding.related.iter().map(|(span, text)| related(self.item.range(*span), text)).collect(),
            ),
            Source::Module(module, finding) => {
                let places = finding.related.iter().map(|(at, text)| related(module.item_of(*at).range(at.span), text));
                (&finding.message, places.collect())
            }
        };
        let Shown { rule, severity, item, span, .. } = *self;
        Diagnostic { rule, severity, range: item.range(span), message: message.clone(), related }
    }
}

#[cfg(test)]
mod tests {
    use cyclens_db::{Settings, Severity};

    use crate::testing::{diagnostics, snapshot_with};

    #[test]
    fn settings_change_severities_and_turn_rules_off() {
        let text = "
define void @f(i1 %c, i32 %n) {
  br label %l
l:
  br label %l
z:
  ret void
}";
        let rules =
            [("endless-cycle".to_owned(), Some(Severity::Error)), ("unreachable-block".to_owned(), None)].into();
        let shown = diagnostics(&snapshot_with(text, Settings { rules, ..Settings::default() }));
        assert_eq!(
            shown.iter().map(|it| (it.rule.code, it.severity)).collect::<Vec<_>>(),
            [("endless-cycle", Severity::Error)]
        );
    }
}
