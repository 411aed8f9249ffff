//! How a log ends: its last pass, and whether that finished.

use std::sync::Arc;

use cyclens_syntax::{Banner, Moment, Outcome};
use cyclens_toolchain::output::stack::Stack;
use foldhash::HashMap;

use crate::dump::{Dump, FunctionId};

#[derive(Clone, Debug, PartialEq)]
pub struct LastPass {
    pub pass: Arc<str>,
    pub position: usize,
    /// None for a pass on a module.
    pub function: Option<Arc<str>>,
    pub status: PassStatus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PassStatus {
    Finished,
    /// It began, and the log would show if it had ended.
    Unfinished,
    Failed,
    Crashed,
    /// It began, and the log does not show the ends of passes.
    Unknown,
}

impl PassStatus {
    pub fn is_finished(self) -> Option<bool> {
        (self != PassStatus::Unknown).then_some(self == PassStatus::Finished)
    }
}

/// Pairs the banners before passes with those after them.
#[derive(Default)]
pub(crate) struct Ending {
    latest: Option<LastPass>,
    /// The passes that began and have not ended, by their thread of work: in MLIR, a function or the module.
    running: HashMap<Option<FunctionId>, Vec<LastPass>>,
    has_pair: bool,
    /// Some pass that began surely ended with no banner.
    has_silent_end: bool,
}

impl Ending {
    const DEEPEST: usize = 8;

    pub fn add(&mut self, banner: &Banner, dump: &Dump, function: Option<Arc<str>>, thread: Option<FunctionId>) {
        let status = match (banner.outcome, banner.moment) {
            (Outcome::Ignored, _) | (_, Moment::Start) => return,
            (Outcome::Failed, _) => PassStatus::Failed,
            (Outcome::Crashed, _) => PassStatus::Crashed,
            (_, Moment::Before) => PassStatus::Unknown,
            (_, Moment::After | Moment::Never) => PassStatus::Finished,
        };
        let pass = LastPass { pass: dump.pass.clone(), position: dump.position, function, status };
        // No pass on a function is running while the module is printed.
        if thread.is_none() && self.running.keys().any(Option::is_some) {
            self.has_silent_end = true;
            self.running.retain(|thread, _| thread.is_none());
        }
        if status == PassStatus::Unknown {
            let running = self.running.entry(thread).or_default();
            self.has_silent_end |= running.len() == Self::DEEPEST;
            running.truncate(Self::DEEPEST - 1);
            running.push(pass.clone());
        } else if let Some(running) = self.running.get_mut(&thread)
            && let Some(index) = running.iter().rposition(|began| began.pass == pass.pass)
        {
            self.has_pair = true;
            self.has_silent_end |= index + 1 < running.len();
            running.truncate(index);
            if running.is_empty() {
                self.running.remove(&thread);
            }
        }
        self.latest = Some(pass);
    }

    /// Takes the report of a crash that follows the last dump.
    pub fn add_crash(&mut self, stack: &Stack, position: usize) {
        let running = self.last_pass().filter(|last| last.status != PassStatus::Finished);
        let named = stack.pass().map(|pass| {
            let function = stack.function().map(Arc::from);
            LastPass { pass: pass.into(), position, function, status: PassStatus::Crashed }
        });
        // Unless each pass has its banners, the report may be of one that came after the last of them.
        let crashed = if self.shows_ends() { running.or(named) } else { named.or(running) };
        self.latest = crashed.map(|pass| LastPass { status: PassStatus::Crashed, ..pass }).or(self.latest.take());
        self.running.clear();
    }

    fn shows_ends(&self) -> bool {
        self.has_pair && !self.has_silent_end && self.running.values().all(|running| running.len() == 1)
    }

    pub fn last_pass(&self) -> Option<LastPass> {
        let latest = self.latest.as_ref()?;
        let running = self.running.values().flatten().max_by_key(|pass| pass.position);
        Some(
            match running
                .filter(|_| self.shows_ends() && matches!(latest.status, PassStatus::Finished | PassStatus::Unknown))
            {
                Some(pass) => LastPass { status: PassStatus::Unfinished, ..pass.clone() },
                None => latest.clone(),
            },
        )
    }
}
