//! LLVM: a debug counter stops the pass after any number of steps. The tool tells which counters it has.

use std::ops::ControlFlow;

use cyclens_graph::reverse_postorder;
use cyclens_ir::flow::Flow;
use cyclens_reduce::{Ir, Module};
use cyclens_syntax::{OpId, Tree};
use cyclens_toolchain::output::counters;

use super::{Behaviour, Replay, Rewrite, State, Turn};
use crate::error::Result;
use crate::runner::Case;

/// Enough steps for a reduced input to have settled into its loop.
const SETTLED: u64 = 2000;
/// The longest turn that is looked for. Each step costs a replay.
const LONGEST_TURN: u64 = 150;
/// After this many steps with no change, none is expected.
const LONGEST_STILL: u64 = 40;
const NEVER: u64 = 1 << 40;

/// `written` is the text in which the rewrites' lines count. None if the tool cannot stop the loop.
pub fn turn_by_counter(replay: &Replay, written: &str) -> Result<Option<Turn>> {
    let Some(counter) = counter_of_the_loop(replay)? else { return Ok(None) };
    let state = |steps: u64| replay.state(options(replay, &format!("{counter}=0-{}", steps - 1), "-print-after-all"));
    let Some(first) = state(SETTLED)? else { return Ok(None) };
    let size = |steps| Ok(state(steps)?.map_or(0, |state| state.lines.len()));
    let steps = [SETTLED, SETTLED * 2, SETTLED * 4];
    if let Some(grown) = Behaviour::of_growth([first.lines.len(), size(steps[1])?, size(steps[2])?], steps) {
        return Ok(Some(Turn { behaviour: Some(grown), rewrites: Vec::new() }));
    }
    let written = Module::read(written, Ir::Llvm);
    let mut states = vec![first];
    for steps in 1..=LONGEST_TURN {
        let Some(next) = state(SETTLED + steps)? else { return Ok(None) };
        if states.len() == 1 && steps > LONGEST_STILL {
            let rewrites =
                restless_instruction(replay, &counter)?.map(|line| rewrite(&written, vec![line], Vec::new()));
            let rewrites = rewrites.map(|it| Rewrite { before: Vec::new(), ..it }).into_iter().collect();
            return Ok(Some(Turn { behaviour: Some(Behaviour::CounterRunsOn(counter)), rewrites }));
        }
        if next.is_like(&states[states.len() - 1]) {
            continue;
        }
        let start = states.iter().position(|earlier| earlier.is_like(&next));
        states.push(next);
        if let Some(start) = start {
            let step = |pair: &[State]| {
                let (before, after) = pair[0].difference(&pair[1]);
                rewrite(&written, before, after)
            };
            let rewrites: Vec<Rewrite> = states[start..].windows(2).map(step).collect();
            return Ok(Some(Turn { behaviour: Some(Behaviour::StateReturns(rewrites.len())), rewrites }));
        }
    }
    Ok(None)
}

fn options(replay: &Replay, counters: &str, other: &str) -> Vec<String> {
    replay.case.job.family().llvm_options(&[&format!("-debug-counter={counters}"), other]).unwrap_or_default()
}

/// How often each counter was asked. Empty if the run does not end, or the build has no counters.
fn counts(replay: &Replay, case: &Case) -> Result<Vec<(String, u64)>> {
    let mut counts = Vec::new();
    replay.runner.listen(case, replay.time_limit(), |_, line| {
        counts.extend(counters::count(line).map(|(name, count)| (name.to_owned(), count)));
        ControlFlow::Continue(())
    })?;
    Ok(counts)
}

fn counts_with(replay: &Replay, setting: &str) -> Result<Vec<(String, u64)>> {
    counts(replay, &replay.case.with(options(replay, setting, "-print-debug-counter")))
}

/// The counter that runs past any limit, and whose limit ends the loop.
fn counter_of_the_loop(replay: &Replay) -> Result<Option<String>> {
    let Some(listing) = replay.case.job.family().llvm_options(&["-print-debug-counter"]) else { return Ok(None) };
    let all = counts(replay, &replay.case.on("").with(listing))?;
    let limited: Vec<String> = all.iter().map(|(name, _)| format!("{name}=0-{SETTLED}")).collect();
    let counted = if all.is_empty() { Vec::new() } else { counts_with(replay, &limited.join(","))? };
    for (name, _) in counted.into_iter().filter(|(_, count)| *count > SETTLED) {
        if !counts_with(replay, &format!("{name}=0-{SETTLED}"))?.is_empty() {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// For a step that undoes itself, such as a move there and back. With every step skipped, the pass must count one for
/// each instruction, in reverse postorder. The last one from which the loop still starts is the one that it is about.
fn restless_instruction(replay: &Replay, counter: &str) -> Result<Option<String>> {
    let count = |first: u64| {
        let counts = counts_with(replay, &format!("{counter}={first}-{}", first + SETTLED))?;
        Ok(counts.into_iter().find(|(name, _)| name == counter).map_or(0, |(_, count)| count))
    };
    let Some(state) = replay.state(options(replay, &format!("{counter}={NEVER}"), "-print-after-all"))? else {
        return Ok(None);
    };
    let module = Module::read(&state.lines.join("\n"), Ir::Llvm);
    let Some((item, function, _)) = module.functions().next() else { return Ok(None) };
    let order = in_reverse_postorder(&item.tree, function);
    if count(NEVER)? != order.len() as u64 || order.len() as u64 > LONGEST_TURN {
        return Ok(None);
    }
    for (first, &op) in order.iter().enumerate().rev() {
        if count(first as u64)? > first as u64 + SETTLED {
            return Ok(Some(item.tree[item.tree[op].span].replace('\n', " ")));
        }
    }
    Ok(None)
}

fn in_reverse_postorder(tree: &Tree, function: OpId) -> Vec<OpId> {
    let Some(body) = tree.regions_of(function).next() else { return Vec::new() };
    let blocks = match &Flow::of_regions(tree)[body.index()] {
        Some(flow) => reverse_postorder(&flow.graph).into_iter().map(|node| flow.block(tree, node)).collect(),
        None => tree.blocks_of(body).to_vec(),
    };
    blocks.into_iter().flat_map(|block| tree.ops_of(block)).collect()
}

/// A rewrite's root is the last instruction that it takes away: the others fed that one.
fn rewrite(written: &Module, before: Vec<String>, after: Vec<String>) -> Rewrite {
    let is_instruction = |line: &&String| line.contains(" = ") || !line.contains(':');
    let root = before.iter().rfind(is_instruction).or(after.iter().rfind(is_instruction)).map_or("", String::as_str);
    let (result, rest) = root.split_once(" = ").unwrap_or(("", root));
    let op = rest
        .split(' ')
        .find(|word| !matches!(*word, "tail" | "musttail" | "nsw" | "nuw" | "exact" | "disjoint" | "nofpexcept"));
    let op = op.unwrap_or_default().to_owned();
    Rewrite { line: line_of(written, result, &op), pattern: None, op, before, after }
}

/// The line of the instruction of that name and opcode, or else of the only one with the opcode.
fn line_of(written: &Module, result: &str, opcode: &str) -> Option<u32> {
    let all = written.items.iter().flat_map(|item| item.inner_ops().map(move |op| (item, op)));
    let alike: Vec<_> = all.filter(|(item, op)| item.tree.op_name(*op) == opcode).collect();
    let is_named = result.trim_start_matches('%').starts_with(|c: char| !c.is_ascii_digit());
    let namesake =
        alike.iter().find(|(item, op)| is_named && item.tree[item.tree[*op].span].starts_with(&format!("{result} ")));
    let (item, op) = namesake.or(alike.first().filter(|_| alike.len() == 1))?;
    Some(written.line_of(item, item.tree[*op].span))
}
