//! Runs the tool on inputs of ours, with its outputs out of harm's way, and watches it.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use super::folder::Folder;
use super::invocation::Invocation;
use super::readers::help::Offer;
use super::readers::stack::{self, Stack};
use super::request::{Error, Request, Result};
use super::timeline::Timeline;
use super::tool::{Family, Tool};
use cyclens_process::{Cancel, Ending, Event, Limits, Output, Process, Program, Stream, Usage};

/// A pause in which the tool gets no CPU time counts once it is longer than this, so that a deadlock is a hang too.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// A symbolizer needs long for a large debug build.
const TIME_TO_PRINT_A_STACK: Duration = Duration::from_secs(30);
const TIME_BETWEEN_FRAMES: Duration = Duration::from_millis(60);
/// Enough for a backtrace and the message before it.
const LINES_KEPT: usize = 1200;

pub struct Lab<'a> {
    pub request: &'a Request,
    pub folder: Folder,
    cancel: &'a Cancel,
    /// The CPU time of all runs so far.
    spent: Cell<Duration>,
}

/// A tool with the command for it.
#[derive(Clone, Debug)]
pub struct Job {
    pub tool: Tool,
    pub invocation: Invocation,
}

pub struct Watch<'a> {
    /// How long the run may go on without progress, as it stands.
    pub patience: &'a dyn Fn(&Timeline) -> Duration,
    /// It is stopped at its first progress after this.
    pub total: Duration,
    pub sample: Sample,
}

/// Whether a run that stalls is asked for its stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sample {
    None,
    Addresses,
    Symbols,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Exited(ExitStatus),
    Crashed(ExitStatus),
    Stalled,
    OutOfMemory,
    /// Its time ran out while passes advanced.
    Advancing,
}

pub struct Run {
    pub outcome: Outcome,
    pub timeline: Timeline,
    pub stack: Stack,
    /// The last of stderr, without the trace.
    pub stderr: String,
}

impl<'a> Lab<'a> {
    pub fn new(request: &'a Request, folder: Folder, cancel: &'a Cancel) -> Lab<'a> {
        Lab { request, folder, cancel, spent: Cell::default() }
    }

    pub fn spent(&self) -> Duration {
        self.spent.get()
    }

    /// Asks the command's tool what it offers. The whole command is run, since its first word may be a wrapper.
    pub fn job(&self, invocation: Invocation) -> Result<Job> {
        let mut job = Job { tool: Tool::offering(Offer::default()), invocation };
        job.tool = Tool::offering(Offer::read(&self.ask(&job, &["--help-hidden"])?.stdout));
        // `opt` lists the old pass manager's option, but refuses it beside the new one's passes.
        if job.tool.family == Family::Llvm && !self.ask(&job, &["-debug-pass=Executions"])?.ending.is_success() {
            job.tool.refuses_old_trace = self.ask(&job, &[])?.ending.is_success();
        }
        Ok(job)
    }

    /// Runs the command with more options, on an empty input.
    pub fn ask(&self, job: &Job, options: &[&str]) -> Result<Output> {
        let name = Path::new("empty").with_extension(job.invocation.input().extension().unwrap_or_default());
        let empty = self.folder.put(&name.to_string_lossy(), "")?;
        self.output(self.words(job, &empty, options.iter().map(|it| it.to_string()).collect()), Duration::from_secs(2))
    }

    /// The words that run a job on an input. All its outputs go to the scratch folder.
    pub fn words(&self, job: &Job, input: &Path, options: Vec<String>) -> Vec<String> {
        let scratch = |number| self.folder.scratch().join(format!("output-{number}")).display().to_string();
        let mut words = job.invocation.words(input, |number, _| scratch(number));
        // With no `-o`, a compiler would choose a file of the user's.
        if !job.invocation.has_main_output() && (job.invocation.has_source_input() || job.tool.offer.has("o")) {
            words.extend(["-o".to_owned(), scratch(0)]);
        }
        words.extend(job.tool.offered(&["-fno-crash-diagnostics"]));
        words.extend(options);
        words
    }

    /// For a run that is expected to end within `cpu`.
    pub fn output(&self, words: Vec<String>, cpu: Duration) -> Result<Output> {
        let name = words[0].clone();
        let output = self.program(words, cpu, Sample::None).output(1 << 30, self.cancel);
        let output = output.map_err(Error::cannot("run", name.as_ref()))?;
        self.charge(output.usage);
        if output.ending == Ending::Cancelled { Err(Error::Cancelled) } else { Ok(output) }
    }

    /// Gives `read` each line of either stream until it has enough. The result is None if it stopped the run.
    pub fn listen(
        &self,
        words: Vec<String>,
        cpu: Duration,
        mut read: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<Option<Ending>> {
        let mut process = self.start(self.program(words, cpu, Sample::None))?;
        let ending = loop {
            match next_event(&mut process)? {
                Event::Line(_, line) if read(line).is_break() => break None,
                Event::Ended(ending) => break Some(ending),
                _ => {}
            }
        };
        self.charge(process.usage());
        Ok(ending)
    }

    pub fn watch(&self, job: &Job, input: &Path, watch: &Watch) -> Result<Run> {
        let words = self.words(job, input, job.tool.trace_options());
        // The watch stops it. The runner's own limits only stand behind that.
        let mut program = self.program(words, watch.total.saturating_mul(8) + Duration::from_secs(600), watch.sample);
        program.limits.memory = self.request.memory.saturating_add(1 << 30);
        let mut process = self.start(program)?;
        let (mut timeline, mut clock, mut lines) = (Timeline::default(), Clock::default(), VecDeque::new());
        let outcome = loop {
            match next_event(&mut process)? {
                Event::Line(Stream::Stderr, line) if !timeline.read(line) => keep(&mut lines, line),
                Event::Line(..) => {}
                Event::Tick(usage) => {
                    timeline.tick(clock.at(usage), usage.memory);
                    let Some(outcome) = self.reason_to_stop(watch, &timeline, usage) else { continue };
                    if watch.sample != Sample::None && outcome != Outcome::Advancing && process.abort() {
                        read_stack(&mut process, &mut lines)?;
                    }
                    break outcome;
                }
                Event::Ended(ending) => break outcome_of(ending, &lines),
            }
        };
        self.charge(process.usage());
        let stderr = Vec::from(lines).join("\n");
        Ok(Run { outcome, timeline, stack: Stack::read(&stderr), stderr })
    }

    fn reason_to_stop(&self, watch: &Watch, timeline: &Timeline, usage: Usage) -> Option<Outcome> {
        // However long the start took, the passes get their turn.
        let total = timeline.first_progress.map(|first| watch.total.max(first + watch.total / 2));
        if usage.memory > self.request.memory {
            Some(Outcome::OutOfMemory)
        } else if timeline.stalled_for() >= (watch.patience)(timeline) {
            Some(Outcome::Stalled)
        } else {
            total.is_some_and(|total| timeline.last_progress >= total).then_some(Outcome::Advancing)
        }
    }

    fn program(&self, words: Vec<String>, cpu: Duration, sample: Sample) -> Program {
        let wall = cpu.saturating_mul(20).max(Duration::from_secs(30));
        let mut program = Program::new(words, Limits { cpu, wall, memory: self.request.memory });
        program.directory = Some(self.request.directory.clone()).filter(|path| !path.as_os_str().is_empty());
        // A tool that is killed leaves its temporary files behind.
        program.environment.push(("TMPDIR".into(), self.folder.scratch().into()));
        if sample != Sample::Symbols {
            program.environment.push(("LLVM_DISABLE_SYMBOLIZATION".into(), "1".into()));
        }
        program
    }

    fn start(&self, program: Program) -> Result<Process> {
        let cannot_run = Error::cannot("run", program.command[0].as_ref());
        program.start(self.cancel).map_err(cannot_run)
    }

    fn charge(&self, usage: Usage) {
        self.spent.update(|spent| spent + usage.cpu.max(Duration::from_millis(20)));
    }
}

fn next_event(process: &mut Process) -> Result<Event<'_>> {
    match process.next_event() {
        Ok(Event::Ended(Ending::Cancelled)) => Err(Error::Cancelled),
        event => event.map_err(|error| Error::Io("cannot watch the tool".to_owned(), error)),
    }
}

fn keep(lines: &mut VecDeque<String>, line: &str) {
    if !line.is_empty() {
        lines.push_back(line[..line.floor_char_boundary(1 << 16)].to_owned());
        lines.drain(..lines.len().saturating_sub(LINES_KEPT));
    }
}

/// After an abort. LLVM's handler may return to the loop, block inside `malloc`, or not be there at all.
fn read_stack(process: &mut Process, lines: &mut VecDeque<String>) -> Result<()> {
    let start = process.usage();
    let (mut clock, mut heard) = (Clock { busy: start, ..Clock::default() }, start);
    let (mut has_begun, mut has_frames, mut is_news, mut quiet_ticks) = (false, false, false, 0);
    loop {
        match next_event(process)? {
            Event::Line(Stream::Stderr, line) => {
                has_begun |= line.starts_with("Stack dump");
                is_news |= stack::is_frame(line);
                keep(lines, line);
            }
            Event::Line(Stream::Stdout, _) => {}
            Event::Tick(usage) => {
                if std::mem::take(&mut is_news) {
                    (has_frames, heard, quiet_ticks) = (true, usage, 0);
                }
                let wait = match (has_frames, has_begun) {
                    (true, _) => TIME_BETWEEN_FRAMES,
                    (false, true) => TIME_TO_PRINT_A_STACK,
                    (false, false) => Duration::from_millis(500),
                };
                clock.at(usage);
                // On a busy machine, the lines may be printed long before we get to read them.
                quiet_ticks += 1;
                if usage.cpu > heard.cpu + wait && quiet_ticks > 10 || clock.is_paused(usage) {
                    return Ok(());
                }
            }
            Event::Ended(_) => return Ok(()),
        }
    }
}

fn has_stack_dump(lines: &VecDeque<String>) -> bool {
    lines.iter().any(|line| line.starts_with("Stack dump") || line.contains("PLEASE submit a bug report"))
}

fn outcome_of(ending: Ending, lines: &VecDeque<String>) -> Outcome {
    let is_out_of_memory =
        |line: &String| line.contains("LLVM ERROR: out of memory") || line.contains("std::bad_alloc");
    match ending {
        Ending::Exited(status) if status.success() => Outcome::Exited(status),
        Ending::Exited(_) if lines.iter().any(is_out_of_memory) => Outcome::OutOfMemory,
        // A shell passes a signal on as a code above 128, and Windows gives an exception as a negative one.
        Ending::Exited(status) if has_stack_dump(lines) || !matches!(status.code(), Some(0..=128 | 160..)) => {
            Outcome::Crashed(status)
        }
        Ending::Exited(status) => Outcome::Exited(status),
        Ending::MemoryLimit(_) => Outcome::OutOfMemory,
        Ending::CpuLimit(_) | Ending::WallLimit(_) | Ending::DiskLimit(_) | Ending::Cancelled => Outcome::Stalled,
    }
}

/// CPU time, which a busy machine does not use up, plus long pauses.
#[derive(Default)]
struct Clock {
    /// When the tool last had CPU time.
    busy: Usage,
    paused: Duration,
}

impl Clock {
    fn at(&mut self, usage: Usage) -> Duration {
        if usage.cpu > self.busy.cpu {
            self.paused += self.pause(usage);
            self.busy = usage;
        }
        usage.cpu + self.paused + self.pause(usage)
    }

    fn pause(&self, usage: Usage) -> Duration {
        usage.wall.saturating_sub(self.busy.wall + LONGEST_PAUSE)
    }

    fn is_paused(&self, usage: Usage) -> bool {
        !self.pause(usage).is_zero()
    }
}
