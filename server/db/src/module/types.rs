//! The mismatches of types that only the rest of a module can show.

use std::cell::{LazyCell, RefCell};
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use cyclens_ir::types::{Declaration, Environment, Mismatch, Typing};
use cyclens_syntax::NameKind;
use cyclens_syntax::llvm::Type;
use cyclens_syntax::names::Key;
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::Module;
use crate::snapshot::ItemRef;

impl<'a> Environment<'a> for Module<'a> {
    fn declaration(&self, key: Key) -> Option<Declaration<'a>> {
        let defined = self.definition(self.find_key(key)?);
        let item = defined.item.get();
        Some(Declaration {
            declared: defined.definition.declared,
            text: &item.text,
            shapes: &item.summary.types.shapes,
        })
    }

    fn declared_type(&self, key: Key) -> Option<Type> {
        Some(self.definition(self.find_key(key)?).definition.declared.id)
    }
}

/// An item's last check with its module's definitions. It lasts while those that it consulted stay the same.
struct Recheck {
    consulted: HashMap<Key, Option<u64>>,
    mismatches: Arc<[Mismatch]>,
}

/// A module that notes which definitions it is asked for.
struct Recorder<'a> {
    module: Module<'a>,
    consulted: RefCell<HashMap<Key, Option<u64>>>,
}

impl<'a: 'b, 'b> Environment<'b> for Recorder<'a> {
    fn declaration(&self, key: Key) -> Option<Declaration<'b>> {
        self.consulted.borrow_mut().entry(key).or_insert_with(|| self.module.fingerprint(key));
        self.module.declaration(key)
    }
}

impl Module<'_> {
    /// Those that the item's check alone did not find. Nearly always its assumptions hold, and it is not read again.
    pub fn further_mismatches(self, item: ItemRef) -> Option<Arc<[Mismatch]>> {
        if item.summary.types.assumptions.iter().all(|assumption| assumption.holds(&self)) {
            return None;
        }
        let kept = item.cache.get::<Recheck, Mutex<Option<Recheck>>>(Mutex::default);
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|it| it.consulted.iter().any(|(&key, &fingerprint)| self.fingerprint(key) != fingerprint));
        Some(kept.get_or_insert_with(|| self.recheck(item)).mismatches.clone())
    }

    fn recheck(self, item: ItemRef) -> Recheck {
        let (code, recorder) = (item.code_in_passing(), Recorder { module: self, consulted: RefCell::default() });
        let mut mismatches = Typing::new(&code.tree, Some(&recorder)).mismatches;
        let reported = LazyCell::new(|| code.typing().mismatches.iter().map(|it| it.op).collect::<HashSet<_>>());
        mismatches.retain(|mismatch| !reported.contains(&mismatch.op));
        Recheck { consulted: recorder.consulted.into_inner(), mismatches: mismatches.into() }
    }

    fn fingerprint(self, key: Key) -> Option<u64> {
        let Declaration { declared, text, .. } = self.declaration(key)?;
        Some(FixedState::default().hash_one((declared.id, &text[declared.span])))
    }

    /// The indices of the items that name one of some definitions, or a type that is made of one of them.
    pub(crate) fn users_of(self, mut keys: HashSet<Key>) -> Vec<usize> {
        let mut holders: HashMap<Key, Vec<Key>> = HashMap::default();
        for summary in self.items().map(|item| &item.get().summary) {
            for reference in summary.references.iter().filter(|it| it.kind == NameKind::Type && !it.in_body) {
                let owner = reference.owner.map(|owner| &summary.definitions[owner as usize]);
                holders
                    .entry(reference.key)
                    .or_default()
                    .extend(owner.filter(|it| it.kind == NameKind::Type).map(|it| it.key));
            }
        }
        let mut pending: Vec<Key> = keys.iter().copied().collect();
        while let Some(key) = pending.pop() {
            pending.extend(holders.remove(&key).into_iter().flatten().filter(|&holder| keys.insert(holder)));
        }
        let is_user = |item: &ItemRef| {
            !item.summary.types.assumptions.is_empty()
                && item.summary.references.iter().any(|it| keys.contains(&it.key))
        };
        self.items().filter(is_user).map(|item| item.index - self.first_item).collect()
    }
}
