//! What a comparison gives.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Range};

use cyclens_ir::nesting::NestKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    /// Never said of a line, which is removed and added.
    Changed,
    Added,
    Removed,
}

impl Change {
    pub fn name(self) -> &'static str {
        ["same", "changed", "added", "removed"][self as usize]
    }
}

/// Of ops. One that changed is removed and added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub added: usize,
    pub removed: usize,
}

impl Counts {
    pub(crate) const ADDED: Counts = Counts { added: 1, removed: 0 };
    pub(crate) const REMOVED: Counts = Counts { added: 0, removed: 1 };
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        (self.added, self.removed) = (self.added + other.added, self.removed + other.removed);
    }
}

/// How one entity differs. Offsets are into the whole text of their side.
#[derive(Clone, Debug)]
pub struct Diff {
    /// With no sigil or quotes. Empty for what has no name.
    pub name: String,
    /// The name as written.
    pub spelling: String,
    pub scope: String,
    pub is_function: bool,
    pub change: Change,
    pub before: Option<Range<usize>>,
    pub after: Option<Range<usize>>,
    /// One side leaves out the metadata and attribute groups that it names, so their contents were not compared.
    pub is_partial: bool,
    /// By their names. A function's header counts only where it changed.
    pub ops: BTreeMap<String, Counts>,
    pub loops: Vec<LoopChange>,
    /// Both sides in full, in the names of the second. What only the first has gets `.old` where its name is taken.
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub change: Change,
    pub text: String,
    pub before: Option<usize>,
    pub after: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopChange {
    /// As the lines name it: `%loop`, `^bb1`, `scf.for`.
    pub title: String,
    pub change: Change,
    /// Its kind and the offset of its header, on each side that has it.
    pub before: Option<(NestKind, usize)>,
    pub after: Option<(NestKind, usize)>,
    /// Those of the loops inside it are left out.
    pub counts: Counts,
}

impl LoopChange {
    pub fn offsets(&self) -> [Option<usize>; 2] {
        [self.before, self.after].map(|place| place.map(|(_, offset)| offset))
    }
}

impl Diff {
    /// Where it starts on each side.
    pub fn offsets(&self) -> [Option<usize>; 2] {
        [&self.before, &self.after].map(|range| range.as_ref().map(|range| range.start))
    }

    pub fn counts(&self) -> Counts {
        let mut total = Counts::default();
        self.ops.values().for_each(|&counts| total += counts);
        total
    }

    /// The runs of lines that differ, each with up to `context` others on either side.
    pub fn hunks(&self, context: usize) -> Vec<&[Line]> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (index, _) in self.lines.iter().enumerate().filter(|(_, line)| line.change != Change::Same) {
            let end = self.lines.len().min((index + 1).saturating_add(context));
            match (index.saturating_sub(context), ranges.last_mut()) {
                (start, Some(last)) if start <= last.end => last.end = end,
                (start, _) => ranges.push(start..end),
            }
        }
        ranges.into_iter().map(|range| &self.lines[range]).collect()
    }

    /// The two sides, as texts on which a plain diff of lines gives this one.
    pub fn texts(&self) -> [String; 2] {
        [Change::Added, Change::Removed].map(|absent| {
            self.lines.iter().filter(|line| line.change != absent).flat_map(|line| [&line.text, "\n"]).collect()
        })
    }
}
