//! MLIR's debug counters, which count the runs of passes and the attempts of patterns.

use std::collections::HashMap;

use cyclens_syntax::Language;

use crate::command::Command;
use crate::family::steps::{Isolation, Limit, Line, Listener, Side, Sides, Step, Stepping, printed, to_stdout};
use crate::family::{Host, Job};
use crate::output::actions::Action;
use crate::output::timeline;
use crate::output::trace::{self, Mark};
use crate::patterns::ONE_THREAD;

pub(super) struct DebugCounters;

impl Stepping for DebugCounters {
    fn steps(&self, job: &Job, listener: &dyn Listener) -> Option<Vec<Step>> {
        let command = job.command.with(&job.tool.trace.options).with(["--log-actions-to=-"]);
        let (mut steps, mut flags) = (Vec::<Step>::new(), HashMap::new());
        let (mut attempts_before, mut is_in_newest) = (0, false);
        let read = &mut |line: Line| match line {
            Line::Stdout(line) => match Action::read(line) {
                Some(Action::Pass { name, function }) => {
                    let functions = function.into_iter().collect();
                    steps.push(Step { pass: name, functions, attempts_before, ..Step::default() });
                    is_in_newest = true;
                }
                Some(Action::PassEnd) => is_in_newest = false,
                Some(Action::Attempt(attempt)) => {
                    attempts_before += 1;
                    if let Some(step) = steps.last_mut().filter(|_| is_in_newest) {
                        step.attempts.push(attempt.pattern);
                    }
                }
                _ => {}
            },
            // The log has only a pass's class.
            Line::Stderr(line) => {
                if let Some(Mark::Begin { pass, flag }) = trace::mark(line) {
                    flags.insert(pass.to_owned(), flag.to_owned());
                }
            }
        };
        listener.listen(&command, read).then_some(())?;
        for step in &mut steps {
            step.pass = flags.get(&step.pass).filter(|flag| !flag.is_empty()).unwrap_or(&step.pass).clone();
        }
        Some(steps)
    }

    fn limited(&self, job: &Job, limit: Limit) -> Command {
        let attempts = limit.attempts.map(|count| format!(",apply-pattern-count={count}")).unwrap_or_default();
        job.command.with([ONE_THREAD, &format!("--mlir-debug-counter=pass-execution-count={}{attempts}", limit.steps)])
    }

    /// No pass ignores the limit, so the output is the module as the last step left it.
    fn sides(&self, job: &Job, _: &[Step], limits: [Limit; 2], listener: &dyn Listener) -> Option<Sides> {
        let job = job.running(as_text(job, &job.command));
        let side =
            |limit| Some(Side { text: printed(&self.limited(&job, limit), listener)?, language: Language::Mlir });
        Some(Sides { before: side(limits[0])?, after: side(limits[1])?, flag: None })
    }

    /// Each module numbers its aliases anew.
    fn with_movable_functions(&self, job: &Job) -> Option<Job> {
        Some(job.running(job.command.with(job.tool.options.offered(&["--mlir-print-local-scope"]))))
    }

    fn isolation(&self, job: &Job, steps: &[Step], _: &Sides, host: &dyn Host) -> Isolation {
        let Some(step) = steps.last() else { return Isolation::default() };
        let commands = job.family().pass_alone(job, &timeline::Step::of(&step.pass, None, None), None, host);
        let commands = commands.iter().map(|command| as_text(job, command)).collect();
        Isolation { commands, is_by_name: true, ..Isolation::default() }
    }
}

fn as_text(job: &Job, command: &Command) -> Command {
    to_stdout(&command.without(&job.tool.options, |word| word.contains("emit-bytecode")))
}
