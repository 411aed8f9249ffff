//! Tries cuts, many at once and then fewer, until none is left that the oracle accepts.

use std::hash::Hash;

use crate::candidate::Candidate;
use crate::oracle::{Oracle, Stop};
use crate::trials::{Proposal, Trials};

use crate::cuts::{Cuts, apply};
use crate::form::{Form, Ir};
use crate::module::Module;
use crate::{blocks, entities, lines, ops, trimmings};

/// Deeper groups of lines go with those round them, or not at all.
const DEEPEST_GROUP: usize = 8;
/// Cuts only shrink a text or leave it, but two that leave it could undo each other.
const MOST_ROUNDS: usize = 12;

/// Where the fault probably is. A wrong hint costs a trial.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub function: Option<String>,
    /// Of the original, from 1.
    pub lines: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reduced {
    /// The original, if nothing smaller was accepted.
    pub best: Candidate,
    /// False if the oracle stopped the search.
    pub is_complete: bool,
    pub runs: usize,
}

type Kind = fn(&Module) -> Cuts<'_>;

/// The large cuts come first. A kind that a language lacks has no cuts in it.
const KINDS: [Kind; 11] = [
    entities::definitions,
    trimmings::trimmings,
    entities::unnamed,
    blocks::dead_blocks,
    blocks::branches,
    ops::ops,
    blocks::returns,
    blocks::joins,
    ops::forwardings,
    ops::last_ops,
    ops::parameters,
];

/// Makes `text`, which the oracle is taken to accept, as small as it can.
pub fn reduce(text: &str, form: Form, hints: &Hints, jobs: usize, oracle: &(impl Oracle + ?Sized)) -> Reduced {
    let (best, trials) = (Candidate::original(text), Trials::new(oracle, jobs));
    let mut search = Search { text: text.to_owned(), best, oracle, trials };
    let is_complete = rounds(&mut search, form, hints.function.as_deref()).is_ok();
    Reduced { best: search.best, is_complete, runs: search.trials.runs }
}

impl Proposal for Candidate {
    type Candidate = str;

    fn candidate(&self) -> &str {
        &self.text
    }

    fn identity(&self) -> impl Hash {
        &self.text
    }
}

fn rounds<O: Oracle + ?Sized>(search: &mut Search<O>, form: Form, function: Option<&str>) -> Result<(), Stop> {
    let text = &search.text.clone();
    if let (Form::Ir(ir), Some(function)) = (form, function) {
        search.choose(&entities::all_but(&Module::read(text, ir), function))?;
    }
    for _ in 0..MOST_ROUNDS {
        let before = search.text.clone();
        match form {
            Form::Ir(ir) => search.round(ir)?,
            Form::Lines => {
                for depth in 0..DEEPEST_GROUP {
                    search.choose(&lines::groups(&search.text.clone(), depth))?;
                }
            }
        }
        if search.text == before {
            break;
        }
    }
    Ok(())
}

struct Search<'a, O: ?Sized> {
    text: String,
    best: Candidate,
    oracle: &'a O,
    trials: Trials<'a, O>,
}

impl<O: Oracle + ?Sized> Search<'_, O> {
    fn round(&mut self, ir: Ir) -> Result<(), Stop> {
        let mut module = Module::read(&self.text, ir);
        for kind in KINDS.into_iter().chain([entities::everything as Kind, entities::module_braces]) {
            if self.choose(&kind(&module))? {
                module = Module::read(&self.text, ir);
            }
        }
        Ok(())
    }

    /// Whether any of the cuts was made.
    fn choose(&mut self, cuts: &Cuts) -> Result<bool, Stop> {
        let start = self.text.clone();
        let mut chosen = vec![false; cuts.count];
        let mut size = cuts.count;
        while size > 0 {
            let left: Vec<usize> = (0..cuts.count).filter(|&cut| !chosen[cut]).collect();
            for chunk in left.chunks(size) {
                chunk.iter().for_each(|&cut| chosen[cut] = true);
                let is_taken = self.offer(apply(&start, (cuts.edits)(&chosen)))?;
                chunk.iter().for_each(|&cut| chosen[cut] = is_taken);
            }
            // Among a few, halves would cost more trials than they save.
            let few = chosen.iter().filter(|chosen| !**chosen).count() <= 8;
            size = if size == 1 {
                0
            } else if few {
                1
            } else {
                size.div_ceil(2)
            };
        }
        Ok(self.text != start)
    }

    fn offer(&mut self, text: String) -> Result<bool, Stop> {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_end().is_empty()).map(|it| it.0).collect();
        let candidate = (text != self.text).then(|| Candidate { text: compact(&text), lines });
        let Some(best) = self.trials.first_accepted(std::iter::once(candidate), |_| true) else {
            return if self.trials.is_stopped { Err(Stop) } else { Ok(false) };
        };
        self.oracle.improved(&best);
        (self.text, self.best) = (text, best);
        Ok(true)
    }
}

/// Without the lines that the cuts left empty.
pub fn compact(text: &str) -> String {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

/// The lines that still say something, from 1.
pub fn needed_lines(text: &str) -> Vec<u32> {
    let says_something = |line: &str| line.contains(char::is_alphanumeric) && !line.starts_with("target ");
    (1..).zip(text.lines()).filter(|(_, line)| says_something(line)).map(|(number, _)| number).collect()
}
