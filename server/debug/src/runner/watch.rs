//! Follows a run by its trace, stops it when it stalls, and has it print its stack.

use std::collections::VecDeque;
use std::process::ExitStatus;
use std::sync::atomic::Ordering;
use std::time::Duration;

use cyclens_process::{Ending, Event, Process, Sandbox, Stream};
use cyclens_toolchain::output::stack::{self, Stack};
use cyclens_toolchain::output::timeline::{MemoryTrend, Step, Timeline};
use cyclens_toolchain::output::{is_crash_report, is_error, is_out_of_memory};
use cyclens_toolchain::{Family, Trace};

use super::clock::Clock;
use super::{Case, Runner, next_event};
use crate::error::Result;

/// A symbolizer needs long for a large debug build.
const TIME_TO_PRINT_A_STACK: Duration = Duration::from_secs(30);
const TIME_BETWEEN_FRAMES: Duration = Duration::from_millis(60);
/// Enough for a backtrace and the message before it.
const LINES_KEPT: usize = 1200;
const LONGEST_LINE: usize = 1 << 16;
/// The watch stops a run. The process's own limits only stand behind that.
const NEVER: Duration = Duration::from_secs(1 << 22);

pub struct Watch<'a> {
    /// Asked at each tick whether to stop the run, and as what.
    pub until: &'a dyn Fn(&Timeline) -> Option<Outcome>,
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
    /// It was stopped while passes advanced.
    Advancing,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub outcome: Outcome,
    pub timeline: Timeline,
    pub stack: Stack,
    /// The last of stderr, without the trace.
    pub stderr: String,
    /// The first line that tells of an error, and the pass that was running.
    pub first_error: Option<(String, Option<Step>)>,
    /// The line that the runner was [seeking](Runner::seeking), if it came.
    pub sought_line: Option<String>,
}

impl Outcome {
    pub fn is_success(self) -> bool {
        matches!(self, Outcome::Exited(status) if status.success())
    }

    pub fn is_stall(self) -> bool {
        matches!(self, Outcome::Stalled | Outcome::OutOfMemory)
    }
}

impl Run {
    pub fn memory_trend(&self) -> Option<MemoryTrend> {
        if self.outcome == Outcome::OutOfMemory { self.timeline.memory_rise() } else { self.timeline.memory_trend() }
    }

    /// The tool's own words on what went wrong.
    pub fn complaint(&self) -> Option<&str> {
        let first = || self.stderr.lines().next().filter(|_| matches!(self.outcome, Outcome::Exited(_)));
        let line = self.first_error.as_ref().map(|(line, _)| &**line).or_else(first)?;
        Some(&line[..line.floor_char_boundary(300)])
    }
}

impl Runner {
    /// Runs a case with its tool's trace.
    pub fn watch(&self, case: &Case, watch: &Watch) -> Result<Run> {
        let tool = &case.job.tool;
        let traced = case.with(&tool.trace.options);
        self.in_sandbox(&traced, |sandbox, words| self.follow(sandbox, words, tool.family, &tool.trace, watch))
    }

    pub(super) fn follow(
        &self,
        sandbox: &Sandbox,
        words: Vec<String>,
        family: &dyn Family,
        trace: &Trace,
        watch: &Watch,
    ) -> Result<Run> {
        let mut program = self.program(sandbox, words, NEVER);
        // It needs room to print its stack.
        program.limits.memory = self.memory().saturating_add(self.memory().min(1 << 30));
        if watch.sample == Sample::Symbols {
            program.environment.clear();
        }
        program.environment.extend(trace.environment.iter().map(|(name, value)| (name.into(), value.into())));
        let mut process = self.start(program)?;
        let (mut timeline, mut clock, mut lines) = (Timeline::default(), Clock::default(), VecDeque::new());
        let (mut first_error, mut sought_line) = (None, None);
        self.shared.watched_runs.fetch_add(1, Ordering::Relaxed);
        let outcome = loop {
            match next_event(&mut process)? {
                Event::Line(_, line) if self.sought.as_ref().is_some_and(|sought| sought.is_match(line)) => {
                    sought_line = Some(shortened(line));
                    break Outcome::Advancing;
                }
                Event::Line(Stream::Stderr, line) if !timeline.read(line) => {
                    if first_error.is_none() && is_error(line) {
                        first_error = Some((shortened(line), timeline.newest_step().cloned()));
                    }
                    keep(&mut lines, line);
                }
                Event::Line(..) => {}
                Event::Tick(usage) => {
                    timeline.tick(clock.at(usage), usage.memory);
                    let is_full = usage.memory > self.memory();
                    let Some(outcome) = is_full.then_some(Outcome::OutOfMemory).or((watch.until)(&timeline)) else {
                        continue;
                    };
                    if watch.sample != Sample::None && outcome.is_stall() && process.abort() {
                        read_stack(&mut process, &mut lines)?;
                    }
                    break outcome;
                }
                Event::Ended(ending) => break outcome_of(ending, family, &lines),
            }
        };
        self.charge(clock.cost().max(process.usage().cpu));
        if !outcome.is_stall() {
            timeline.now = timeline.now.max(process.usage().cpu);
        }
        let stderr = Vec::from(lines).join("\n");
        Ok(Run { outcome, timeline, stack: Stack::read(&stderr), stderr, first_error, sought_line })
    }
}

fn shortened(line: &str) -> String {
    line[..line.floor_char_boundary(LONGEST_LINE)].to_owned()
}

fn keep(lines: &mut VecDeque<String>, line: &str) {
    if !line.is_empty() {
        lines.push_back(shortened(line));
        lines.drain(..lines.len().saturating_sub(LINES_KEPT));
    }
}

/// After an abort. LLVM's handler may return to the loop, block inside `malloc`, or not be there at all.
fn read_stack(process: &mut Process, lines: &mut VecDeque<String>) -> Result<()> {
    let (mut clock, mut heard) = (Clock::starting_at(process.usage()), process.usage());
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
                if usage.cpu > heard.cpu + wait && quiet_ticks > 10 || clock.has_waited() {
                    return Ok(());
                }
            }
            Event::Ended(_) => return Ok(()),
        }
    }
}

fn outcome_of(ending: Ending, family: &dyn Family, lines: &VecDeque<String>) -> Outcome {
    let says = |is_so: fn(&str) -> bool| lines.iter().any(|line| is_so(line));
    let is_crash_code = |status: ExitStatus| status.code().is_some_and(|code| family.is_crash_code(code));
    match ending {
        Ending::Exited(status) if status.success() => Outcome::Exited(status),
        Ending::Exited(_) if says(is_out_of_memory) => Outcome::OutOfMemory,
        Ending::Exited(status) if ending.crash().is_some() || is_crash_code(status) || says(is_crash_report) => {
            Outcome::Crashed(status)
        }
        Ending::Exited(status) => Outcome::Exited(status),
        Ending::MemoryLimit(_) => Outcome::OutOfMemory,
        Ending::CpuLimit(_) | Ending::WallLimit(_) | Ending::DiskLimit(_) | Ending::Cancelled => Outcome::Stalled,
    }
}
