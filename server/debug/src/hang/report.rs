//! What was found. A field that could not be found is empty, never a guess.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The user's own.
    pub command: Vec<String>,
    /// The file that `lines` count in, as the command names it.
    pub input: PathBuf,
    /// What the tool says of its version.
    pub version: Option<String>,
    pub verdict: Verdict,
    /// What the verdict rests on.
    pub evidence: String,
    pub pass: Option<String>,
    pub function: Option<String>,
    pub behaviour: Behaviour,
    pub behaviour_evidence: Option<String>,
    /// One turn of the loop, in order.
    pub rewrites: Vec<Rewrite>,
    /// The innermost frames that all samples share, innermost first.
    pub frames: Vec<String>,
    /// Those that the reproducer needs, from 1.
    pub lines: Vec<u32>,
    pub reproducer: Option<Reproducer>,
    /// The code of the rule that marks those lines.
    pub rule: Option<&'static str>,
    /// For a slow run, the passes that took most of it.
    pub times: Vec<PassTime>,
    /// Why something is missing.
    pub notes: Vec<String>,
    /// Where the Markdown was written. Only a hang or a crash has one.
    pub report_path: Option<PathBuf>,
    pub interrupted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    Hang,
    Slow,
    #[default]
    Finished,
    Crashed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Behaviour {
    Repeats,
    Grows,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rewrite {
    /// LLVM's rewrites and PDL's patterns have no name.
    pub pattern: Option<String>,
    pub op: String,
    pub line: Option<u32>,
    /// The lines of IR that it takes away and puts in, where a replay shows them.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reproducer {
    pub path: PathBuf,
    pub command: Vec<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassTime {
    pub pass: String,
    pub cpu: Duration,
    pub runs: usize,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["hang", "slow", "finished", "crashed"][self as usize]
    }

    pub fn is_fault(self) -> bool {
        matches!(self, Verdict::Hang | Verdict::Crashed)
    }
}

impl Behaviour {
    pub fn name(self) -> &'static str {
        ["repeats", "grows", "unknown"][self as usize]
    }
}
