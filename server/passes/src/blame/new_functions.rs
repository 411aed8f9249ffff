//! Which pass made a function. A pass on part of the call graph prints only the functions that were there before it,
//! so the first to print a new one is seldom the one that made it.

use std::sync::Arc;

use cyclens_syntax::names::Key;
use foldhash::HashMap;

use super::suspects::Suspects;
use crate::cause::{Cause, PrintOptions};

#[derive(Default)]
pub(super) struct NewFunctions {
    /// By the key of a global's name, the change that first named it.
    mentions: HashMap<Key, Arc<Cause>>,
    /// The passes since the latest print of the whole module that may add and delete functions.
    pub makers: Suspects,
}

impl NewFunctions {
    pub fn add_mention(&mut self, key: Key, cause: &Arc<Cause>) {
        self.mentions.entry(key).or_insert_with(|| cause.clone());
    }

    /// The change that first named a global, if that came after a position.
    pub fn mention(&self, key: Key, after: usize) -> Option<&Cause> {
        let cause = self.mentions.get(&key)?;
        (cause.shown.position > after && !cause.is_unknown()).then_some(cause)
    }

    pub fn leave_module(&mut self) {
        self.mentions.clear();
    }

    /// Who may have made a function that the whole module lacked at the position `absent`.
    ///
    /// `parent` is the latest change of the function whose name this one's extends, as `f.resume` does that of `f`.
    pub fn suspects(&self, key: Key, absent: usize, parent: Option<&Cause>) -> Suspects {
        let mention = self.mention(key, absent);
        let related = mention.or(parent.filter(|cause| cause.shown.position > absent));
        let mut suspects = Suspects::default();
        for dump in related.into_iter().flat_map(Cause::dumps) {
            suspects.add_with_evidence(dump, PrintOptions::MODULE_SCOPE);
        }
        if mention.is_none() {
            suspects.add_since(&self.makers, absent);
        }
        suspects
    }
}
