//! Whether a function's latest changes go round in a circle, or only ever add to it.

use std::collections::VecDeque;

use cyclens_ir::wording;

use crate::dump::Dump;

/// The latest dumps that changed a function's text.
#[derive(Default)]
pub(crate) struct Versions {
    kept: VecDeque<Version>,
    /// The latest print was inside a module.
    was_in_module: bool,
    /// A hash of the comment that lists its attributes, whose group may keep its number when they change.
    attributes: Option<u64>,
}

struct Version {
    dump: Dump,
    hash: u64,
    lines: u32,
}

/// The same passes change a function again and again, up to its last dump.
#[derive(Debug, PartialEq)]
pub struct Trend {
    pub kind: TrendKind,
    /// The passes of one turn, in order.
    pub turn: Vec<Dump>,
    /// Counted among the versions kept, so there may have been more.
    pub turns: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrendKind {
    /// Each turn gives back the text that it started from.
    Repeats,
    /// Each turn adds lines.
    Grows { from: u32, to: u32 },
}

impl Versions {
    const MOST: usize = 36;
    /// An ordinary pipeline forms and dissolves a loop's canonical form once or twice in a row.
    const FEWEST_TURNS: usize = 3;

    pub fn add(&mut self, dump: &Dump, hash: u64, lines: u32, is_in_module: bool) {
        // A function that is printed alone has other numbers and indentation, which are no pass's work.
        if let Some(last) =
            self.kept.back_mut().filter(|last| last.lines == lines && self.was_in_module != is_in_module)
        {
            last.hash = hash;
            return;
        }
        if self.kept.len() == Self::MOST {
            self.kept.pop_front();
        }
        self.kept.push_back(Version { dump: dump.clone(), hash, lines });
    }

    /// Tells whether they have changed.
    pub fn replace_attributes(&mut self, hash: u64) -> bool {
        self.attributes.replace(hash) != Some(hash)
    }

    pub fn set_scope(&mut self, is_in_module: bool) {
        self.was_in_module = is_in_module;
    }

    pub fn hash(&self) -> Option<u64> {
        self.kept.back().map(|version| version.hash)
    }

    pub fn lines(&self) -> u32 {
        self.kept.back().map_or(0, |version| version.lines)
    }

    pub fn trend(&self) -> Option<Trend> {
        (1..=Self::MOST / Self::FEWEST_TURNS).find_map(|period| {
            let repeats = self.turns(period, |old, new| old.hash == new.hash);
            let grows = self.turns(period, |old, new| old.lines < new.lines);
            let turns = Some(repeats.max(grows)).filter(|&turns| turns >= Self::FEWEST_TURNS)?;
            let first = self.kept.len() - 1 - turns * period;
            let growth = TrendKind::Grows { from: self.kept[first].lines, to: self.lines() };
            let turn = self.kept.range(first + 1..=first + period).map(|version| version.dump.clone()).collect();
            Some(Trend { kind: if repeats >= grows { TrendKind::Repeats } else { growth }, turn, turns })
        })
    }

    /// How many turns of `period` changes lead up to the latest, with the same passes and with `holds` of each.
    fn turns(&self, period: usize, holds: impl Fn(&Version, &Version) -> bool) -> usize {
        let pairs = || self.kept.iter().rev().skip(period).zip(self.kept.iter().rev());
        let same_passes = period + pairs().take_while(|(old, new)| old.dump.pass == new.dump.pass).count();
        pairs().step_by(period).take_while(|(old, new)| holds(old, new)).count().min(same_passes / period)
    }
}

impl Trend {
    pub fn sentence(&self) -> String {
        let passes = wording::list(self.turn.iter(), |dump| wording::shortened(&dump.pass).into_owned());
        match self.kind {
            TrendKind::Repeats => format!("Returns to an earlier text under {passes}, {} times in a row", self.turns),
            TrendKind::Grows { from, to } => {
                format!("Keeps growing under {passes}, {} times in a row ({from} to {to} lines)", self.turns)
            }
        }
    }
}
