//! The history of a log that is open as a document, with where each part of it stands in the text.

use std::ops::Range;
use std::sync::Arc;

use cyclens_db::Snapshot;
use cyclens_db::query::SnapshotQuery;
use cyclens_rules::{Diagnostic, Related, Report, Shown};
use cyclens_syntax::{Text, is_message};
use foldhash::HashMap;

use crate::cause::Cause;
use crate::change::Change;
use crate::diff_form::Restored;
use crate::dump::FunctionId;
use crate::history::History;
use crate::step::{FunctionPrint, Step};

/// Made from the summaries and findings of items, so no text but that of differences is parsed again.
#[derive(Default)]
pub struct Log {
    pub(crate) history: History,
    /// In the order of the text.
    pub(super) prints: Vec<Print>,
    /// For each module, the function that its pass ran on.
    pub(super) subjects: Vec<Option<FunctionId>>,
    /// In the order of their banners.
    pub(super) cycle_changes: Vec<CycleChange>,
    /// By offset and rule code.
    new_findings: HashMap<(usize, &'static str), Arc<Cause>>,
    /// Those in dumps of `-print-changed=diff`, which the document's own rules pass over.
    findings_in_differences: Vec<Diagnostic>,
}

pub(super) struct Print {
    pub of: FunctionPrint,
    pub module: usize,
    /// The index of the same function's print before this one.
    pub previous: Option<usize>,
    /// Its text, if the document has it only as one side of a difference.
    pub restored: Option<Text>,
}

pub(super) struct CycleChange {
    /// The module whose banner names the pass.
    pub banner: usize,
    /// The index of the print that first shows the change.
    pub print: usize,
    pub function: FunctionId,
    pub title: String,
    pub gains_irreducible: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct WholeLog;

impl SnapshotQuery for WholeLog {
    type Output = Log;

    fn compute(&self, snapshot: &Snapshot) -> Log {
        if snapshot.is_log() { Log::new(snapshot) } else { Log::default() }
    }
}

impl Log {
    pub fn of(snapshot: &Snapshot) -> Arc<Log> {
        snapshot.query(WholeLog)
    }

    fn new(snapshot: &Snapshot) -> Log {
        let mut log = Log { subjects: vec![None; snapshot.modules().len()], ..Log::default() };
        let (mut history, mut latest) = (History::default(), HashMap::default());
        history.add_all(snapshot, true, |module| module.index, |_, step| log.add(snapshot, step, &mut latest));
        log.history = history;
        log.cycle_changes = (0..log.prints.len()).filter_map(|print| log.cycle_change(print)).collect();
        log.cycle_changes.sort_by_key(|change| (change.banner, !change.gains_irreducible));
        log
    }

    /// `latest` has the index of each function's latest print.
    fn add(&mut self, snapshot: &Snapshot, step: Step, latest: &mut HashMap<FunctionId, usize>) {
        let module = step.dump.position;
        self.subjects[module] = step.subject;
        let in_document = |restored: &Restored, range: Range<usize>| {
            let start = snapshot.module(module).first_item().start;
            start + restored.in_dump(range.start)..start + restored.in_dump(range.end)
        };
        let new_findings = step.new_findings.into_iter().map(|(at, rule, cause)| ((at, rule.code), cause));
        if let Some(restored) = &step.restored {
            let new_findings: HashMap<_, _> = new_findings.collect();
            for mut found in Report::new(&restored.snapshot).diagnostics() {
                let Some(cause) = new_findings.get(&(found.range.start, found.rule.code)) else { continue };
                found.range = in_document(restored, found.range);
                found.related.iter_mut().for_each(|it| it.range = in_document(restored, it.range.clone()));
                found.related.push(origin(snapshot, cause));
                self.findings_in_differences.push(found);
            }
        } else {
            self.new_findings.extend(new_findings);
        }
        for mut of in step.prints {
            let text = step.restored.as_ref().map(|restored| restored.text.slice(of.text.clone()));
            if let Some(restored) = &step.restored {
                (of.text, of.name) = (in_document(restored, of.text), in_document(restored, of.name));
            }
            let previous = latest.insert(of.function, self.prints.len());
            self.prints.push(Print { of, module, previous, restored: text });
        }
    }

    pub(super) fn prints_in(&self, module: usize) -> &[Print] {
        let start = self.prints.partition_point(|print| print.module < module);
        &self.prints[start..self.prints.partition_point(|print| print.module <= module)]
    }

    pub fn has_prints(&self) -> bool {
        !self.prints.is_empty()
    }

    /// Whether some functions are printed only as differences, which a reader of the document's items passes over.
    pub fn has_differences(&self) -> bool {
        self.prints.iter().any(|print| print.restored.is_some())
    }

    pub fn findings_in_differences(&self) -> &[Diagnostic] {
        &self.findings_in_differences
    }

    fn cycle_change(&self, print: usize) -> Option<CycleChange> {
        let of = &self.prints[print].of;
        let function = &self.history.functions[of.function];
        let change @ Change { cause, .. } = &function.changes[of.change?];
        let summary = change.cycle_summary()?;
        Some(CycleChange {
            banner: cause.dump().position,
            print,
            function: of.function,
            title: format!("{}: {} {summary}", cause.label(), function.label),
            gains_irreducible: change.gains_irreducible(),
        })
    }

    /// The findings of a log, each where it first appears.
    pub fn report<'a>(&self, snapshot: &'a Snapshot) -> Report<'a> {
        let mut report = Report::new(snapshot);
        report.retain(|shown| self.is_first(shown));
        report
    }

    fn is_first(&self, &Shown { item, rule, span, .. }: &Shown) -> bool {
        let first = item.snapshot.module_of(item).first_item();
        // What comes before the first banner is IR of its own, unless it is the compiler's messages.
        let is_plain_ir = || first.boundary.is_none() && !is_message(first.text.trim_start());
        self.new_findings.contains_key(&(item.range(span).start, rule.code)) || is_plain_ir()
    }

    /// The banner of the pass that brought in a finding.
    pub fn origin(&self, &Shown { item, rule, span, .. }: &Shown) -> Option<Related> {
        let cause = self.new_findings.get(&(item.range(span).start, rule.code))?;
        Some(origin(item.snapshot, cause))
    }
}

fn origin(snapshot: &Snapshot, cause: &Cause) -> Related {
    Related { range: banner_range(snapshot, cause.dump().position), message: cause.origin() }
}

pub(super) fn banner_range(snapshot: &Snapshot, module: usize) -> Range<usize> {
    let item = snapshot.module(module).first_item();
    item.range(item.boundary.map(|boundary| boundary.span).unwrap_or_default())
}
