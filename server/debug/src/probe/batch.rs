//! Runs many inputs in one process, and tells what became of each.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::time::Duration;

use cyclens_process::{Ending, Event, Stream};
use cyclens_toolchain::chunks::{self, Position};
use cyclens_toolchain::output::actions::Action;
use cyclens_toolchain::output::is_error;
use cyclens_toolchain::output::stack::Stack;

use crate::error::{Error, Result};
use crate::patterns::{ATTEMPTS_A_LINE, FEWEST_ATTEMPTS, LEAST_ATTEMPTS, USUAL_SCANS};
use crate::runner::{Case, Runner};

/// Of one input's stderr: enough for a backtrace.
const LINES_KEPT: usize = 400;

pub struct Batch<'a> {
    pub runner: &'a Runner,
    /// Its command takes many inputs in one file.
    pub case: &'a Case,
    /// The CPU time after which an input is a suspect.
    pub patience: Duration,
    pub is_over: &'a (dyn Fn() -> bool + Sync),
}

/// Each error is the first that the tool gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The run ended before this input, or before all was printed of it.
    Undecided,
    Invalid(Option<String>),
    /// A pass gave an error.
    Failed(Option<String>),
    Printed(String),
    Suspect(Symptom),
}

/// What a batch shows of a fault. It has yet to be seen in a run of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// A scan goes on and on.
    Loops(Attempts),
    /// Time passes, or memory fills, and nothing is logged.
    Stalls,
    /// With the site of the innermost frame.
    Crashes(Option<u16>),
    /// The driver came to its last scan.
    Unconverged(Attempts),
}

/// Each op with a pattern that is tried on it.
pub type Attempts = BTreeSet<(String, String)>;

/// What has been heard of one input.
#[derive(Default)]
struct Heard {
    printed: String,
    stderr: Vec<String>,
    has_begun: bool,
    /// Those of the newest scan.
    attempts: Vec<(String, String)>,
    is_in_last_scan: bool,
    unconverged: Option<Attempts>,
}

impl Batch<'_> {
    /// Unless the time is over, at least one input is decided.
    pub fn run(&self, inputs: &[&str]) -> Result<Vec<Outcome>> {
        let mut heard: Vec<Heard> = inputs.iter().map(|_| Heard::default()).collect();
        let (mut position, mut start_up) = (Position::default(), Vec::new());
        // The input that the tool is at, and the CPU time when it was first seen there.
        let (mut current, mut since) = (None, None);
        let mut suspect = None;
        let case = self.case.on(&chunks::join(inputs.iter().copied()));
        let limit = self.patience * (inputs.len() as u32 + 30);
        let ending = self.runner.observe(&case, limit, |event| {
            match event {
                Event::Line(Stream::Stderr, line) => match chunks::announced(line).filter(|&at| at < inputs.len()) {
                    Some(next) => {
                        // The line before it is the marker's own error.
                        current.and_then(|at: usize| heard[at].stderr.pop());
                        (current, since) = (Some(next), None);
                    }
                    None => {
                        let lines = current.map_or(&mut start_up, |at| &mut heard[at].stderr);
                        lines.extend((lines.len() < LINES_KEPT).then(|| line.to_owned()));
                    }
                },
                Event::Line(Stream::Stdout, line) if position.read(line) && position.input() < inputs.len() => {
                    let at = position.input();
                    heard[at].read(line);
                    let count = heard[at].attempts.len();
                    if count >= LEAST_ATTEMPTS && count >= LEAST_ATTEMPTS + ATTEMPTS_A_LINE * inputs[at].lines().count()
                    {
                        suspect = Some((at, heard[at].stall()));
                    }
                }
                Event::Tick(usage) if usage.cpu >= *since.get_or_insert(usage.cpu) + self.patience => {
                    suspect = current.map(|at| (at, heard[at].stall()));
                }
                Event::Tick(_) if (self.is_over)() => return ControlFlow::Break(()),
                _ => {}
            }
            if suspect.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let mut decided = position.input();
        match (ending, current) {
            (None, _) => {}
            (Some(ending), None) => {
                let words = start_up.first().cloned().unwrap_or_else(|| ending.to_string());
                return Err(Error::Command(format!("the command fails before it reads its input: {words}")));
            }
            (Some(ending), Some(at)) if ending.crash().is_some() => {
                suspect = Some((at, Symptom::Crashes(site(&Stack::read(&heard[at].stderr.join("\n"))))));
            }
            // A pass may also have ended the process.
            (Some(Ending::Exited(_)), Some(at)) => decided = at + 1,
            (Some(_), Some(at)) => suspect = Some((at, heard[at].stall())),
        }
        let outcome = |(at, heard): (usize, Heard)| match suspect.take_if(|(suspect, _)| *suspect == at) {
            Some((_, symptom)) => Outcome::Suspect(symptom),
            None if at < decided => heard.outcome(),
            None => Outcome::Undecided,
        };
        Ok(heard.into_iter().enumerate().map(outcome).collect())
    }
}

/// Where a stack overflows is chance.
pub fn site(stack: &Stack) -> Option<u16> {
    stack.frames.first().filter(|_| !stack.is_overflowing()).map(|frame| frame.site)
}

impl Heard {
    fn read(&mut self, line: &str) {
        match Action::read(line) {
            Some(Action::Attempt(attempt)) => self.attempts.push((attempt.op, attempt.pattern)),
            Some(Action::Scan(number)) => (self.is_in_last_scan, self.attempts) = (number == USUAL_SCANS, Vec::new()),
            Some(Action::ScanEnd) if self.is_in_last_scan => self.unconverged = Some(self.attempts.drain(..).collect()),
            Some(Action::Pass { .. }) => (self.has_begun, self.attempts) = (true, Vec::new()),
            // What follows the last pass is the result.
            Some(Action::PassEnd) => self.printed.clear(),
            Some(Action::ScanEnd) => {}
            None if line.starts_with("[thread ") => {}
            None => self.printed.extend([line, "\n"]),
        }
    }

    fn stall(&self) -> Symptom {
        let tail = self.attempts[self.attempts.len() / 2..].iter().cloned();
        if self.attempts.len() >= FEWEST_ATTEMPTS { Symptom::Loops(tail.collect()) } else { Symptom::Stalls }
    }

    fn outcome(self) -> Outcome {
        // Its place is one in the batch.
        let words = |line: &String| line.split_once("error: ").map_or(&**line, |(_, words)| words).to_owned();
        let error = self.stderr.iter().find(|line| is_error(line)).map(words);
        match self.unconverged {
            Some(attempts) => Outcome::Suspect(Symptom::Unconverged(attempts)),
            None if !self.printed.trim().is_empty() => Outcome::Printed(self.printed),
            None if self.has_begun => Outcome::Failed(error),
            None => Outcome::Invalid(error),
        }
    }
}
