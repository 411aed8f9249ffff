//! Which stretches of a text have changed since it was last read.

use std::ops::Range;

/// Disjoint changes, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Damage(Vec<Change>);

/// A range of the old text, and the range of the new text that stands in its place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Where an offset of the old text now is, given all the changes before it.
pub(crate) fn to_new(before: &[Change], old: usize) -> usize {
    before.last().map_or(old, |last| old - last.old.end + last.new.end)
}

pub(crate) fn to_old(before: &[Change], new: usize) -> usize {
    before.last().map_or(new, |last| new - last.new.end + last.old.end)
}

impl FromIterator<Change> for Damage {
    fn from_iter<Changes: IntoIterator<Item = Change>>(changes: Changes) -> Damage {
        Damage(changes.into_iter().collect())
    }
}

/// How many bytes two texts share at their starts, and how many of the rest at their ends. Both are whole characters.
pub(crate) fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    let same = |(a, b): &(u8, u8)| a == b;
    let prefix = new.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
    let suffix = old[prefix..].bytes().rev().zip(new[prefix..].bytes().rev()).take_while(same).count();
    (prefix, new.len() - new.ceil_char_boundary(new.len() - suffix))
}

impl Damage {
    /// Past this many changes, tracking them apart costs more than reading what lies between.
    const MOST_CHANGES: usize = 256;

    pub fn changes(&self) -> &[Change] {
        &self.0
    }

    pub fn new_bytes(&self) -> usize {
        self.0.iter().map(|change| change.new.len()).sum()
    }

    /// Notes that `range` of the current text was replaced by `length` bytes.
    pub fn add(&mut self, range: Range<usize>, length: usize) {
        let changes = &mut self.0;
        let merged = if changes.len() < Self::MOST_CHANGES {
            changes.partition_point(|change| change.new.end < range.start)
                ..changes.partition_point(|change| change.new.start <= range.end)
        } else {
            0..changes.len()
        };
        let touched = &changes[merged.clone()];
        let start = touched.first().map_or(range.start, |first| first.new.start.min(range.start));
        let end = touched.last().map_or(range.end, |last| last.new.end.max(range.end));
        let old = to_old(&changes[..merged.start], start)..to_old(&changes[..merged.end], end);
        let moved = |offset: usize| offset + length - range.len();
        for later in &mut changes[merged.end..] {
            later.new = moved(later.new.start)..moved(later.new.end);
        }
        changes.splice(merged, [Change { old, new: start..moved(end) }]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_edits_merge_and_far_ones_stay_apart() {
        let mut damage = Damage::default();
        damage.add(100..102, 5);
        damage.add(10..20, 0);
        damage.add(94..99, 1);
        assert_eq!(damage.changes(), [Change { old: 10..20, new: 10..10 }, Change { old: 100..106, new: 90..95 }]);
    }
}
