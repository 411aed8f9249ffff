//! Runs the user's test on builds with sanitizers, so that no pass is blamed for the program's own fault.

use std::fs;
use std::path::{Path, PathBuf};
use std::slice;

use cyclens_toolchain::sanitizers::{Complaint, Sanitizer};
use cyclens_toolchain::{Host, Job};

use super::report::{SanitizerRun, Verdict};
use super::search::Answer;
use super::trials::Trials;
use crate::error::Result;
use crate::patterns::Source;

pub enum Finding {
    Undefined(Verdict),
    Nothing(SanitizerRun),
}

pub fn run(trials: &Trials, job: &Job, sanitizer: &Sanitizer) -> Result<Finding> {
    let nothing = |is_clean| Ok(Finding::Nothing(SanitizerRun { name: sanitizer.name, is_clean }));
    if !sanitizer.builds.iter().try_fold(false, |is_built, it| Ok(is_built || trials.build(slice::from_ref(it))?))? {
        return nothing(false);
    }
    let log = trials.put("stderr", "")?;
    let (answer, output) = trials.test_sanitized(&stand_in(trials, &log).unwrap_or(trials.product.clone()))?;
    let logged = String::from_utf8_lossy(&fs::read(&log).unwrap_or_default()).into_owned();
    let Some(complaint) = [logged, output.stderr, output.stdout].iter().find_map(|text| Complaint::read(text)) else {
        return nothing(answer == Answer::Good);
    };
    if let Some(cure) = &sanitizer.cure
        && trials.answer(slice::from_ref(cure))? != Answer::Good
    {
        return nothing(false);
    }
    let source = own_place(&complaint, job, trials.runner.directory());
    Ok(Finding::Undefined(Verdict::UndefinedBehaviour { sanitizer: sanitizer.name, words: complaint.words, source }))
}

/// A program that runs the product and keeps its stderr, which a test often throws away. Not every sanitizer can be
/// told to write to a file. None if the product is no program.
fn stand_in(trials: &Trials, log: &Path) -> Option<PathBuf> {
    let (folder, program) = (trials.scratch().join("stand-in"), trials.scratch().join("sanitized"));
    let path = folder.join(trials.product.file_name()?);
    fs::copy(trials.made()?, &program).and_then(|_| fs::create_dir_all(&folder)).ok()?;
    cyclens_process::write_wrapper(&path, &program, log).map(|()| path)
}

/// The innermost that lies beside the user's source or below their directory, and else the innermost that exists.
fn own_place(complaint: &Complaint, job: &Job, directory: &Path) -> Option<Source> {
    let input = directory.join(job.command.input());
    let places =
        || complaint.places.iter().map(|(path, line)| (directory.join(path), *line)).filter(|(path, _)| path.is_file());
    let is_own = |path: &Path| path.starts_with(directory) || input.parent().is_some_and(|it| path.starts_with(it));
    let (path, line) = places().find(|(path, _)| is_own(path)).or_else(|| places().next())?;
    Some(Source { path: path.strip_prefix(directory).unwrap_or(&path).to_owned(), line })
}
