//! Runs a pass again and again, stopped after one more step each time, to show what its steps do.

mod counter;
mod state;

use std::ops::ControlFlow;
use std::time::Duration;

pub use counter::turn_by_counter;
use cyclens_process::Ending;
use cyclens_toolchain::output::dumps::Dumps;
use cyclens_toolchain::output::timeline::{MemoryTrend, Step};
pub use state::{State, period};

use crate::error::Result;
use crate::runner::{Case, Runner};

/// More lines than the IR gains within one turn.
const LEAST_GROWTH: usize = 6;

/// One turn of a loop, in order.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub behaviour: Option<Behaviour>,
    pub rewrites: Vec<Rewrite>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rewrite {
    /// As the tool logs it. LLVM's rewrites and PDL's patterns have no name.
    pub pattern: Option<String>,
    pub op: String,
    pub line: Option<u32>,
    /// The lines of IR that it takes away and puts in, where a replay shows them.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// What a loop was seen to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// The same patterns meet the same ops, and leave the same IR.
    SameAttempts,
    /// After so many rewrites.
    StateReturns(usize),
    /// This debug counter has no end, and no step leaves a change.
    CounterRunsOn(String),
    /// The lines of IR after two numbers of steps.
    IrGrows {
        lines: [usize; 2],
        steps: [u64; 2],
    },
    Memory(MemoryTrend),
}

impl Behaviour {
    /// Judges by the lines after some steps, twice as many and four times as many.
    pub fn of_growth([small, middle, large]: [usize; 3], steps: [u64; 3]) -> Option<Behaviour> {
        let grows = small < middle && middle < large && large > small + LEAST_GROWTH;
        grows.then_some(Behaviour::IrGrows { lines: [small, large], steps: [steps[0], steps[2]] })
    }

    pub fn grows(&self) -> bool {
        matches!(self, Behaviour::IrGrows { .. } | Behaviour::Memory(MemoryTrend::Rises(..)))
    }

    /// Whether it shows that the loop can never end.
    pub fn is_endless(&self) -> bool {
        matches!(self, Behaviour::SameAttempts | Behaviour::StateReturns(_))
    }
}

/// One run of a pass on a case, which can be made again.
pub struct Replay<'a> {
    pub runner: &'a Runner,
    pub case: &'a Case,
    pub step: &'a Step,
}

impl Replay<'_> {
    pub fn time_limit(&self) -> Duration {
        self.step.began * 4 + Duration::from_millis(600)
    }

    /// What is printed after the step. None if the step does not end.
    pub fn state(&self, options: Vec<String>) -> Result<Option<State>> {
        self.state_with(options, |_| ControlFlow::Break(()))
    }

    /// `after` gets the lines from the end of that state on, until it has enough.
    pub fn state_with(
        &self,
        options: Vec<String>,
        mut after: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<Option<State>> {
        let (mut dumps, wanted) = (Dumps::of(&self.step.pass), self.step.earlier_runs + 1);
        let mut text = None;
        let ending = self.runner.listen_to_stderr(&self.case.with(options), self.time_limit(), |line| {
            // The next dump may be of the same pass, and would take this one's place.
            if text.is_none() && dumps.count == wanted && (dumps.is_complete() || line.contains("IR Dump ")) {
                text = Some(std::mem::take(&mut dumps.newest));
            }
            if text.is_some() {
                return after(line);
            }
            dumps.read(line);
            ControlFlow::Continue(())
        })?;
        let is_last = dumps.count == wanted && matches!(ending, Some(Ending::Exited(_)));
        Ok(text.or(is_last.then_some(dumps.newest)).as_deref().map(State::new))
    }
}
