//! The options that a pass ran with. Its banner seldom has them, but the pipeline may stand at the top of the log, and
//! the report of a crash names the pass in full.

use cyclens_syntax::{Banner, Moment};
use cyclens_toolchain::flag_of;
use cyclens_toolchain::output::pipeline::{self, Chain};
use cyclens_toolchain::output::stack::Stack;
use foldhash::HashMap;

use crate::dump::FunctionId;
use crate::step::Step;

#[derive(Default)]
pub(super) struct PassOptions {
    /// The passes of the pipeline, in order.
    listed: Vec<Chain>,
    /// For each function and each side of a pass, how many of those it has been through. None once its dumps have
    /// strayed from the list.
    passed: HashMap<(FunctionId, bool), Option<usize>>,
}

impl PassOptions {
    /// Takes what precedes the first banner.
    pub fn read_preamble(&mut self, preamble: &str) {
        if let Some(text) = pipeline::printed_in(preamble) {
            self.listed = pipeline::chains(&text);
        }
    }

    pub fn add(&mut self, banner: &Banner, step: &Step) {
        let has_run = |_: &FunctionId| !self.listed.is_empty() && banner.moment != Moment::Start;
        for function in functions_of(step).filter(has_run) {
            let passed = self.passed.entry((function, banner.moment == Moment::Before)).or_insert(Some(0));
            let is_next = |&index: &usize| self.listed.get(index).map(|it| &*it.pass) == flag_of(banner);
            *passed = passed.filter(is_next).map(|index| index + 1);
        }
    }

    /// The pass of the latest step, with its options. `dump` is all that the log has under its banner.
    pub fn find(&self, banner: &Banner, step: &Step, dump: &str) -> Option<Chain> {
        let flag = flag_of(banner)?;
        let mut runs = self.listed.iter().filter(|chain| chain.pass == flag);
        let only = runs.next().filter(|first| runs.all(|other| other.element == first.element));
        let by_place = || {
            let passed = self.passed.get(&(functions_of(step).next()?, banner.moment == Moment::Before))?;
            self.listed.get((*passed)?.checked_sub(1)?)
        };
        let crashed = || {
            let (_, stack) = Stack::find(dump).filter(|_| banner.moment == Moment::Before)?;
            pipeline::chains(&stack.running.last().filter(|_| stack.pass() == Some(flag))?.text).pop()
        };
        by_place().or(only).cloned().or_else(crashed)
    }
}

/// Those that its pass ran on.
fn functions_of(step: &Step) -> impl Iterator<Item = FunctionId> {
    let printed = step.prints.iter().filter(|print| !print.is_bystander).map(|print| print.function);
    printed.chain(step.subject.filter(|_| step.prints.is_empty()))
}
