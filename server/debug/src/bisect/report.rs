//! What was found. A field that could not be found is empty, never a guess.

use std::path::PathBuf;

use cyclens_process::Ending;
use cyclens_toolchain::steps::Side;

use crate::output::Reproducer;
use crate::patterns::Source;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The user's own.
    pub command: Vec<String>,
    /// What the tool says of its version.
    pub version: Option<String>,
    pub verdict: Verdict,
    /// Those that were tried and did not complain.
    pub sanitizers: Vec<SanitizerRun>,
    /// How many steps the compilation has.
    pub steps: usize,
    /// The step that first makes the result bad.
    pub step: Option<usize>,
    pub pass: Option<String>,
    pub function: Option<String>,
    /// As the tool logs it.
    pub pattern: Option<String>,
    /// Every place that the pattern's name fits.
    pub pattern_sources: Vec<Source>,
    /// Before and after the step.
    pub modules: Option<[(PathBuf, Side); 2]>,
    /// How often the test was run on each side of the step, with the same answers.
    pub agreeing_runs: usize,
    /// What the test says of the pass alone on the module before it. None if it could not be asked.
    pub is_bad_alone: Option<bool>,
    /// The user's command without that pattern or pass, which the test found good.
    pub workaround: Option<Vec<String>>,
    pub reproducer: Option<Reproducer>,
    pub notes: Vec<Note>,
    /// Of the test.
    pub runs: usize,
    pub interrupted: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Verdict {
    Found,
    UndefinedBehaviour {
        sanitizer: &'static str,
        words: String,
        source: Option<Source>,
    },
    Good,
    /// With every step skipped too. It has how the test ended then, and its last words.
    AlwaysBad(Ending, Option<String>),
    /// The result is good after the first of these steps and bad after the second, and nothing tells more.
    Undecided {
        good: usize,
        bad: usize,
        /// Each pass between them once, with its function. Those that are seen to change nothing are left out.
        suspects: Vec<(String, Option<String>)>,
    },
    /// It was interrupted before the search began.
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SanitizerRun {
    pub name: &'static str,
    /// False if its build could not be made, or failed the test with no complaint: it may not have run at all.
    pub is_clean: bool,
}

/// Why something is missing or less sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// The limits next to the step gave no answer, but no other step between the nearest that did changes the IR.
    NeighboursUnknown,
    /// The test needs the last passes of the pipeline, so they always ran.
    TailKept,
    /// The pass does it with none of its patterns.
    NoPattern,
    /// It changes so many functions, and which of them matters could not be told.
    SeveralFunctions(usize),
    NoModules,
    NoPassAlone,
    /// The test kept it: it is good as it is, and bad after the pass.
    ReducedByTest,
    /// The test cannot judge a candidate, so the function is kept whole.
    FunctionKept,
    PartlyReduced,
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Found => "found",
            Verdict::UndefinedBehaviour { .. } => "undefined-behaviour",
            Verdict::Good => "good",
            Verdict::AlwaysBad(..) => "always-bad",
            Verdict::Undecided { .. } | Verdict::Unknown => "undecided",
        }
    }
}
