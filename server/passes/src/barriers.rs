//! Tells a pass that copies a barrier from one that only lets a divergent one be seen.
//!
//! Promoting a variable or inlining a helper can show that a branch tests the thread's id, or that a call was a
//! barrier all along. Neither changes what the threads do.

use std::hash::BuildHasher;

use cyclens_syntax::Role;
use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::printed::PrintedFunction;

/// What one print of a function has of barriers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Barriers {
    count: usize,
    /// A hash of the set of functions that it calls.
    callees: u64,
}

impl Barriers {
    pub fn of(printed: &PrintedFunction) -> Barriers {
        let count = printed.defined.item.summary.signs.barriers_in(printed.defined.definition.name);
        let calls = printed.references().filter(|it| count > 0 && it.role == Role::Callee);
        let callees: HashSet<_> = calls.map(|call| call.key).collect();
        Barriers { count, callees: callees.iter().fold(0, |sum, key| sum ^ FixedState::default().hash_one(key)) }
    }

    /// Whether there are more than before, and not from inlining.
    pub fn has_copies_of(self, earlier: Barriers) -> bool {
        earlier.count > 0 && self.count > earlier.count && self.callees == earlier.callees
    }
}
