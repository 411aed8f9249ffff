//! Findings as the protocol's diagnostics.

use cyclens_db::{Severity, Snapshot};
use cyclens_ide::diagnostics::most_severe;
use cyclens_ide::source::SourceFinder;
use cyclens_ir::wording;
use tower_lsp::lsp_types::*;

use super::source;
use crate::lsp::state::{ClientSupport, Positions, Version, View};

/// More than this slow editors down and help nobody.
pub const MOST_PUBLISHED: usize = 1000;
const MOST_SOURCES: usize = 8;

pub struct Converter<'a> {
    pub uri: &'a Url,
    pub positions: &'a Positions,
    pub client: &'a ClientSupport,
}

impl Converter<'_> {
    pub fn of(view: &View) -> Converter<'_> {
        Converter { uri: &view.uri, positions: view, client: &view.client }
    }

    /// The most severe first, then one that counts those left out.
    pub fn to_publish(&self, snapshot: &Snapshot, newest: &Version) -> Vec<Diagnostic> {
        let (found, mut left_out) = most_severe(snapshot, MOST_PUBLISHED);
        let mut sources = SourceFinder::new(snapshot);
        let mut published: Vec<_> = found.iter().map(|found| self.with_sources(found, &mut sources)).collect();
        let verdict = &newest.verdict;
        for message in verdict.messages.iter().filter(|message| !message.repeats(&found, snapshot)) {
            published.push(Diagnostic { source: Some(verdict.program.clone()), ..self.finding(&message.diagnostic) });
        }
        published.extend(newest.search_marks.iter().cloned());
        if published.len() > found.len() {
            published.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.range.start));
            left_out += published.len().saturating_sub(MOST_PUBLISHED);
            published.truncate(MOST_PUBLISHED);
        }
        if left_out > 0 {
            let more = wording::count(left_out, "more finding");
            let message = format!("{more} not shown. `cyclens check --format json` lists them all.");
            published.push(remark(Range::default(), DiagnosticSeverity::INFORMATION, message));
        }
        published
    }

    /// A warning also points at its lines in the source. Errors are about the IR, and hints are too many to look up.
    fn with_sources(&self, found: &cyclens_rules::Diagnostic, finder: &mut SourceFinder) -> Diagnostic {
        let mut diagnostic = self.finding(found);
        if self.client.related_information && matches!(found.severity, Severity::Warning | Severity::Info) {
            let sources = finder.cheaply(found);
            let parts = sources.related.into_iter().zip(&found.related).map(|(it, part)| (it, &*part.message));
            let places = [(sources.own, "in the source")].into_iter().chain(parts).filter_map(|(it, message)| {
                let location = source::first_on_disk(it?.frames(), self.uri)?;
                Some(DiagnosticRelatedInformation { location, message: message.to_owned() })
            });
            for place in places.take(MOST_SOURCES) {
                diagnostic.related_information.get_or_insert_default().push(place);
            }
        }
        diagnostic
    }

    pub fn finding(&self, found: &cyclens_rules::Diagnostic) -> Diagnostic {
        let related = found.related.iter().map(|related| DiagnosticRelatedInformation {
            location: Location::new(self.uri.clone(), self.positions.range(related.range.clone())),
            message: related.message.clone(),
        });
        Diagnostic {
            code: Some(NumberOrString::String(found.rule.code.into())),
            related_information: (self.client.related_information && !found.related.is_empty())
                .then(|| related.collect()),
            tags: (self.client.faded_diagnostics && found.rule.is_faded).then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..remark(self.positions.range(found.range.clone()), severity(found.severity), found.message.to_string())
        }
    }
}

pub fn severity(severity: Severity) -> DiagnosticSeverity {
    match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Info => DiagnosticSeverity::INFORMATION,
        Severity::Hint => DiagnosticSeverity::HINT,
    }
}

/// A diagnostic that comes from no rule.
pub fn remark(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic { range, severity: Some(severity), source: Some("cyclens".into()), message, ..Diagnostic::default() }
}
