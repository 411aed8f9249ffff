//! The user's input as a text that fails in the same way.

use std::fs;
use std::path::Path;
use std::time::Duration;

use cyclens_toolchain::{Host, Job, Route};

use super::{Failure, Search};
use crate::error::{Error, Result};
use crate::runner::{Case, Sample};

impl Search<'_> {
    /// Also gives the search that goes on from it, since the text may be for another program.
    pub(super) fn first_route(
        &self,
        job: &Job,
        routes: &mut dyn Iterator<Item = Route>,
    ) -> Result<Option<(Route, Case, Self)>> {
        // IR is no use for a fault before the first pass.
        let is_in_front_end =
            job.is_traced() && job.command.has_source_input() && self.original.first_progress.is_none();
        for route in routes {
            if is_in_front_end && route.conversion.is_some() {
                continue;
            }
            let Some((case, is_theirs)) = self.case_of(job, &route)? else { continue };
            // The user's own text is known to fail, and a large one takes long to say so again.
            if let Some(search) = if is_theirs { Some(self.clone()) } else { self.carried_over(&case)? } {
                return Ok(Some((route, case, search)));
            }
        }
        Ok(None)
    }

    /// The search for the same failure in a case of another command, if that has it.
    pub(super) fn carried_over(&self, case: &Case) -> Result<Option<Self>> {
        let run = self.trial(case, 2, Sample::None)?;
        let rebased = || Failure::of(&run).filter(|_| !self.failure.is_stall()).unwrap_or_else(|| self.failure.clone());
        Ok(self.failure.carries_over_to(&run).then(|| Search { failure: rebased(), ..self.clone() }))
    }

    /// Also tells whether it is the user's own command and text.
    fn case_of(&self, job: &Job, route: &Route) -> Result<Option<(Case, bool)>> {
        let (text, command, is_theirs) = match &route.conversion {
            Some((words, extension)) => {
                let time = self.original.now * 2 + Duration::from_secs(2);
                let output = self.runner.output_of(words.clone(), time)?;
                if !output.ending.is_success() || output.stdout.is_empty() {
                    return Ok(None);
                }
                (output.stdout, route.command.on(&Path::new("input").with_extension(extension)), false)
            }
            None => {
                let path = self.runner.directory().join(&route.input);
                let bytes = fs::read(path).map_err(Error::cannot("read the input", &route.input))?;
                let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n");
                // A source may need the files beside it.
                let is_theirs =
                    route.command == job.command && text.as_bytes() == bytes && !job.command.has_source_input();
                (text, route.command.clone(), is_theirs)
            }
        };
        Ok(Some((Case::of(self.job_of(job, command)).on(&text), is_theirs)))
    }
}
