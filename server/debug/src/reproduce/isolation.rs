//! The pass alone, on the IR that it was given: a reproducer that needs no other pass.

use std::ops::ControlFlow;
use std::time::Duration;

use cyclens_reduce::Form;
use cyclens_toolchain::output::dumps::{self, Dumps};
use cyclens_toolchain::output::timeline::Step;

use super::Search;
use crate::error::Result;
use crate::runner::{Case, Run, Sample};

/// A pipeline's passes are tried in turn, since the trace and the pipeline call them by different names.
const MOST_COMMANDS: usize = 24;
/// Passes that have printed this many loops in a row are going round.
const MOST_LOOP_DUMPS: usize = 300;

impl Search<'_> {
    /// None if the command is as short already, or if the pass is sound alone. Of passes that go round, it is the first
    /// that does so alone.
    pub(super) fn isolate(&self, case: &Case) -> Result<Option<(Case, Self)>> {
        let (job, failure) = (&case.job, &self.failure);
        if case.form() == Form::Lines || !failure.is_traced() {
            return Ok(None);
        }
        let run = self.trial(case, 1, Sample::Addresses)?;
        if !failure.recurs_in(&run) {
            return Ok(None);
        }
        let Some(step) = failure.step.as_ref().or(run.timeline.first_on_loops()) else { return Ok(None) };
        let passes: Vec<&[String]> = job.passes().collect();
        if step.is_first && matches!(passes[..], [only] if !only.concat().contains(',')) {
            return Ok(None);
        }
        let commands = job.family().pass_alone(job, step, run.stack.pipeline(), self.runner);
        let Some(first) = commands.first() else { return Ok(None) };
        let Some(text) = self.input_of(case, step, &run)? else { return Ok(None) };
        let tool = self.job_of(job, first.clone());
        for command in commands.into_iter().take(MOST_COMMANDS) {
            let alone = Case::of(tool.running(command.on(job.command.input()))).on(&text);
            if let Some(search) = self.carried_over(&alone)? {
                return Ok(Some((alone, search)));
            }
        }
        Ok(None)
    }

    /// The whole module, as the pass last got it. Passes on loops get it before the first of them.
    fn input_of(&self, case: &Case, step: &Step, run: &Run) -> Result<Option<String>> {
        let Some(options) = case.job.family().print_before(&case.job, step, run.stack.pipeline()) else {
            return Ok(None);
        };
        let (mut dumps, mut on_loops) = (Dumps::of(&step.pass), 0);
        let goes_round = self.failure.step.is_none();
        let time = run.timeline.now * 2 + Duration::from_millis(100);
        self.runner.listen_to_stderr(&case.with(options), time, |line| {
            if let Some(banner) = dumps::banner(line).filter(|_| goes_round) {
                on_loops = if banner.unit.starts_with("loop ") { on_loops + 1 } else { 0 };
            }
            if on_loops <= 1 {
                dumps.read(line);
            }
            if on_loops < MOST_LOOP_DUMPS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(Some(dumps.newest).filter(|text| !text.is_empty()))
    }
}
