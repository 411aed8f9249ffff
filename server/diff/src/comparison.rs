//! Compares two entities.

use std::collections::BTreeMap;

use cyclens_syntax::OpId;

use crate::matching::Matching;
use crate::meanings::Meanings;
use crate::module::Entity;
use crate::reading::body::LineKind;
use crate::report::{Change, Counts, Diff};
use crate::side::Side;
use crate::{loops, rendering};

/// None stands for a side that does not have the entity.
pub fn diff(before: Option<Entity>, after: Option<Entity>) -> Diff {
    let with_definitions = [before, after].iter().flatten().all(|entity| !entity.module.is_partial);
    compare([before, after].map(|entity| entity.map(|entity| (entity, entity.meanings(with_definitions)))))
}

pub fn compare(entities: [Option<(Entity, Meanings)>; 2]) -> Diff {
    let sides = entities.map(|entity| entity.map(|(entity, meanings)| Side::new(entity, meanings)));
    let [before, after] = sides.each_ref().map(Option::as_ref);
    let digest = |side: &Side| side.entity.digest(side.meanings);
    let (change, matching) = match (before, after) {
        (Some(before), Some(after)) if digest(before) == digest(after) => (Change::Same, renaming(before, after)),
        (Some(before), Some(after)) => (Change::Changed, Matching::new(&before.sequence, &after.sequence)),
        (Some(before), None) => {
            (Change::Removed, Matching { locals: vec![None; before.sequence.kinds.len()], same: vec![] })
        }
        (None, Some(_)) => (Change::Added, Matching::default()),
        (None, None) => (Change::Same, Matching::default()),
    };
    let changed = [
        changed_ops(before, matching.same.iter().map(|pair| pair.0), change),
        changed_ops(after, matching.same.iter().map(|pair| pair.1), change),
    ];
    let mut ops: BTreeMap<String, Counts> = BTreeMap::new();
    for (side, changed, one) in [(before, &changed[0], Counts::REMOVED), (after, &changed[1], Counts::ADDED)] {
        for (side, &op) in side.into_iter().cycle().zip(changed) {
            *ops.entry(side.code.tree.op_name(op).to_owned()).or_default() += one;
        }
    }
    let (entity, renderer) =
        (after.or(before).map(|side| side.entity), rendering::Renderer::new(before, after, &matching));
    Diff {
        name: entity.map(|entity| entity.name().into_owned()).unwrap_or_default(),
        spelling: entity.map_or("", Entity::spelling).to_owned(),
        scope: entity.map_or("", Entity::scope).to_owned(),
        is_function: [before, after].iter().flatten().any(|side| side.entity.is_function()),
        change,
        before: before.map(|side| side.entity.range()),
        after: after.map(|side| side.entity.range()),
        is_partial: before.zip(after).is_some_and(|(side, _)| side.meanings.contents.is_none()),
        ops,
        loops: loops::changes([before, after], &matching, &changed),
        lines: renderer.lines(),
    }
}

/// Locals are numbered as they first occur, so in two entities that are the same they have the same numbers.
fn renaming(before: &Side, after: &Side) -> Matching {
    if before.sequence.shapes != after.sequence.shapes {
        return Matching::new(&before.sequence, &after.sequence);
    }
    let same = (0..before.body.lines.len()).map(|line| (line, line)).collect();
    Matching { locals: (0..before.sequence.kinds.len() as u32).map(Some).collect(), same }
}

/// The ops that have a line which is not among `same`, ascending.
fn changed_ops(side: Option<&Side>, same: impl Iterator<Item = usize>, change: Change) -> Vec<OpId> {
    let Some(side) = side.filter(|_| change != Change::Same) else { return Vec::new() };
    let (mut same, lines) = (same.peekable(), &side.body.lines);
    let whole = lines.first().filter(|it| it.kind == LineKind::Header && change != Change::Changed).map(|it| it.op);
    let changed = lines.iter().enumerate().filter(|(index, _)| same.next_if_eq(index).is_none()).map(|(_, line)| line);
    let of_ops = changed.filter(|line| !matches!(line.kind, LineKind::Label | LineKind::Property));
    let mut ops: Vec<OpId> = of_ops.map(|line| line.op).filter(|&op| Some(op) != whole).collect();
    ops.sort_unstable();
    ops.dedup();
    ops
}
