//! MLIR's rewrite patterns in a running tool: which of them go round, which keep the driver busy, where they are
//! written, and how to get round them.

mod cutoff;
mod inference;
mod log;
mod ring;
mod sources;

mod unconverged;

pub use log::Round;
pub(crate) use log::{ATTEMPTS_A_LINE, FEWEST_ATTEMPTS, LEAST_ATTEMPTS};
pub use ring::Ring;
pub use sources::{Source, Sources};
pub(crate) use unconverged::USUAL_SCANS;
pub use unconverged::{Convergence, Unconverged, convergence};

use cyclens_reduce::Module;
use cyclens_toolchain::output::actions::Attempt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// As the tool logs it.
    pub name: String,
    /// One that it was seen to rewrite.
    pub op: String,
    /// Every place that its name fits, once [`Sources`] has been asked.
    pub sources: Vec<Source>,
}

impl Pattern {
    /// None for a pattern with no name.
    fn of(attempt: &Attempt) -> Option<Pattern> {
        let pattern = || Pattern { name: attempt.pattern.clone(), op: attempt.op.clone(), sources: Vec::new() };
        (!attempt.pattern.is_empty()).then(pattern)
    }

    /// Each name once, in the order of the attempts.
    fn of_all<'a>(attempts: impl IntoIterator<Item = &'a Attempt>) -> Vec<Pattern> {
        let mut patterns: Vec<Pattern> = Vec::new();
        for pattern in attempts.into_iter().filter_map(Pattern::of) {
            if patterns.iter().all(|known| known.name != pattern.name) {
                patterns.push(pattern);
            }
        }
        patterns
    }

    pub fn names(patterns: &[Pattern]) -> Vec<String> {
        patterns.iter().map(|pattern| pattern.name.clone()).collect()
    }

    /// Its place, if only one fits.
    pub fn source(&self) -> Option<&Source> {
        self.sources.first().filter(|_| self.sources.len() == 1)
    }
}

/// The innermost function that holds a line.
fn function_at(module: &Module, line: u32) -> Option<String> {
    let offset = module.text.split_inclusive('\n').take(line as usize).map(str::len).sum::<usize>().checked_sub(2)?;
    let holding = module.functions().filter(|(item, op, _)| item.place(item.tree[*op].span).range().contains(&offset));
    holding.last().map(|(.., name)| name)
}
