//! Which pass made a function. A pass on part of the call graph prints only the functions that were there before it,
//! so the first to print a new one is seldom the one that made it.

use std::sync::Arc;

use cyclens_syntax::names::Key;
use foldhash::HashMap;

use super::cause::Cause;
use super::suspects::{Likelihood, Suspects};
use crate::dump::Dump;

#[derive(Default)]
pub(crate) struct Births {
    /// By the key of a global's name, the change that first named it.
    mentions: HashMap<Key, Arc<Cause>>,
    /// The passes since the latest print of the whole module that may add and delete functions.
    makers: Suspects,
}

impl Births {
    pub fn add_maker(&mut self, dump: &Dump) {
        self.makers.add(dump, Likelihood::Unprinted);
    }

    pub fn add_mention(&mut self, key: Key, cause: &Arc<Cause>) {
        self.mentions.entry(key).or_insert_with(|| cause.clone());
    }

    /// The change that first named a global, if that came after a position.
    pub fn mention(&self, key: Key, after: usize) -> Option<&Cause> {
        self.mentions
            .get(&key)
            .map(|cause| &**cause)
            .filter(|cause| cause.shown.position > after && !cause.is_unknown())
    }

    pub fn makers(&self) -> &Suspects {
        &self.makers
    }

    /// Starts afresh at a dump that prints the whole module.
    pub fn restart(&mut self, shown: &Dump) {
        self.makers.restart(shown);
    }

    pub fn leave_module(&mut self) {
        self.mentions.clear();
    }

    /// Who may have made a function that the whole module lacked at the position `absent`.
    ///
    /// `parent` is the latest change of the function whose name this one's extends, as `f.resume` does that of `f`.
    pub fn suspects(&self, key: Key, absent: usize, parent: Option<&Cause>) -> Suspects {
        let is_later = |cause: &&Cause| cause.shown.position > absent;
        let mention = self.mention(key, absent);
        let mut suspects = Suspects::default();
        mention.or(parent.filter(is_later)).inspect(|cause| suspects.add_cause(cause, Likelihood::Seen));
        if mention.is_none() {
            suspects.add_since(&self.makers, absent);
        }
        suspects
    }
}
