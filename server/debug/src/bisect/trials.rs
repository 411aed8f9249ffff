//! Builds the user's output in a sandbox, and asks their test about it. No output is tested twice but on purpose.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cyclens_process::{Ending, Event, Limits, Output, Program, Sandbox, Stream};
use cyclens_toolchain::steps::{Line, Listener};
use cyclens_toolchain::{Command, Host, Job, sanitizers};

use super::search::Answer;
use crate::error::{Error, Result};
use crate::runner::{Runner, find_test, sandbox};

/// As for `git bisect run`.
const CANNOT_TELL: i32 = 125;
const FIRST_BUILD: Duration = Duration::from_secs(1800);
/// A later run may take this many times as long as one that went well, and at least [`LEAST_TIME`].
const SLACK: u32 = 20;
const LEAST_TIME: Duration = Duration::from_secs(10);
const MOST_OUTPUT: usize = 1 << 20;

pub struct Trials<'a> {
    pub runner: &'a Runner,
    sandbox: Sandbox,
    test: PathBuf,
    /// What the user's command makes, as they know it.
    pub product: PathBuf,
    environment: Vec<(&'static str, &'static str)>,
    state: Mutex<State>,
}

struct State {
    /// By the hash of the product.
    answers: HashMap<u64, Answer>,
    runs: usize,
    build_time: Duration,
    test_time: Duration,
    /// Of the newest run of the test.
    last: Option<Output>,
}

impl<'a> Trials<'a> {
    pub fn new(runner: &'a Runner, job: &Job, test: &Path, timeout: Duration) -> Result<Trials<'a>> {
        let sandbox = sandbox(runner.directory())?;
        let output = job.command.output().filter(|path| !matches!(path.to_str(), Some("-" | "/dev/null" | "NUL")));
        let nameless =
            || Error::Command("the test is given what the command makes, so the command needs `-o FILE`".into());
        let product = sandbox.directory().join(output.ok_or_else(nameless)?);
        let state = State { answers: HashMap::new(), runs: 0, build_time: FIRST_BUILD, test_time: timeout, last: None };
        let (test, environment) = (find_test(runner.directory(), test)?, job.tool.trace.environment.clone());
        Ok(Trials { runner, sandbox, test, product, environment, state: Mutex::new(state) })
    }

    pub fn scratch(&self) -> &Path {
        self.sandbox.scratch()
    }

    /// Writes a file for the tools to read.
    pub fn put(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.scratch().join(name);
        fs::write(&path, text).map_err(Error::cannot("write", &path))?;
        Ok(path)
    }

    pub fn runs(&self) -> usize {
        self.state().runs
    }

    /// The newest run of the test.
    pub fn last_test(&self) -> Option<Output> {
        self.state().last.clone()
    }

    /// Runs the command word for word, and sets the time that later builds get.
    pub fn build_as_typed(&self, words: &[String]) -> Result<Output> {
        let output = self.finish(self.program(words.to_vec(), FIRST_BUILD))?;
        self.state().build_time = (output.usage.cpu * SLACK).max(LEAST_TIME * 3);
        Ok(output)
    }

    /// Whether they all succeed. The product of an earlier build is gone in any case.
    pub fn build(&self, commands: &[Command]) -> Result<bool> {
        self.sandbox.discard(&self.product);
        commands.iter().try_fold(true, |is_well, it| Ok(is_well && self.finish(self.compiler(it))?.ending.is_success()))
    }

    /// Where the product really lies.
    pub fn made(&self) -> Option<PathBuf> {
        self.sandbox.made(&self.product)
    }

    /// For what these commands make.
    pub fn answer(&self, commands: &[Command]) -> Result<Answer> {
        if self.build(commands)? { self.answer_for_product(false) } else { Ok(Answer::Unknown) }
    }

    /// Runs the test even if the product is known. An error if the answer is not the one that it gave before.
    pub fn ask_again(&self, commands: &[Command], expected: Answer) -> Result<()> {
        let answer = if self.build(commands)? { self.answer_for_product(true)? } else { Answer::Unknown };
        let reason = "the test gives different answers for the same command, so no search can trust it; if the program \
            fails only at times, have the test run it until it does";
        if answer == expected { Ok(()) } else { Err(Error::Command(reason.into())) }
    }

    pub fn answer_for_product(&self, is_repeat: bool) -> Result<Answer> {
        let Some(bytes) = self.made().and_then(|path| fs::read(path).ok()) else { return Ok(Answer::Unknown) };
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        if let Some(&answer) = self.state().answers.get(&hasher.finish()).filter(|_| !is_repeat) {
            return Ok(answer);
        }
        let (answer, output) = self.test(&self.product, &[])?;
        let mut state = self.state();
        // A miscompiled program may well never end.
        if answer == Answer::Good {
            state.test_time = state.test_time.min((output.usage.cpu.max(output.usage.wall) * SLACK).max(LEAST_TIME));
        }
        state.answers.insert(hasher.finish(), answer);
        state.last = Some(output);
        Ok(answer)
    }

    /// For a file that stands in for the product.
    pub fn test_sanitized(&self, path: &Path) -> Result<(Answer, Output)> {
        self.test(path, &sanitizers::ENVIRONMENT)
    }

    pub fn passes_on_empty_file(&self) -> Result<bool> {
        self.sandbox.discard(&self.product);
        let name = Path::new("empty").with_extension(self.product.extension().unwrap_or_default());
        Ok(self.test(&self.put(&name.to_string_lossy(), "")?, &[])?.0 == Answer::Good)
    }

    fn test(&self, path: &Path, environment: &[(&str, &str)]) -> Result<(Answer, Output)> {
        let words = [&*self.test, path].map(|word| word.display().to_string());
        let mut program = self.program(words.into(), self.state().test_time);
        program.environment.extend(environment.iter().map(|(name, value)| (name.into(), value.into())));
        let output = self.finish(program)?;
        self.state().runs += 1;
        let answer = match output.ending {
            Ending::Exited(status) if status.success() => Answer::Good,
            Ending::Exited(status) if status.code() == Some(CANNOT_TELL) => Answer::Unknown,
            _ => Answer::Bad,
        };
        Ok((answer, output))
    }

    fn program(&self, words: Vec<String>, cpu: Duration) -> Program {
        self.sandbox.program(words, Limits { cpu, wall: cpu * 3, memory: self.runner.memory() })
    }

    fn compiler(&self, command: &Command) -> Program {
        let mut program = self.program(command.words().to_vec(), self.state().build_time);
        let environment = self.environment.iter().chain([&("LLVM_DISABLE_SYMBOLIZATION", "1")]);
        program.environment.extend(environment.map(|(name, value)| (name.into(), value.into())));
        program
    }

    fn finish(&self, program: Program) -> Result<Output> {
        self.runner.check_cancel()?;
        let cannot_run = Error::cannot("run", program.command[0].as_ref());
        let output = program.output(MOST_OUTPUT, &self.runner.cancel).map_err(cannot_run)?;
        self.runner.check_cancel().map(|()| output)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for Trials<'_> {
    fn listen(&self, command: &Command, read: &mut dyn FnMut(Line)) -> bool {
        self.sandbox.discard(&self.product);
        let Ok(mut process) = self.compiler(command).start(&self.runner.cancel) else { return false };
        loop {
            match process.next_event() {
                Ok(Event::Line(Stream::Stdout, line)) => read(Line::Stdout(line)),
                Ok(Event::Line(Stream::Stderr, line)) => read(Line::Stderr(line)),
                Ok(Event::Tick(_)) => {}
                Ok(Event::Ended(ending)) => return ending.is_success(),
                Err(_) => return false,
            }
        }
    }
}
