//! One function as JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use cyclens_ir::gpu::dependences::Subject;
use cyclens_ir::gpu::why;
use cyclens_syntax::{Tree, ValueId};
use serde::{Serialize, Serializer};

use super::report::Report;
use crate::cli::cycles::CycleRow;

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    line: usize,
    values: Vec<Cow<'a, str>>,
    branches: Vec<Cow<'a, str>>,
    #[serde(serialize_with = "cycles")]
    cycles: &'a Report<'a>,
    /// From the source on. Empty for what is uniform.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Vec<Step<'a>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cycle<'a> {
    #[serde(flatten)]
    row: CycleRow<'a>,
    divergent_exit: bool,
}

#[derive(Serialize)]
struct Step<'a> {
    kind: &'static str,
    name: Cow<'a, str>,
    line: usize,
    reason: String,
}

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let (code, tree, divergence) = (report.code, &report.code.tree, &report.divergence);
    let branches = divergence.branches().into_iter().filter(|&op| code.nest_of_loop(op).is_none());
    let row = Row {
        name: &report.function.name,
        line: report.listing.line(report.function.anchor),
        values: divergence.values(tree).into_iter().map(|value| value_name(tree, value)).collect(),
        branches: branches.map(|op| name(tree, Subject::Branch(op))).collect(),
        cycles: report,
        why: report.asked.map(|subject| steps(report, subject)),
    };
    Ok(serde_json::to_writer(out, &row)?)
}

/// One at a time, because the block lists of a deep nest are quadratic in size.
fn cycles<S: Serializer>(report: &Report, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(report.function.nests.iter().map(|&nest| Cycle {
        row: report.listing.cycle_row(nest),
        divergent_exit: report.divergence.exit_of(report.code, nest).is_some(),
    }))
}

fn steps<'a>(report: &Report<'a>, subject: Subject) -> Vec<Step<'a>> {
    let chain = why::chain(&report.divergence, subject);
    let step = |(it, (line, reason)): (&why::Reason, _)| {
        let kind = if matches!(it.subject, Subject::Branch(_)) { "branch" } else { "value" };
        Step { kind, name: name(&report.code.tree, it.subject), line, reason }
    };
    chain.iter().zip(report.describe(&chain)).map(step).collect()
}

/// A branch goes by its block, and an op with regions by its own name.
fn name(tree: &Tree, subject: Subject) -> Cow<'_, str> {
    match subject {
        Subject::Value(value) | Subject::Part(value, _) | Subject::Variable { slot: value, .. } => {
            value_name(tree, value)
        }
        Subject::Branch(op) if tree[op].has_regions => tree.op_name(op).into(),
        Subject::Branch(op) => tree.block_name(tree[op].block),
    }
}

fn value_name(tree: &Tree, value: ValueId) -> Cow<'_, str> {
    tree[value].name.map_or_else(|| tree[value].number.unwrap_or(0).to_string().into(), |name| tree.bare_name(name))
}
