//! Has the tool print the user's files in generic form, and keeps those parts that it accepts.

use std::path::PathBuf;
use std::time::Duration;

use cyclens_mutate::{FUNCTION, Seeds};
use cyclens_toolchain::chunks;

use super::batch::{Batch, Outcome};
use super::threads::in_parallel;
use crate::error::{Error, Result};
use crate::runner::{Case, Runner};

const TIME_TO_READ: Duration = Duration::from_secs(30);
const MODULES_A_BATCH: usize = 200;

/// What the mutants are made from. A file holds several modules if it has separators.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Corpus {
    pub modules: usize,
    /// How many different ops they have.
    pub ops: usize,
    /// The modules that the tool does not accept, and the file and the error of the first.
    pub rejected: usize,
    pub first_rejection: Option<(PathBuf, String)>,
    pub(super) has_functions: bool,
}

pub(super) fn read(runner: &Runner, case: &Case, files: &[(PathBuf, String)], jobs: usize) -> Result<(Seeds, Corpus)> {
    let case = case.running(case.job.printing_chunks());
    let batch = Batch { runner, case: &case, patience: TIME_TO_READ, is_over: &|| false };
    let has_functions = matches!(print(&batch, &[FUNCTION])?[..], [Outcome::Printed(_)]);
    let modules = files.iter().flat_map(|(path, text)| chunks::split(text).map(move |module| (path, module)));
    let (paths, modules): (Vec<&PathBuf>, Vec<&str>) = modules.unzip();
    let shares: Vec<&[&str]> = modules.chunks(modules.len().div_ceil(jobs).max(MODULES_A_BATCH)).collect();
    let outcomes =
        in_parallel(shares.len(), |job| print(&batch, shares[job])).into_iter().collect::<Result<Vec<_>>>()?;

    let (mut seeds, mut corpus) = (Seeds::default(), Corpus { has_functions, ..Corpus::default() });
    for (path, outcome) in paths.into_iter().zip(outcomes.into_iter().flatten()) {
        let error = match outcome {
            Outcome::Printed(text) => {
                corpus.modules += usize::from(seeds.add(&text));
                continue;
            }
            Outcome::Invalid(Some(error)) | Outcome::Failed(Some(error)) => error,
            _ => "it does not get through reading it".to_owned(),
        };
        corpus.rejected += 1;
        corpus.first_rejection.get_or_insert((path.clone(), error));
    }
    corpus.ops = seeds.op_count();
    match &corpus.first_rejection {
        _ if corpus.modules > 0 => Ok((seeds, corpus)),
        Some((path, error)) => {
            Err(Error::Command(format!("the tool accepts none of the files; {}: {error}", path.display())))
        }
        None => Err(Error::Command("the files have no op to start from".into())),
    }
}

/// Goes on past a module that crashes the tool.
fn print(batch: &Batch, modules: &[&str]) -> Result<Vec<Outcome>> {
    let mut outcomes = vec![Outcome::Undecided; modules.len()];
    loop {
        let waiting = (0..modules.len()).filter(|&at| outcomes[at] == Outcome::Undecided);
        let waiting: Vec<usize> = waiting.take(MODULES_A_BATCH).collect();
        if waiting.is_empty() {
            return Ok(outcomes);
        }
        let texts: Vec<&str> = waiting.iter().map(|&at| modules[at]).collect();
        waiting.into_iter().zip(batch.run(&texts)?).for_each(|(at, outcome)| outcomes[at] = outcome);
    }
}
