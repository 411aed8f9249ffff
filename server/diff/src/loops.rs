//! Which loops came, went or changed.

use std::cmp::Reverse;

use cyclens_ir::nesting::NestId;
use cyclens_syntax::OpId;
use foldhash::{HashMap, HashSet};

use crate::matching::Matching;
use crate::reading::body::LineKind;
use crate::report::{Change, Counts, LoopChange};
use crate::side::Side;

/// The innermost loop that an op is, or is in.
fn nest_of_op(side: &Side, op: OpId) -> Option<NestId> {
    side.code.nest_of_loop(op).or_else(|| side.code.nest_around(side.code.tree[op].block))
}

/// For each line, its innermost loop.
fn nests_of_lines(side: Option<&Side>) -> Vec<Option<NestId>> {
    let Some(side) = side else { return Vec::new() };
    let nests = side.body.lines.iter().map(|line| match line.kind {
        LineKind::Label | LineKind::Property => side.code.nest_around(line.block),
        LineKind::Header | LineKind::Op | LineKind::RegionEnd => nest_of_op(side, line.op),
    });
    nests.collect()
}

/// Two loops are the same one if they share more lines with each other than with any other.
fn counterparts([before, after]: &[Vec<Option<NestId>>; 2], matching: &Matching) -> HashMap<NestId, NestId> {
    let mut shared: HashMap<(NestId, NestId), usize> = HashMap::default();
    for pair in matching.same.iter().filter_map(|&(old, new)| before[old].zip(after[new])) {
        *shared.entry(pair).or_default() += 1;
    }
    let mut shared = Vec::from_iter(shared);
    shared.sort_unstable_by_key(|&(pair, lines)| (Reverse(lines), pair));
    let (mut earlier, mut taken) = (HashMap::default(), HashSet::default());
    for ((old, new), _) in shared {
        if !earlier.contains_key(&new) && taken.insert(old) {
            earlier.insert(new, old);
        }
    }
    earlier
}

/// The loops that went, then the others, each in the order of their text. `changed` are the ops that differ.
pub fn changes(sides: [Option<&Side>; 2], matching: &Matching, changed: &[Vec<OpId>; 2]) -> Vec<LoopChange> {
    let nests = sides.map(nests_of_lines);
    let earlier = counterparts(&nests, matching);
    // For each loop of a side, how many of its lines are not in its counterpart, and how many of its ops differ.
    let mut tallies: [HashMap<NestId, (usize, usize)>; 2] = Default::default();
    for (index, side) in sides.into_iter().enumerate().filter_map(|(index, side)| Some((index, side?))) {
        nests[index].iter().flatten().for_each(|&nest| tallies[index].entry(nest).or_default().0 += 1);
        let ops = changed[index].iter().filter_map(|&op| nest_of_op(side, op));
        ops.for_each(|nest| tallies[index].entry(nest).or_default().1 += 1);
    }
    let shared = matching.same.iter().filter_map(|&(old, new)| nests[0][old].zip(nests[1][new]));
    for (old, new) in shared.filter(|(old, new)| earlier.get(new) == Some(old)) {
        tallies[0].entry(old).or_default().0 -= 1;
        tallies[1].entry(new).or_default().0 -= 1;
    }
    let kept: HashSet<NestId> = earlier.values().copied().collect();
    let gone = tallies[0].keys().filter(|nest| !kept.contains(nest)).map(|&nest| [Some(nest), None]);
    let others = tallies[1].keys().map(|nest| [earlier.get(nest).copied(), Some(*nest)]);
    let describe = |pair: [Option<NestId>; 2]| {
        let [before, after] = [0, 1].map(|index| sides[index].zip(pair[index]));
        let [(lines_before, removed), (lines_after, added)] =
            [0, 1].map(|index| pair[index].map_or((0, 0), |nest| tallies[index][&nest]));
        let title = after.or(before).map(|(side, nest)| side.code.nest_title(nest))?;
        let place =
            |(side, nest): (&Side, NestId)| (side.code.nest_kind(nest), side.offset(side.code.nest_anchor(nest).start));
        let (before, after) = (before.map(place), after.map(place));
        let change = match (before, after) {
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            (Some((was, _)), Some((is, _))) if was == is && lines_before + lines_after == 0 => return None,
            _ => Change::Changed,
        };
        Some(LoopChange { title, change, before, after, counts: Counts { added, removed } })
    };
    let mut changes: Vec<LoopChange> = gone.chain(others).filter_map(describe).collect();
    changes.sort_by_key(|it| [it.after, it.before].map(|place| place.map(|(_, offset)| offset)));
    changes
}
