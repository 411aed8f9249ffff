//! What was found. A field that could not be found is empty, never a guess.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use cyclens_toolchain::output::timeline::PassTime;

use super::Request;
use crate::output::Reproducer;
use crate::patterns::{Pattern, Unconverged};
use crate::replay::{Behaviour, Rewrite};
use crate::reproduce::{Failure, Measure};
use crate::runner::{FirstRuns, Outcome};

const MOST_TIMES: usize = 10;
/// A command that finishes sooner needs no profile.
const NOTICEABLE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The user's own.
    pub command: Vec<String>,
    /// The file that `lines` count in, as the command names it.
    pub input: PathBuf,
    /// What the tool says of its version.
    pub version: Option<String>,
    pub evidence: Evidence,
    pub pass: Option<String>,
    pub function: Option<String>,
    pub behaviour: Option<Behaviour>,
    /// The fewest that keep the loop going.
    pub patterns: Vec<Pattern>,
    /// One turn of the loop, in order.
    pub rewrites: Vec<Rewrite>,
    pub workaround: Option<Workaround>,
    pub others: Vec<OtherHang>,
    pub unconverged: Vec<Unconverged>,
    /// The innermost frames that all samples share, innermost first.
    pub frames: Vec<String>,
    /// Those that the reproducer needs, from 1.
    pub lines: Vec<u32>,
    pub reproducer: Option<Reproducer>,
    /// The code of the rule that marks those lines.
    pub rule: Option<&'static str>,
    /// For a run that is slow or takes seconds, the passes that took most of it.
    pub times: Vec<PassTime>,
    /// The time of the costliest pass on a smaller and a larger input.
    pub growth: Option<[Measure; 2]>,
    pub notes: Vec<Note>,
    pub interrupted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Hang,
    Slow,
    Finished,
    Crashed,
}

/// What the verdict rests on. Each text is the tool's own.
#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    Took(Duration),
    Failed(ExitStatus, Option<String>),
    Crashed(ExitStatus, Option<String>),
    /// Its passes still advanced after this time.
    Advancing(Duration),
    /// And when it reached this cap on memory.
    AdvancingOutOfMemory(u64),
    /// With no proof, it is not known yet whether that is a hang.
    Stalled(Stall, Option<Proof>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stall {
    InPass(Duration),
    GoingRound(Duration, Vec<String>),
    /// No trace told what the tool did.
    Silent(Duration),
    OutOfMemory(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    /// A hang: the same state returns.
    StateReturns,
    /// A hang: it stalls as well on so few lines.
    SmallInput(usize),
    /// A hang: it stalls on so many lines, and ends at once when any is taken away.
    Cliff(usize),
    /// Slow: it ends on a smaller input.
    Ends(Measure),
    /// Neither was seen.
    Undecided,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Workaround {
    /// On the user's own input, where it was seen to end.
    pub command: Vec<String>,
    pub kind: WorkaroundKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WorkaroundKind {
    DisablesPatterns(Vec<String>),
    LimitsRewrites,
    SkipsPass,
}

/// One that shows once the first is out of the way.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherHang {
    pub pass: Option<String>,
    pub function: Option<String>,
    pub patterns: Vec<Pattern>,
}

/// Why something is missing or less sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    NoReproducer,
    PartlyReduced,
    PatternsInferred,
    /// This build of LLVM cannot be stopped within the pass.
    NoTurn,
    ConvergenceUnchecked,
}

impl Default for Evidence {
    fn default() -> Evidence {
        Evidence::Took(Duration::ZERO)
    }
}

impl Report {
    /// What the first runs tell.
    pub(super) fn of(request: &Request, runs: &FirstRuns) -> Report {
        let (run, timeline) = (&runs.run, &runs.run.timeline);
        let complaint = run.complaint().map(str::to_owned);
        let failure = Failure::of(run);
        let stalled = |stall| Evidence::Stalled(stall, None);
        let evidence = match (run.outcome, &failure) {
            (Outcome::Exited(status), _) if status.success() => Evidence::Took(timeline.now),
            (Outcome::Exited(status), _) => Evidence::Failed(status, complaint),
            (Outcome::Crashed(status), _) => Evidence::Crashed(status, complaint),
            (Outcome::Advancing, _) => Evidence::Advancing(timeline.now),
            (Outcome::OutOfMemory, _)
                if timeline.first_progress.is_some() && timeline.stalled_for() < timeline.now / 10 =>
            {
                Evidence::AdvancingOutOfMemory(request.memory)
            }
            (Outcome::OutOfMemory, _) => stalled(Stall::OutOfMemory(request.memory)),
            (_, Some(Failure { step: Some(_), .. })) => stalled(Stall::InPass(timeline.stalled_for())),
            (_, Some(Failure { going_round, .. })) if !going_round.is_empty() => {
                stalled(Stall::GoingRound(timeline.stalled_for(), going_round.clone()))
            }
            (Outcome::Stalled, _) => stalled(Stall::Silent(timeline.stalled_for())),
        };
        let has_profile = timeline.now >= NOTICEABLE || !matches!(run.outcome, Outcome::Exited(_));
        let costly = runs.times.iter().take_while(|it| has_profile && it.cpu * 50 >= runs.times[0].cpu);
        let times = costly.take(MOST_TIMES).cloned().collect();
        let (command, input) = (request.command.clone(), runs.job.command.input().to_owned());
        Report { command, input, evidence, times, ..Report::default() }
    }

    /// None while it is not known whether a stall is a hang.
    pub fn decided(&self) -> Option<Verdict> {
        (!matches!(self.evidence, Evidence::Stalled(_, None))).then(|| self.verdict())
    }

    pub fn verdict(&self) -> Verdict {
        match self.evidence {
            Evidence::Took(_) | Evidence::Failed(..) => Verdict::Finished,
            Evidence::Crashed(..) => Verdict::Crashed,
            Evidence::Stalled(_, Some(Proof::StateReturns | Proof::SmallInput(_) | Proof::Cliff(_))) => Verdict::Hang,
            Evidence::Stalled(..) | Evidence::Advancing(_) | Evidence::AdvancingOutOfMemory(_) => Verdict::Slow,
        }
    }

    /// Whether there is anything to tell a bug tracker.
    pub fn is_worth_saving(&self) -> bool {
        self.verdict().is_fault() || self.reproducer.is_some()
    }

    /// Each pattern that is named anywhere in it.
    pub fn all_patterns(&self) -> impl Iterator<Item = &Pattern> {
        let later = self.others.iter().flat_map(|it| &it.patterns);
        self.patterns.iter().chain(later).chain(self.unconverged.iter().flat_map(|it| &it.patterns))
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["hang", "slow", "finished", "crashed"][self as usize]
    }

    pub fn is_fault(self) -> bool {
        matches!(self, Verdict::Hang | Verdict::Crashed)
    }
}
