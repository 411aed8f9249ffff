//! A bug report needs no option of the user's build, least of all one that names a file to write, and no idle pass.

use cyclens_reduce::{Stop, Trial, minimise};
use cyclens_toolchain::option_name;
use cyclens_toolchain::output::pipeline::{self, Chain};

use super::Search;
use crate::error::Result;
use crate::runner::Case;

impl Search<'_> {
    pub(super) fn with_shortest_command(&self, case: &Case) -> Result<Case> {
        self.with_fewest_passes(&self.with_fewest_options(case)?)
    }

    fn with_fewest_options(&self, case: &Case) -> Result<Case> {
        let (command, listed) = (&case.job.command, &case.job.tool.options);
        // These decide what the command does on another machine, and where its result goes.
        let stays = |word: &str| {
            option_name(word).is_some_and(|it| it.contains("triple") || matches!(it, "target" | "o" | "disable-output"))
        };
        let mut free = command.options(listed);
        free.retain(|option| !stays(&command.words()[option.start]));
        let keeping =
            |kept: &[_]| case.running(command.retaining(listed, |it| kept.contains(it) || !free.contains(it)));
        Ok(keeping(&self.fewest(&free, &keeping)?))
    }

    /// The tool writes out its pipeline, so `-O2` can lose passes too.
    fn with_fewest_passes(&self, case: &Case) -> Result<Case> {
        let job = &case.job;
        let written = job.passes().next().and_then(|_| job.family().pipeline(job, self.runner));
        let Some((option, text)) = written else { return Ok(case.clone()) };
        let all = pipeline::chains(&text);
        let keeping =
            |kept: &[Chain]| case.running(job.with_passes(vec![format!("{option}={}", pipeline::join(kept))]));
        if all.len() < 2 || self.quick(&keeping(&all), 1)?.is_none() {
            return Ok(case.clone());
        }
        let fewest = self.fewest(&all, &keeping)?;
        Ok(if fewest.len() < all.len() { keeping(&fewest) } else { case.clone() })
    }

    fn fewest<T: Clone + Send>(&self, all: &[T], keeping: &(dyn Fn(&[T]) -> Case + Sync)) -> Result<Vec<T>> {
        let oracle = |kept: &[T], trial: &Trial| match self.budget.is_spent(self.runner) {
            true => Err(Stop),
            false => self.in_trial(trial, |search| Ok(search.quick(&keeping(kept), 1)?.is_some())).map_err(|_| Stop),
        };
        let fewest = minimise(all, self.jobs, &oracle).items;
        self.runner.check_cancel().map(|()| fewest)
    }
}
