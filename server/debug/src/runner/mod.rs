//! Runs the user's tools in sandboxes, on their own inputs or on ours, and counts the time that they take.

mod case;
mod clock;
mod first_runs;
mod watch;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use case::Case;
use cyclens_process::{Cancel, Ending, Event, Limits, Output, Process, Program, Sandbox, Stream, command_line};
use cyclens_toolchain::{Answer, Family, Host, Job};
pub use first_runs::{Allowance, FirstRuns};
use regex_lite::Regex;
pub use watch::{Outcome, Run, Sample, Watch};

use crate::error::{Error, Result};

/// For a question that a tool answers before it sets to work.
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);
const MOST_OUTPUT: usize = 1 << 30;

/// Its clones share all but their [`Cancel`].
#[derive(Clone)]
pub struct Runner {
    shared: Arc<Shared>,
    pub cancel: Cancel,
    /// A watched run ends at the first line of either stream that matches it.
    sought: Option<Arc<Regex>>,
}

struct Shared {
    /// For questions.
    home: Sandbox,
    /// For trials. Each holds one while it runs.
    idle: Mutex<Vec<Sandbox>>,
    memory: u64,
    spent_millis: AtomicU64,
    watched_runs: AtomicUsize,
}

impl Runner {
    /// `directory` is where commands run, or empty for our own. `memory` is the most that one may take.
    pub fn new(directory: &Path, memory: u64, cancel: &Cancel) -> Result<Runner> {
        let shared = Shared {
            home: sandbox(directory)?,
            idle: Mutex::default(),
            memory,
            spent_millis: 0.into(),
            watched_runs: 0.into(),
        };
        Ok(Runner { shared: Arc::new(shared), cancel: cancel.clone(), sought: None })
    }

    /// One that can be cancelled alone.
    pub fn child(&self) -> Runner {
        Runner { cancel: self.cancel.child(), ..self.clone() }
    }

    pub fn seeking(&self, line: &Regex) -> Runner {
        Runner { sought: Some(Arc::new(line.clone())), ..self.clone() }
    }

    /// How many have been watched.
    pub fn runs(&self) -> usize {
        self.shared.watched_runs.load(Ordering::Relaxed)
    }

    pub fn memory(&self) -> u64 {
        self.shared.memory
    }

    /// The time of all runs so far.
    pub fn spent(&self) -> Duration {
        Duration::from_millis(self.shared.spent_millis.load(Ordering::Relaxed))
    }

    pub fn check_cancel(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Finds the tool and the input of a command of the user's.
    pub fn recognise(&self, words: &[String]) -> Result<Job> {
        let program = words.first().ok_or_else(|| Error::Command("the command is empty".into()))?;
        if self.find_program(program).is_none() {
            return Err(Error::Command(format!("cannot run {program}: there is no such program")));
        }
        let expand = |family: &dyn Family| {
            let own = |word: &String| {
                family.response_file(&fs::read_to_string(self.directory().join(word.strip_prefix('@')?)).ok()?)
            };
            let words: Vec<String> = words.iter().flat_map(|word| own(word).unwrap_or(vec![word.clone()])).collect();
            command_line::with_response_files(&words, self.directory())
        };
        let job = cyclens_toolchain::recognise(words, self, expand);
        self.check_cancel()?;
        job.map_err(Error::no_input)
    }

    pub fn find_program(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, std::env::var_os("PATH"), self.directory()).ok()
    }

    /// The line of `--version` that has the number.
    pub fn version(&self, job: &Job) -> Option<String> {
        let printed = self.ask(job.command.with(["--version"]).into_words())?.stdout;
        let mut lines =
            printed.lines().filter(|line| line.contains('.') && line.contains(|c: char| c.is_ascii_digit()));
        lines.next().map(|line| line.trim().to_owned())
    }

    /// For a run that is expected to end within `cpu`.
    pub fn output(&self, case: &Case, cpu: Duration) -> Result<Output> {
        self.in_sandbox(case, |sandbox, words| self.finish(self.program(sandbox, words, cpu)))
    }

    /// The same for any words, on the user's own files.
    pub fn output_of(&self, words: Vec<String>, cpu: Duration) -> Result<Output> {
        self.finish(self.program(&sandbox(self.directory())?, words, cpu))
    }

    /// Gives `read` each line of either stream until it has enough. The result is None if it stopped the run.
    pub fn listen(
        &self,
        case: &Case,
        cpu: Duration,
        mut read: impl FnMut(Stream, &str) -> ControlFlow<()>,
    ) -> Result<Option<Ending>> {
        self.observe(case, cpu, |event| match event {
            Event::Line(stream, line) => read(stream, line),
            _ => ControlFlow::Continue(()),
        })
    }

    /// The same with the ticks between the lines.
    pub fn observe(
        &self,
        case: &Case,
        cpu: Duration,
        mut read: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Option<Ending>> {
        self.in_sandbox(case, |sandbox, words| {
            let mut process = self.start(self.program(sandbox, words, cpu))?;
            let ending = loop {
                match next_event(&mut process)? {
                    Event::Ended(ending) => break Some(ending),
                    event if read(event).is_break() => break None,
                    _ => {}
                }
            };
            self.charge(process.usage().cpu);
            Ok(ending)
        })
    }

    /// The same for stderr alone, where the tools print the IR between their passes.
    pub fn listen_to_stderr(
        &self,
        case: &Case,
        cpu: Duration,
        mut read: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<Option<Ending>> {
        self.listen(
            case,
            cpu,
            |stream, line| if stream == Stream::Stderr { read(line) } else { ControlFlow::Continue(()) },
        )
    }

    /// A command may overwrite its own input, so one that reads the user's gets a new sandbox.
    fn in_sandbox<T>(&self, case: &Case, run: impl FnOnce(&Sandbox, Vec<String>) -> Result<T>) -> Result<T> {
        let Some(text) = &case.text else { return run(&sandbox(self.directory())?, case.job.command.words().to_vec()) };
        let idle = || self.shared.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let held = idle().pop();
        let held = held.map_or_else(|| sandbox(self.directory()), Ok)?;
        let path = held.scratch().join(case.file_name());
        fs::write(&path, text.as_bytes()).map_err(Error::cannot("write", &path))?;
        let result = run(&held, case.job.command.on(&path).into_words());
        idle().push(held);
        result
    }

    fn program(&self, sandbox: &Sandbox, words: Vec<String>, cpu: Duration) -> Program {
        let wall = cpu.saturating_mul(clock::MOST_WALL_FOR_CPU).max(Duration::from_secs(15));
        let mut program = sandbox.program(words, Limits { cpu, wall, memory: self.memory() });
        program.environment.push(("LLVM_DISABLE_SYMBOLIZATION".into(), "1".into()));
        program
    }

    fn start(&self, program: Program) -> Result<Process> {
        self.check_cancel()?;
        let cannot_run = Error::cannot("run", program.command[0].as_ref());
        program.start(&self.cancel).map_err(cannot_run)
    }

    fn finish(&self, program: Program) -> Result<Output> {
        self.check_cancel()?;
        let cannot_run = Error::cannot("run", program.command[0].as_ref());
        let output = program.output(MOST_OUTPUT, &self.cancel).map_err(cannot_run)?;
        self.charge(output.usage.cpu);
        self.check_cancel().map(|()| output)
    }

    fn charge(&self, time: Duration) {
        self.shared.spent_millis.fetch_add(time.as_millis().max(10) as u64, Ordering::Relaxed);
    }
}

impl Host for Runner {
    fn ask(&self, words: Vec<String>) -> Option<Answer> {
        let mut program = self.program(&self.shared.home, words, TIME_TO_ANSWER);
        program.limits.wall = TIME_TO_ANSWER * 5;
        let Output { ending, stdout, stderr, .. } = self.finish(program).ok()?;
        matches!(ending, Ending::Exited(_)).then(|| Answer { is_success: ending.is_success(), stdout, stderr })
    }

    fn directory(&self) -> &Path {
        self.shared.home.directory()
    }

    fn empty_file(&self, extension: &str) -> PathBuf {
        let path = self.shared.home.scratch().join("empty").with_extension(extension);
        // The question that names it will fail in turn.
        _ = fs::write(&path, "");
        path
    }
}

/// A bare name means a file in `directory`, as for `llvm-reduce`, and else a program on the `PATH`.
pub(crate) fn find_test(directory: &Path, test: &Path) -> Result<PathBuf> {
    let (name, here) = (test.display(), std::path::absolute(directory.join(test)).unwrap_or_default());
    match which::which(if here.is_file() { &here } else { test }) {
        Ok(program) => Ok(program),
        Err(_) if here.is_file() => Err(Error::Command(format!("the test {name} is not executable"))),
        Err(_) => Err(Error::Command(format!("cannot run the test {name}: there is no such program"))),
    }
}

pub(crate) fn sandbox(directory: &Path) -> Result<Sandbox> {
    Sandbox::new(directory).map_err(|error| Error::Io("cannot make a private folder".to_owned(), error))
}

fn next_event(process: &mut Process) -> Result<Event<'_>> {
    match process.next_event() {
        Ok(Event::Ended(Ending::Cancelled)) => Err(Error::Cancelled),
        event => event.map_err(|error| Error::Io("cannot watch the tool".to_owned(), error)),
    }
}
