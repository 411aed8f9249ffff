//! The history of a log that is open as a document, with where each part of it stands in the text.

use std::ops::Range;
use std::sync::Arc;

use cyclens_db::Snapshot;
use cyclens_db::query::SnapshotQuery;
use cyclens_rules::{Related, Report, Shown};
use cyclens_syntax::is_message;
use foldhash::HashMap;

use crate::blame::Cause;
use crate::change::Change;
use crate::function::FunctionId;
use crate::history::History;
use crate::step::FunctionPrint;

/// Made from the summaries and findings of items, so no text is parsed again.
#[derive(Default)]
pub struct Log {
    pub(crate) history: History,
    /// In the order of the text.
    pub(crate) prints: Vec<Print>,
    /// For each module, the function that its pass ran on.
    pub(crate) subjects: Vec<Option<FunctionId>>,
    /// In the order of their banners.
    pub(crate) cycle_changes: Vec<CycleChange>,
    /// By offset and rule code.
    new_findings: HashMap<(usize, &'static str), Arc<Cause>>,
}

pub(crate) struct Print {
    pub of: FunctionPrint,
    pub module: usize,
    /// The index of the same function's print before this one.
    pub previous: Option<usize>,
}

pub(crate) struct CycleChange {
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
        let mut latest: Vec<Option<usize>> = Vec::new();
        log.history.add_all(
            snapshot,
            true,
            |module| module.index,
            |step| {
                let module = step.dump.position;
                log.subjects[module] = step.subject;
                log.new_findings
                    .extend(step.new_findings.into_iter().map(|(at, rule, cause)| ((at, rule.code), cause)));
                for of in step.prints {
                    latest.resize(latest.len().max(of.function + 1), None);
                    let previous = latest[of.function].replace(log.prints.len());
                    log.prints.push(Print { of, module, previous });
                }
            },
        );
        log.cycle_changes = (0..log.prints.len()).filter_map(|print| log.cycle_change(print)).collect();
        log.cycle_changes.sort_by_key(|change| (change.banner, !change.gains_irreducible));
        log
    }

    fn cycle_change(&self, print: usize) -> Option<CycleChange> {
        let of = &self.prints[print].of;
        let function = &self.history.functions[of.function];
        let change @ Change { cause, before, after, .. } = &function.changes[of.change?];
        let summary = change.cycle_summary()?;
        Some(CycleChange {
            banner: cause.dump().position,
            print,
            function: of.function,
            title: format!("{}: {} {summary}", cause.label(), function.label),
            gains_irreducible: (*before)?.irreducible < after.irreducible,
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
        Some(Related { range: banner_range(item.snapshot, cause.dump().position), message: cause.origin() })
    }
}

pub(crate) fn banner_range(snapshot: &Snapshot, module: usize) -> Range<usize> {
    let item = snapshot.module(module).first_item();
    item.range(item.boundary.map(|boundary| boundary.span).unwrap_or_default())
}
