//! Starting a program, and reading it as it runs.

use std::ffi::OsString;
use std::io;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::cancel::{Cancel, Registration};
use crate::family::Family;
use crate::limits::{Ending, Limits, Usage};
use crate::pipes::{self, Lines, Stream};

const TICK: Duration = Duration::from_millis(10);
/// How long a pipe is still read after its program's end. Only a process that escaped us could hold it open.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The program and its arguments. No shell sees them.
    pub command: Vec<OsString>,
    pub directory: Option<PathBuf>,
    /// Added to our own.
    pub environment: Vec<(OsString, OsString)>,
    /// With none, stdin is empty.
    pub stdin: Option<Vec<u8>>,
    pub limits: Limits,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Without its line end.
    Line(Stream, &'a str),
    /// Comes about a hundred times a second.
    Tick(Usage),
    /// Comes after the last line, and then for ever.
    Ended(Ending),
}

/// A running program. Dropping it ends the program and all that it started.
pub struct Process {
    family: Family,
    limits: Limits,
    cancel: Cancel,
    output: Receiver<Lines>,
    lines: Lines,
    /// How much of `lines` has been given out.
    given: usize,
    usage: Usage,
    next_tick: Instant,
    ending: Option<(Ending, Instant)>,
    _registration: Registration,
    /// Linux ends the program with the thread that started it.
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl Program {
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>, limits: Limits) -> Program {
        Program { command: command.into_iter().map(Into::into).collect(), limits, ..Program::default() }
    }

    /// Runs it to its end, and keeps the lines in about the first `most_bytes` of each stream.
    pub fn output(self, most_bytes: usize, cancel: &Cancel) -> io::Result<Output> {
        let mut process = self.start(cancel)?;
        let (mut stdout, mut stderr) = (String::new(), String::new());
        loop {
            match process.next_event()? {
                Event::Line(stream, line) => {
                    let kept = if stream == Stream::Stdout { &mut stdout } else { &mut stderr };
                    if let Some(room @ 1..) = most_bytes.checked_sub(kept.len()) {
                        kept.extend([&line[..line.floor_char_boundary(room)], "\n"]);
                    }
                }
                Event::Tick(_) => {}
                Event::Ended(ending) => return Ok(Output { ending, usage: process.usage, stdout, stderr }),
            }
        }
    }

    pub fn start(self, cancel: &Cancel) -> io::Result<Process> {
        let empty = || io::Error::new(io::ErrorKind::InvalidInput, "the command is empty");
        let (program, arguments) = self.command.split_first().ok_or_else(empty)?;
        let mut command = Command::new(program);
        command.args(arguments).envs(self.environment).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.stdin(if self.stdin.is_some() { Stdio::piped() } else { Stdio::null() });
        if let Some(directory) = self.directory {
            command.current_dir(directory);
        }
        let registration = Registration::new();
        let mut family = Family::start(&mut command, self.limits)?;
        let (sender, output) = mpsc::sync_channel(16);
        let leader = &mut family.leader;
        let (stdout, stderr) = leader.stdout.take().zip(leader.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        pipes::listen(stdout, Stream::Stdout, sender.clone())?;
        pipes::listen(stderr, Stream::Stderr, sender)?;
        if let Some((pipe, bytes)) = leader.stdin.take().zip(self.stdin) {
            pipes::feed(pipe, bytes)?;
        }
        Ok(Process {
            family,
            limits: self.limits,
            cancel: cancel.clone(),
            output,
            lines: (Stream::Stdout, String::new()),
            given: 0,
            usage: Usage::default(),
            next_tick: Instant::now() + TICK,
            ending: None,
            _registration: registration,
            _stays_on_its_thread: PhantomData,
        })
    }
}

impl Process {
    /// Waits for what happens next. The limits are kept only while this is being called.
    pub fn next_event(&mut self) -> io::Result<Event<'_>> {
        while self.given == self.lines.1.len() {
            let now = Instant::now();
            if self.ending.is_none() && now >= self.next_tick {
                self.next_tick = now + TICK;
                self.check()?;
                return Ok(Event::Tick(self.usage));
            }
            let deadline = self.ending.map_or(self.next_tick, |(_, at)| at + LAST_WORDS);
            let received = deadline.checked_duration_since(now).map(|wait| self.output.recv_timeout(wait));
            match (received, self.ending) {
                (Some(Ok(lines)), _) => (self.lines, self.given) = (lines, 0),
                (_, Some((ending, _))) => return Ok(Event::Ended(ending)),
                (Some(Err(RecvTimeoutError::Disconnected)), None) => {
                    std::thread::sleep(TICK / 4);
                    self.check()?;
                }
                (_, None) => {}
            }
        }
        let (stream, lines) = &self.lines;
        let line = lines[self.given..].split_inclusive('\n').next().unwrap_or_default();
        self.given += line.len();
        Ok(Event::Line(*stream, line.trim_end_matches(['\n', '\r'])))
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Sends SIGABRT to the busiest thread of the busiest process, on which LLVM's tools print where they are.
    /// False where there are no signals.
    pub fn abort(&mut self) -> bool {
        self.ending.is_none() && self.family.abort_busiest()
    }

    fn check(&mut self) -> io::Result<()> {
        let usage = self.family.measure();
        let memory = if usage.memory == 0 { self.usage.memory } else { usage.memory };
        self.usage = Usage { cpu: usage.cpu.max(self.usage.cpu), memory, ..usage };
        let cancelled = self.cancel.is_cancelled().then_some(Ending::Cancelled);
        let ending = cancelled.or(self.family.status()?.map(Ending::Exited)).or(self.limits.exceeded_by(usage));
        if let Some(ending) = ending {
            self.family.end();
            self.ending = Some((ending, Instant::now()));
        }
        Ok(())
    }
}
