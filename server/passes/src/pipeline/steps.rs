//! Every pass that changed a function, with the ops and the dialects that it added and removed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use cyclens_db::summary::FlowCounts;
use cyclens_diff::{Counts, diff};
use cyclens_syntax::prints;

use super::{Pipeline, Side};
use crate::cause::Cause;
use crate::change::Change;
use crate::dump::FunctionId;

pub struct PassStep<'a> {
    /// For [`Pipeline::compare`].
    pub version: usize,
    pub kind: StepKind,
    pub cause: &'a Cause,
    pub counts: FlowCounts,
    /// What it did to blocks, cycles and hazards, if anything.
    pub change: Option<&'a Change>,
    /// By their names. In the first dump, all count as added.
    pub ops: BTreeMap<String, Counts>,
    /// In MLIR, those whose first op it brings into the function.
    pub added_dialects: Vec<String>,
    /// And those whose last op it removes.
    pub removed_dialects: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    FirstDump,
    Made,
    Changed,
    Deleted,
}

impl Pipeline {
    /// A function's first dump, then each that differs from the one before in more than its names and numbers.
    pub fn steps(&self, function: FunctionId) -> impl Iterator<Item = io::Result<PassStep<'_>>> {
        let versions = self.recorded.timelines.get(function).map_or(&[][..], |timeline| &timeline.versions);
        let (mut previous, mut dialects) = (None::<Side>, Dialects::default());
        let mut step = move |index: usize| {
            let version = &versions[index];
            let (earlier, side) = (previous.take(), previous.insert(self.read(version)?));
            if earlier.as_ref().is_some_and(|earlier| earlier.is_same(side, true)) {
                return Ok(None);
            }
            let before = earlier.as_ref().and_then(|it| it.module.functions().next());
            let ops = diff(before, side.module.functions().next()).ops;
            let kind = match earlier {
                None if version.cause.is_unknown() => StepKind::FirstDump,
                None => StepKind::Made,
                Some(_) if version.text.is_empty() => StepKind::Deleted,
                Some(_) => StepKind::Changed,
            };
            let has_dialects = version.cause.shown.language.has_dialects() && kind != StepKind::Deleted;
            let header = prints::op_name(&side.text).filter(|_| earlier.is_none());
            let [added_dialects, removed_dialects] =
                if has_dialects { dialects.apply(&ops, header) } else { Default::default() };
            let change = version.change.map(|index| &self.history.functions[function].changes[index]);
            let (cause, counts) = (&*version.cause, version.counts);
            Ok(Some(PassStep { version: index, kind, cause, counts, change, ops, added_dialects, removed_dialects }))
        };
        (0..versions.len()).filter_map(move |index| step(index).transpose())
    }
}

/// How many ops of each dialect a function has.
#[derive(Default)]
struct Dialects(BTreeMap<String, i64>);

impl Dialects {
    /// Gives those that come and those that go. `header` is the op of a function that is new.
    fn apply(&mut self, ops: &BTreeMap<String, Counts>, header: Option<&str>) -> [Vec<String>; 2] {
        let before = self.present();
        let rises = ops.iter().map(|(name, it)| (&**name, it.added as i64 - it.removed as i64));
        for (name, rise) in rises.chain(header.map(|name| (name, 1))) {
            // An op that is written without its dialect has that of the function.
            if let Some((dialect, _)) = name.trim_matches('"').split_once('.') {
                *self.0.entry(dialect.to_owned()).or_default() += rise;
            }
        }
        let after = self.present();
        [after.difference(&before), before.difference(&after)].map(|names| names.cloned().collect())
    }

    fn present(&self) -> BTreeSet<String> {
        self.0.iter().filter(|(_, count)| **count > 0).map(|(name, _)| name.clone()).collect()
    }
}

impl PassStep<'_> {
    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        self.ops.values().for_each(|&counts| total += counts);
        total
    }

    /// What it did to cycles and hazards, or to the function as a whole.
    pub fn summary(&self) -> Option<String> {
        match self.kind {
            StepKind::Deleted => Some("deletes the function".to_owned()),
            _ => self.change?.summary(),
        }
    }

    /// `+3 -1 phi, -4 load`, the most first, then `dialects: +cf -scf`, then the cycles that it is about.
    pub fn phrases(&self) -> Vec<String> {
        const MOST_OPS: usize = 8;
        let mut ops: Vec<(&String, &Counts)> = self.ops.iter().filter(|_| self.kind == StepKind::Changed).collect();
        ops.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.added + counts.removed));
        let op = |(name, counts): &(&String, &Counts)| {
            let signed = [('+', counts.added), ('-', counts.removed)].into_iter().filter(|it| it.1 > 0);
            signed.map(|(sign, count)| format!("{sign}{count} ")).collect::<String>() + name.trim_matches('"')
        };
        let more = ops.len().checked_sub(MOST_OPS).filter(|&more| more > 0).map(|more| format!("{more} more kinds"));
        let ops: Vec<String> = ops.iter().take(MOST_OPS).map(op).chain(more).collect();
        let plus = if self.kind == StepKind::Changed { "+" } else { "" };
        let added = self.added_dialects.iter().map(|name| format!(" {plus}{name}"));
        let dialects: String = added.chain(self.removed_dialects.iter().map(|name| format!(" -{name}"))).collect();
        let phrases = [("ops: ", ops.join(", ")), ("dialects:", dialects)].into_iter().filter(|it| !it.1.is_empty());
        phrases
            .map(|(label, text)| format!("{label}{text}"))
            .chain(self.change.into_iter().flat_map(Change::cycle_phrases))
            .collect()
    }
}
