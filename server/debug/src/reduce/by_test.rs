//! With a test of the user's, as for `llvm-reduce`: it gets a candidate's path, and exits 0 while the fault is there.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use cyclens_process::{Cancel, Ending, Limits, Output, Sandbox, Stopwatch};
use cyclens_reduce::{Candidate, Form, Hints, Oracle, Stop, Trial, reduce};

use super::{Fault, Note, Progress, Report, Request, Stage};
use crate::error::{Error, Result};
use crate::output::{OutputFolder, Reproducer};
use crate::runner::find_test;

/// For the original, unless the user gives a time.
const FIRST_TIME: Duration = Duration::from_secs(3600);
/// A candidate gets so many times what the original took, and this much more. One that needs longer has a new hang.
const SLOWDOWN: u32 = 10;
const SPARE_TIME: Duration = Duration::from_secs(5);
/// However busy the machine is, a test gets this share of it.
const MOST_WALL_FOR_CPU: u32 = 4;
const MOST_OUTPUT: usize = 1 << 16;

/// The user's file.
pub struct Input<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    /// That of the text, which for bitcode is not the file's.
    pub extension: &'a str,
    pub form: Form,
}

pub fn by_test(
    request: &Request,
    input: &Input,
    folder: &OutputFolder,
    cancel: &Cancel,
    progress: Progress,
) -> Result<Report> {
    let cpu = request.timeout.unwrap_or(FIRST_TIME);
    let limits = Limits { cpu, wall: cpu * MOST_WALL_FOR_CPU, memory: request.memory };
    let program = find_test(&request.directory, request.command.first().map_or("", String::as_str).as_ref())?;
    let (runs, limited, spent_millis) = Default::default();
    let mut test = Test { request, input, program, limits, cancel, runs, limited, spent_millis };
    progress(Stage::Running);
    let usage = test.check()?.usage;
    if request.timeout.is_none() {
        test.limits.cpu = usage.cpu * SLOWDOWN + SPARE_TIME;
        test.limits.wall = (usage.wall * SLOWDOWN).max(test.limits.cpu * MOST_WALL_FOR_CPU);
    }

    let (saved, error, started) = (Mutex::default(), OnceLock::new(), Stopwatch::start());
    test.spent_millis = 0.into();
    let oracle = PassesTest { test: &test, folder, progress, started, saved, error };
    oracle.improved(&Candidate::original(input.text));
    let reduced = reduce(input.text, input.form, &Hints::default(), request.jobs, &oracle);
    oracle.error.into_inner().map_or(Ok(()), Err)?;

    let mut report = Report::new(request, input.path.to_owned(), Fault::PassesTest);
    match test.run_each(&[&*reduced.best.text; 2]) {
        Ok(again) => report.notes.extend(again.iter().any(|it| !it.ending.is_success()).then_some(Note::Flaky)),
        Err(Error::Cancelled) => report.interrupted = true,
        Err(error) => return Err(error),
    }
    report.notes.extend((!reduced.is_complete && !report.interrupted).then_some(Note::PartlyReduced));
    report.notes.extend(Some(test.limited.load(Relaxed)).filter(|&count| count > 0).map(Note::Limited));
    (report.lines, report.lines_before) = (reduced.best.needed_lines(), input.text.lines().count());
    let path: PathBuf = oracle.saved.into_inner().unwrap_or_else(PoisonError::into_inner);
    let command = request.command.iter().cloned().chain([path.display().to_string()]).collect();
    (report.reproducer, report.runs) =
        (Some(Reproducer { path, command, text: reduced.best.text }), test.runs.load(Relaxed));
    Ok(report)
}

struct Test<'a> {
    request: &'a Request,
    input: &'a Input<'a>,
    program: PathBuf,
    limits: Limits,
    cancel: &'a Cancel,
    runs: AtomicUsize,
    limited: AtomicUsize,
    spent_millis: AtomicU64,
}

impl Test<'_> {
    /// Each run has a sandbox of its own, so a test may write files of a fixed name, and never finds an earlier run's.
    fn run(&self, text: &str, cancel: &Cancel) -> Result<Output> {
        let no_folder = |error| Error::Io("cannot make a private folder".to_owned(), error);
        let sandbox = Sandbox::new(&self.request.directory).map_err(no_folder)?;
        let name = Path::new(self.input.path.file_name().unwrap_or("input".as_ref()));
        let path = sandbox.scratch().join(name.with_extension(self.input.extension));
        fs::write(&path, text).map_err(Error::cannot("write", &path))?;
        let arguments = self.request.command.iter().skip(1).map(Path::new);
        let program = sandbox.program([&*self.program].into_iter().chain(arguments).chain([&*path]), self.limits);
        let output = program.output(MOST_OUTPUT, cancel).map_err(Error::cannot("run the test", &self.program))?;
        self.runs.fetch_add(1, Relaxed);
        self.spent_millis.fetch_add(output.usage.cpu.as_millis() as u64, Relaxed);
        match output.ending {
            Ending::Cancelled => return Err(Error::Cancelled),
            Ending::Exited(_) => {}
            _ => _ = self.limited.fetch_add(1, Relaxed),
        }
        Ok(output)
    }

    /// As many at once as there are jobs.
    fn run_each(&self, texts: &[&str]) -> Result<Vec<Output>> {
        let together = |texts: &[&str]| {
            thread::scope(|scope| {
                let runs: Vec<_> = texts.iter().map(|text| scope.spawn(|| self.run(text, self.cancel))).collect();
                let ended = runs.into_iter().map(|run| run.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
                ended.collect::<Vec<_>>()
            })
        };
        texts.chunks(self.request.jobs.max(1)).flat_map(together).collect()
    }

    /// Refuses a test that cannot guide a reduction. Gives a run on the original.
    fn check(&self) -> Result<Output> {
        let mut runs = self.run_each(&[self.input.text, self.input.text, ""])?;
        let passes_empty = runs.pop().is_some_and(|run| run.ending.is_success());
        objection(self.input.path, &runs, passes_empty).map_or(Ok(runs.swap_remove(0)), |it| Err(Error::Command(it)))
    }
}

fn objection(input: &Path, on_original: &[Output], passes_empty: bool) -> Option<String> {
    let Some(failed) = on_original.iter().find(|run| !run.ending.is_success()) else {
        return passes_empty
            .then(|| "the test passes on an empty file, so it does not tell whether the fault is there".into());
    };
    let name = input.display();
    if on_original.iter().any(|run| run.ending.is_success()) {
        return Some(format!(
            "the test gives different answers to the same input: on {name} it both passed and failed"
        ));
    }
    let words = failed.stderr.lines().next_back().map(|line| format!(", after printing `{line}`")).unwrap_or_default();
    Some(format!("the test fails on {name} itself, but must exit 0 while the fault is there: {}{words}", failed.ending))
}

struct PassesTest<'a> {
    test: &'a Test<'a>,
    folder: &'a OutputFolder,
    progress: Progress<'a>,
    started: Stopwatch,
    saved: Mutex<PathBuf>,
    error: OnceLock<Error>,
}

impl Oracle for PassesTest<'_> {
    fn test(&self, candidate: &str, trial: &Trial) -> std::result::Result<bool, Stop> {
        let cancel = self.test.cancel.child();
        let hook = cancel.clone();
        trial.on_abandon(move || hook.cancel());
        match self.test.run(candidate, &cancel) {
            Ok(run) => Ok(run.ending.is_success()),
            Err(Error::Cancelled) => Err(Stop),
            Err(error) => self.error.set(error).map_or(Err(Stop), |()| Err(Stop)),
        }
    }

    /// The wall bounds the reducer's own work, and a test that only waits.
    fn should_stop(&self) -> bool {
        let spent = Duration::from_millis(self.test.spent_millis.load(Relaxed)).max(self.started.elapsed() / 2);
        let is_spent = self.test.request.budget.is_some_and(|budget| spent > budget);
        is_spent || self.test.cancel.is_cancelled() || self.error.get().is_some()
    }

    fn improved(&self, best: &Candidate) {
        (self.progress)(Stage::Reducing { lines: best.lines.len() });
        match self.folder.save("reduced", self.test.input.extension, &best.text) {
            Ok(path) => *self.saved.lock().unwrap_or_else(PoisonError::into_inner) = path,
            Err(error) => _ = self.error.set(error),
        }
    }
}

#[cfg(test)]
#[test]
fn a_test_that_passes_once_and_fails_once_is_not_said_to_fail() {
    let run = |ending| Output { ending, usage: Default::default(), stdout: String::new(), stderr: String::new() };
    let runs = [Ending::Exited(Default::default()), Ending::MemoryLimit(1)].map(run);
    assert!(objection(Path::new("a.ll"), &runs, false).unwrap().contains("different answers"));
    assert_eq!(objection(Path::new("a.ll"), &runs[..1], false), None);
}
