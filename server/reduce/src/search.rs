//! Tries cuts, many at once and then fewer, until none is left that the judge accepts.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use crate::cuts::{Cuts, apply};
use crate::form::{Form, Ir};
use crate::module::Module;
use crate::{blocks, entities, lines, ops, trimmings};

/// Deeper groups of lines go with those round them, or not at all.
const DEEPEST_GROUP: usize = 8;
/// Cuts only shrink a text or leave it, but two that leave it could undo each other.
const MOST_ROUNDS: usize = 12;

pub trait Judge {
    type Stop;

    fn accepts(&mut self, text: &str) -> Result<bool, Self::Stop>;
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

/// The judge keeps the best text: it is the last that it accepted. `function` is likely to be all that matters.
pub fn reduce<J: Judge>(text: &str, form: Form, function: Option<&str>, judge: &mut J) -> Result<(), J::Stop> {
    let mut search = Search { text: text.to_owned(), judge, refused: HashSet::new(), hasher: RandomState::new() };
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

struct Search<'a, J> {
    text: String,
    judge: &'a mut J,
    refused: HashSet<u64>,
    hasher: RandomState,
}

impl<J: Judge> Search<'_, J> {
    fn round(&mut self, ir: Ir) -> Result<(), J::Stop> {
        let mut module = Module::read(&self.text, ir);
        for kind in KINDS.into_iter().chain([entities::everything as Kind, entities::module_braces]) {
            if self.choose(&kind(&module))? {
                module = Module::read(&self.text, ir);
            }
        }
        Ok(())
    }

    /// Whether any of the cuts was made.
    fn choose(&mut self, cuts: &Cuts) -> Result<bool, J::Stop> {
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

    fn offer(&mut self, text: String) -> Result<bool, J::Stop> {
        if text == self.text {
            return Ok(false);
        }
        let hash = self.hasher.hash_one(compact(&text));
        if self.refused.contains(&hash) {
            return Ok(false);
        }
        let is_accepted = self.judge.accepts(&text)?;
        if is_accepted {
            self.text = text;
        } else {
            self.refused.insert(hash);
        }
        Ok(is_accepted)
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
