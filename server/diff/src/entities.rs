//! Compares two modules, by finding which of their entities correspond.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::comparison::compare;
use crate::digest::{Digest, hash};
use crate::meanings::{Chunk, Meanings, Renames};
use crate::module::{Entity, Module};
use crate::reading::outline::EntityKind;
use crate::reading::template::ReferenceKind;
use crate::report::Diff;

/// The entities that differ, among those that are `wanted` on either side, in the order of the second module.
pub fn diff_modules(before: &Module, after: &Module, wanted: impl Fn(Entity) -> bool + Sync) -> Vec<Diff> {
    let mut pairs = Counterparts::new(before, after);
    let renames = pairs.pair_private_globals();
    let with_definitions = !before.is_partial && !after.is_partial;
    let renamed_contents = (with_definitions && !renames.is_empty()).then(|| before.definitions.contents(&renames));
    let meanings = |side: usize, index: usize| {
        let entity = pairs.entities[side][index];
        match side {
            0 if !renames.is_empty() => {
                Meanings { renames: &renames, contents: renamed_contents.as_deref(), ..entity.meanings(false) }
            }
            _ => entity.meanings(with_definitions),
        }
    };
    let digests = |side: usize| -> Vec<u64> {
        pairs.entities[side].iter().enumerate().map(|(index, entity)| entity.digest(meanings(side, index))).collect()
    };
    let digests = <[Vec<u64>; 2]>::from(rayon::join(|| digests(0), || digests(1)));
    let meanings = [0, 1].map(|side| (0..digests[side].len()).map(|index| meanings(side, index)).collect::<Vec<_>>());

    // The name of a module that only one side has, as when it was renamed, does not keep its functions apart.
    let scopes = [before, after].map(|module| module.entities().map(Entity::scope).collect::<HashSet<_>>());
    let name = |side: usize, entity: Entity| {
        let summary = &entity.placed.summary;
        let scope = Some(entity.scope()).filter(|scope| scopes[1 - side].contains(scope)).unwrap_or("");
        hash((scope, summary.key, summary.language, summary.key == 0 && entity.is_function()))
    };
    pairs.pair_by(|side, index, entity| Some((name(side, entity), digests[side][index], entity.placed.chunk)));
    pairs.pair_by(|side, index, entity| Some((name(side, entity), digests[side][index])));
    let is_renamed = |entity: Entity| renames.contains_key(&(entity.placed.chunk, entity.placed.summary.key));
    pairs.pair_by(|side, _, entity| (side == 1 || !is_renamed(entity)).then(|| name(side, entity)));

    let differs = |[old, new]: &[Option<usize>; 2]| old.map(|it| digests[0][it]) != new.map(|it| digests[1][it]);
    let entities = |pair: [Option<usize>; 2]| {
        [0, 1].map(|side| pair[side].map(|it| (pairs.entities[side][it], meanings[side][it])))
    };
    let differing = pairs.in_order().into_par_iter().filter(differs).map(entities);
    differing.filter(|pair| pair.iter().flatten().any(|&(entity, _)| wanted(entity))).map(compare).collect()
}

struct Counterparts<'a> {
    entities: [Vec<Entity<'a>>; 2],
    /// For each entity of each side, the index of its counterpart.
    of: [Vec<Option<usize>>; 2],
}

impl<'a> Counterparts<'a> {
    fn new(before: &'a Module, after: &'a Module) -> Counterparts<'a> {
        let entities = [before, after].map(|module| module.entities().collect::<Vec<_>>());
        Counterparts { of: entities.each_ref().map(|entities| vec![None; entities.len()]), entities }
    }

    /// Pairs those that are still single and have the same key, in order. `key` takes a side and an index on it.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(usize, usize, Entity<'a>) -> Option<K>) {
        let [before, after] = [0, 1].map(|side| {
            let single = self.entities[side].iter().enumerate().filter(|(index, _)| self.of[side][*index].is_none());
            single.filter_map(|(index, &entity)| Some((key(side, index, entity)?, index))).collect::<Vec<_>>()
        });
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::default();
        after.into_iter().for_each(|(key, index)| waiting.entry(key).or_default().push_back(index));
        for (key, old) in before {
            if let Some(new) = waiting.get_mut(&key).and_then(VecDeque::pop_front) {
                (self.of[0][old], self.of[1][new]) = (Some(new), Some(old));
            }
        }
    }

    /// A compiler numbers its strings and tables, so a new one renames all that follow. They are known by their contents.
    fn pair_private_globals(&mut self) -> Renames<'a> {
        let name = |entity: Entity| (entity.placed.chunk, entity.placed.summary.key);
        let private = self.entities.each_ref().map(|entities| {
            let mut is_private: HashMap<(Chunk, u64), bool> = HashMap::default();
            for &entity in entities {
                let own = entity.placed.summary.kind == EntityKind::Private;
                is_private.entry(name(entity)).and_modify(|it| *it = false).or_insert(own);
            }
            is_private
        });
        let is_private = |side: usize, name| private[side].get(&name) == Some(&true);
        let contents = |side: usize, entity: Entity| {
            let (template, chunk) = (&entity.placed.summary.template, entity.placed.chunk);
            let slots = template.slots.iter().map(|slot| match slot.reference {
                it if it.kind == ReferenceKind::Global && !is_private(side, (chunk, it.key)) => {
                    slot.before.then(Digest::of(it.key))
                }
                _ => slot.before,
            });
            is_private(side, name(entity)).then(|| (chunk, slots.fold(template.end, Digest::then)))
        };
        self.pair_by(|side, _, entity| Some((contents(side, entity)?, name(entity))));
        self.pair_by(|side, _, entity| contents(side, entity));
        self.pair_by(|side, _, entity| Some(name(entity)).filter(|&name| is_private(side, name)));

        let taken: HashSet<_> = self.of[0].iter().flatten().map(|&new| name(self.entities[1][new])).collect();
        let rename = |(&entity, new): (&Entity<'a>, &Option<usize>)| match new.map(|new| self.entities[1][new]) {
            Some(new) if name(new) != name(entity) => Some((name(entity), (new.placed.summary.key, new.spelling()))),
            None if taken.contains(&name(entity)) => Some((name(entity), (hash(name(entity)), ""))),
            _ => None,
        };
        self.entities[0].iter().zip(&self.of[0]).filter_map(rename).collect()
    }

    /// Every entity once. One that was removed follows what it followed.
    fn in_order(&self) -> Vec<[Option<usize>; 2]> {
        let (mut rows, mut latest) = (Vec::new(), None);
        for (old, &new) in self.of[0].iter().enumerate() {
            latest = new.or(latest);
            rows.push(((latest, new.is_none()), [Some(old), new]));
        }
        let added = (0..self.of[1].len()).filter(|&new| self.of[1][new].is_none());
        rows.extend(added.map(|new| ((Some(new), false), [None, Some(new)])));
        rows.sort_by_key(|(place, _)| *place);
        rows.into_iter().map(|(_, pair)| pair).collect()
    }
}
