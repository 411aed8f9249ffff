//! Goes round the table of reductions until none has a chunk that the oracle lets go.

use std::cell::{Cell, LazyCell};
use std::hash::Hash;

use crate::candidate::Candidate;
use crate::chunks::Chunk;
use crate::form::Form;
use crate::module::Module;
use crate::oracle::Oracle;
use crate::parts::Draft;
use crate::reductions::REDUCTIONS;
use crate::size::Size;
use crate::trials::{Proposal, Trials};
use crate::validity::broken_rules;

/// At first a reduction makes at most so many chunks of its parts, and then leaves the large gains to the next.
const FIRST_MOST_CHUNKS: usize = 12;

/// Where the fault probably is. A wrong hint costs a few trials.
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

/// Makes `text`, which the oracle is taken to accept, as small as it can.
pub fn reduce(text: &str, form: Form, hints: &Hints, jobs: usize, oracle: &(impl Oracle + ?Sized)) -> Reduced {
    let (mut best, mut trials) = (read(Candidate::original(text), form, hints), Trials::new(oracle, jobs));
    let (mut most_chunks, mut from, mut size_before_round) = (FIRST_MOST_CHUNKS, Place::START, Size::of(&best));
    let mut streak = 0;
    while !trials.is_stopped {
        let (size, is_coarse, broken) = (Size::of(&best), Cell::new(false), LazyCell::new(|| broken_rules(&best)));
        let is_worth_a_trial = |step: &Step| {
            let module = Module::of(step.candidate.clone(), form);
            let is_allowed = |rules| broken.as_ref().is_none_or(|allowed| allowed.is_superset(&rules));
            Size::of(&module) < size && broken_rules(&module).is_none_or(is_allowed)
        };
        if let Some(step) = trials.first_accepted(steps(&best, from, most_chunks, &is_coarse), is_worth_a_trial) {
            oracle.improved(&step.candidate);
            // Several successes in a row show that the chunks are too small.
            streak = if step.place == from { streak + 1 } else { 0 };
            (best, from) = (read(step.candidate, form, hints), step.place);
            if streak >= 2 {
                from.chunk.size = from.chunk.size.saturating_mul(2);
            }
            continue;
        }
        if size == size_before_round && !is_coarse.get() {
            break;
        }
        if size.bytes > size_before_round.bytes / 4 * 3 {
            most_chunks = most_chunks.saturating_mul(4);
        }
        (from, size_before_round) = (Place::START, size);
    }
    Reduced { best: best.candidate(), is_complete: !trials.is_stopped, runs: trials.runs }
}

fn read(candidate: Candidate, form: Form, hints: &Hints) -> Module {
    let (mut offsets, mut start) = (Vec::new(), 0);
    for (line, origin) in candidate.text.split_inclusive('\n').zip(&candidate.lines) {
        offsets.extend(hints.lines.contains(origin).then(|| start + line.len() - line.trim_start().len()));
        start += line.len();
    }
    let mut module = Module::of(candidate, form);
    (module.suspect_function, module.suspect_offsets) = (hints.function.clone(), offsets);
    module
}

/// How far a round has come.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    reduction: usize,
    chunk: Chunk,
}

impl Place {
    const START: Place = Place { reduction: 0, chunk: Chunk::ALL };
}

struct Step {
    place: Place,
    candidate: Candidate,
}

impl Proposal for Step {
    type Candidate = str;

    fn candidate(&self) -> &str {
        &self.candidate.text
    }

    fn identity(&self) -> impl Hash {
        &self.candidate.text
    }
}

/// The rest of a round, if all its trials fail. Sets `is_coarse` if it leaves out chunks as too many.
fn steps<'a>(
    module: &'a Module,
    from: Place,
    most_chunks: usize,
    is_coarse: &'a Cell<bool>,
) -> impl Iterator<Item = Option<Step>> + 'a {
    let reductions = REDUCTIONS.iter().enumerate().skip(from.reduction);
    reductions.filter(|(_, it)| it.forms.contains(&module.form)).flat_map(move |(index, reduction)| {
        let parts = (reduction.parts)(module);
        let (count, first) =
            (parts.count, if parts.are_alternatives { Chunk { size: 1, start: 0 } } else { Chunk::ALL });
        let resumed = Chunk { size: from.chunk.size.min(first.size), ..from.chunk };
        let chunks = if index == from.reduction { resumed } else { first }.onward(count);
        let are_few = move |chunk: &Chunk| {
            let are_few = count.div_ceil(chunk.size) <= most_chunks;
            is_coarse.set(is_coarse.get() || !are_few);
            are_few
        };
        let step = move |chunk: Chunk| {
            let mut draft = Draft::new(module);
            parts.take_away(chunk.range(count), &mut draft);
            Some(Step { place: Place { reduction: index, chunk }, candidate: reduction.mending.finish(draft)? })
        };
        chunks.take_while(are_few).map(step).chain([None])
    })
}
