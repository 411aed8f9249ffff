//! The user's command as a row of steps that is bad when all are taken, and is not when none is.

use cyclens_toolchain::steps::{Limit, Side, Sides, Step, Stepping};
use cyclens_toolchain::{Command, Job};

use super::search::Answer;
use super::trials::Trials;
use crate::error::{Error, Result};

pub struct Pipeline<'a> {
    pub trials: &'a Trials<'a>,
    pub job: Job,
    pub stepping: &'static dyn Stepping,
    /// Step 1 is the first.
    pub steps: Vec<Step>,
    /// Makes the product from what the job's command makes.
    pub finishing: Option<Command>,
}

impl<'a> Pipeline<'a> {
    /// Also gives the answer with no step. None if that is bad however the command is set up.
    pub fn of(trials: &'a Trials<'a>, job: &Job) -> Result<Option<(Pipeline<'a>, Answer)>> {
        let program = &job.command.words()[0];
        let unable =
            || Error::Command(format!("{program} takes neither LLVM's -opt-bisect-limit nor MLIR's debug counters"));
        let stepping = job.family().stepping().ok_or_else(unable)?;
        let (mut is_listed, mut is_ever_bad, mut unsure) = (false, false, None);
        for setup in job.family().setups(job, trials.scratch(), trials.runner) {
            let job = job.running(setup.command);
            let steps = if trials.build(&setup.preparations)? { stepping.steps(&job, trials) } else { None };
            let Some(steps) = steps else { continue };
            let pipeline = Pipeline { trials, job, stepping, steps, finishing: setup.finishing };
            is_listed = true;
            if pipeline.answer(Limit::steps(pipeline.steps.len()))? != Answer::Bad {
                continue;
            }
            is_ever_bad = true;
            match pipeline.answer(Limit::steps(0))? {
                Answer::Good => return Ok(Some((pipeline, Answer::Good))),
                Answer::Unknown => unsure = unsure.or(Some((pipeline, Answer::Unknown))),
                Answer::Bad => {}
            }
        }
        trials.runner.check_cancel()?;
        match (is_listed, is_ever_bad) {
            (false, _) => Err(unable()),
            (true, false) => Err(Error::Command(
                "the result is no longer bad once the steps are counted on one thread, so either the test or the compiler \
                 does not do the same each time"
                    .into(),
            )),
            (true, true) => Ok(unsure),
        }
    }

    pub fn commands(&self, limit: Limit) -> Vec<Command> {
        self.finished(&self.job, limit)
    }

    pub fn answer(&self, limit: Limit) -> Result<Answer> {
        self.trials.answer(&self.commands(limit))
    }

    /// For a module as it is: the user's command makes the product of it, and takes no step.
    pub fn answer_for(&self, module: &Side) -> Result<Answer> {
        let path = self.trials.put(&format!("module.{}", module.language.extension()), &module.text)?;
        self.trials.answer(&self.finished(&self.job.running(self.job.command.on(&path)), Limit::steps(0)))
    }

    pub fn sides(&self, limits: [Limit; 2]) -> Result<Option<Sides>> {
        let sides = self.stepping.sides(&self.job, &self.steps, limits, self.trials);
        self.trials.runner.check_cancel().map(|()| sides)
    }

    fn finished(&self, job: &Job, limit: Limit) -> Vec<Command> {
        [self.stepping.limited(job, limit)].into_iter().chain(self.finishing.clone()).collect()
    }
}

/// The limits on each side of a step.
pub fn round(step: usize) -> [Limit; 2] {
    [Limit::steps(step - 1), Limit::steps(step)]
}
