//! `cyclens diff --format json`.

use std::collections::BTreeMap;

use cyclens_diff::{Counts, Diff, LoopChange};
use serde::Serialize;

use super::text::LineNumbers;

#[derive(Serialize)]
pub struct Report<'a> {
    functions: Vec<Row<'a>>,
    /// Globals, declarations, types and whatever else is at top level.
    others: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    module: &'a str,
    change: &'a str,
    #[serde(flatten)]
    counts: CountsJson,
    lines: [Option<usize>; 2],
    ops: BTreeMap<&'a str, CountsJson>,
    loops: Vec<LoopRow<'a>>,
}

#[derive(Serialize)]
pub struct CountsJson {
    added: usize,
    removed: usize,
}

#[derive(Serialize)]
struct LoopRow<'a> {
    header: &'a str,
    change: &'a str,
    #[serde(flatten)]
    counts: CountsJson,
    lines: [Option<usize>; 2],
    kinds: [Option<&'a str>; 2],
}

impl From<Counts> for CountsJson {
    fn from(Counts { added, removed }: Counts) -> CountsJson {
        CountsJson { added, removed }
    }
}

impl<'a> Report<'a> {
    pub fn new(diffs: &'a [Diff], numbers: &LineNumbers) -> Report<'a> {
        let of_loop = |it: &'a LoopChange| LoopRow {
            header: it.title.trim_start_matches(['%', '^']).trim_matches('"'),
            change: it.change.name(),
            counts: it.counts.into(),
            lines: numbers.of(it.offsets()),
            kinds: [it.before, it.after].map(|place| place.map(|(kind, _)| kind.name())),
        };
        let row = |diff: &'a Diff| Row {
            name: &diff.name,
            module: &diff.scope,
            change: diff.change.name(),
            counts: diff.counts().into(),
            lines: numbers.of(diff.offsets()),
            ops: diff.ops.iter().filter(|_| diff.is_function).map(|(name, &it)| (&**name, it.into())).collect(),
            loops: diff.loops.iter().map(of_loop).collect(),
        };
        let rows = |is_function| diffs.iter().filter(|diff| diff.is_function == is_function).map(row).collect();
        Report { functions: rows(true), others: rows(false) }
    }
}
