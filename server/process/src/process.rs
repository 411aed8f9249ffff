//! A running program, and reading it as it runs.

use std::io;
use std::marker::PhantomData;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::cancel::{Cancel, Registration};
use crate::family::Family;
use crate::limits::{Ending, Limits, Usage};
use crate::pipes::{self, Message, Stream, Text};
use crate::sandbox::Visit;
use crate::stopwatch::Stopwatch;

const TICK: Duration = Duration::from_millis(10);
/// How long we wait for a pipe to close after its program's end. Only a process that escaped us could hold it open.
const LAST_WORDS: Duration = Duration::from_secs(2);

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
    visit: Option<Visit>,
    limits: Limits,
    cancel: Cancel,
    messages: Receiver<Message>,
    text: Text,
    /// How much of `text` has been given out.
    given: usize,
    stopwatch: Stopwatch,
    usage: Usage,
    peak_memory: u64,
    /// None right after a tick, so that a caller who is slow over ticks still gets lines.
    next_tick: Option<Instant>,
    ending: Option<Ending>,
    last_words: Duration,
    _registration: Registration,
    /// Linux ends the program with the thread that started it.
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl Process {
    pub(crate) fn start(
        mut command: Command,
        stdin: Option<Vec<u8>>,
        limits: Limits,
        visit: Option<Visit>,
        cancel: &Cancel,
    ) -> io::Result<Process> {
        command.stdin(if stdin.is_some() { Stdio::piped() } else { Stdio::null() });
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let registration = Registration::new();
        let mut family = Family::start(&mut command, limits)?;
        let stopwatch = Stopwatch::start();
        // A short queue holds a program that floods its output back, so that it cannot fill our memory.
        let (sender, messages) = mpsc::sync_channel(4);
        let leader = &mut family.leader;
        let (stdout, stderr) = leader.stdout.take().zip(leader.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        pipes::listen(stdout, Stream::Stdout, sender.clone())?;
        pipes::listen(stderr, Stream::Stderr, sender.clone())?;
        if let Some((pipe, bytes)) = leader.stdin.take().zip(stdin) {
            pipes::feed(pipe, bytes)?;
        }
        pipes::announce_exit(family.exit_waiter()?, sender)?;
        Ok(Process {
            family,
            visit,
            limits,
            cancel: cancel.clone(),
            messages,
            text: Text { stream: Stream::Stdout, lines: String::new(), is_piece: false },
            given: 0,
            stopwatch,
            usage: Usage::default(),
            peak_memory: 0,
            next_tick: None,
            ending: None,
            last_words: LAST_WORDS,
            _registration: registration,
            _stays_on_its_thread: PhantomData,
        })
    }

    /// Waits for what happens next. The limits are kept only while this is being called.
    pub fn next_event(&mut self) -> io::Result<Event<'_>> {
        while self.given == self.text.lines.len() {
            let now = Instant::now();
            if let Some(ending) = self.ending {
                match (!self.last_words.is_zero()).then(|| self.messages.recv_timeout(self.last_words)) {
                    Some(Ok(message)) => self.receive(message)?,
                    _ => {
                        self.last_words = Duration::ZERO;
                        return Ok(Event::Ended(ending));
                    }
                }
                self.last_words = self.last_words.saturating_sub(now.elapsed().clamp(TICK, LAST_WORDS / 8));
                continue;
            }
            let wait = self.next_tick.get_or_insert(now + TICK).checked_duration_since(now);
            match wait.and_then(|wait| self.messages.recv_timeout(wait).ok()) {
                Some(message) => self.receive(message)?,
                None => return self.tick().map(Event::Tick),
            }
        }
        let line = self.text.lines[self.given..].split_inclusive('\n').next().unwrap_or_default();
        self.given += line.len();
        Ok(Event::Line(self.text.stream, line.trim_end_matches(['\n', '\r'])))
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Sends SIGABRT to the busiest thread of the busiest process, on which LLVM's tools print where they are.
    /// False where there are no signals.
    pub fn abort(&mut self) -> bool {
        self.ending.is_none() && self.family.abort_busiest()
    }

    pub(crate) fn output(mut self, most_bytes: usize) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        loop {
            match self.next_event()? {
                Event::Line(stream, line) => {
                    let kept = if stream == Stream::Stdout { &mut stdout } else { &mut stderr };
                    if let Some(room @ 1..) = most_bytes.checked_sub(kept.len()) {
                        kept.push_str(&line[..line.floor_char_boundary(room)]);
                        kept.extend((line.len() >= room || !self.text.is_piece).then_some('\n'));
                    } else {
                        self.given = self.text.lines.len();
                    }
                }
                Event::Tick(_) => {}
                Event::Ended(ending) => return Ok(Output { ending, usage: self.usage, stdout, stderr }),
            }
        }
    }

    fn receive(&mut self, message: Message) -> io::Result<()> {
        match message {
            Message::Text(mut text) => {
                if let Some(visit) = &self.visit {
                    visit.restore_paths(&mut text.lines);
                }
                (self.text, self.given) = (text, 0);
                Ok(())
            }
            Message::Exited if self.ending.is_none() => self.end(None),
            Message::Exited => Ok(()),
        }
    }

    fn tick(&mut self) -> io::Result<Usage> {
        self.next_tick = None;
        let (cpu, memory) = self.family.measure();
        // A process that is on its way out has no memory.
        let memory = if memory == 0 { self.usage.memory } else { memory };
        let usage = Usage { cpu: cpu.max(self.usage.cpu), wall: self.stopwatch.elapsed(), memory };
        (self.usage, self.peak_memory) = (usage, self.peak_memory.max(memory));
        let most = self.limits.memory;
        let is_flood = self.visit.as_mut().is_some_and(|visit| visit.bytes_written() > most);
        if let Some(limit) = self.limits.exceeded_by(usage).or(is_flood.then_some(Ending::DiskLimit(most))) {
            // The news of its exit may be queued behind its output.
            self.end(Some(limit).filter(|_| !self.family.has_exited()))?;
        } else if self.cancel.is_cancelled() {
            self.end(None)?;
        }
        Ok(usage)
    }

    fn end(&mut self, limit: Option<Ending>) -> io::Result<()> {
        let wall = self.stopwatch.elapsed();
        let (ending, cpu, memory) = self.family.end()?;
        self.usage = Usage { cpu: cpu.max(self.usage.cpu), wall, memory: memory.max(self.peak_memory) };
        self.ending = Some(if self.cancel.is_cancelled() { Ending::Cancelled } else { limit.unwrap_or(ending) });
        Ok(())
    }
}
