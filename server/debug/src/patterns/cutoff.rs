//! Runs in which every pattern fails after some attempts. The log does not tell which attempts succeed, but these do:
//! to cut one off changes nothing if it would have failed.

use std::ops::ControlFlow;

use cyclens_toolchain::output::counters;

use crate::error::Result;
use crate::replay::{Replay, State};

pub(super) struct Cutoff {
    /// After the pass.
    pub state: State,
    /// Of the attempts and the scans in the whole run. A success that changes no IR still costs more of those.
    counts: Vec<u64>,
}

impl Cutoff {
    /// None if the pass does not end even so.
    pub fn after(replay: &Replay, attempts: usize) -> Result<Option<Cutoff>> {
        let Some(options) = options(replay, attempts) else { return Ok(None) };
        let mut counts = Vec::new();
        let state = replay.state_with(options, |line| {
            counts.extend(counters::count(line).map(|(_, count)| count));
            ControlFlow::Continue(())
        })?;
        Ok(state.map(|state| Cutoff { state, counts }))
    }

    pub fn is_like(&self, other: &Cutoff) -> bool {
        self.counts == other.counts && self.state.is_like(&other.state)
    }
}

pub(super) fn state_after(replay: &Replay, attempts: usize) -> Result<Option<State>> {
    options(replay, attempts).map_or(Ok(None), |options| replay.state(options))
}

/// Of the IR after all passes together.
pub(super) fn printed_lines(replay: &Replay, attempts: usize) -> Result<usize> {
    let Some(options) = options(replay, attempts) else { return Ok(0) };
    let mut lines = 0;
    replay.runner.listen_to_stderr(&replay.case.with(options), replay.time_limit(), |_| {
        lines += 1;
        ControlFlow::Continue(())
    })?;
    Ok(lines)
}

/// The state as a text that the tool can read.
pub(super) fn module_after(replay: &Replay, attempts: usize) -> Result<Option<String>> {
    let Some((options, hooks)) = options(replay, attempts).zip(replay.case.job.pattern_hooks()) else {
        return Ok(None);
    };
    Ok(replay.state([options, hooks.whole_module()].concat())?.map(|state| state.text))
}

pub(super) fn options(replay: &Replay, attempts: usize) -> Option<Vec<String>> {
    replay.case.job.pattern_hooks()?.stop_after(attempts)
}
