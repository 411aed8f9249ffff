//! Tells a pass that copies a barrier from one that only lets a divergent one be seen.
//!
//! Promoting a variable or inlining a helper can show that a branch tests the thread's id, or that a call was a
//! barrier all along. Neither changes what the threads do. Nor does unrolling round a barrier that diverges already.

use std::hash::BuildHasher;
use std::sync::Arc;

use cyclens_db::module::gpu::barriers::examine_alone;
use cyclens_db::summary::Reference;
use cyclens_ir::gpu::signs::Scope;
use cyclens_rules::gpu::divergent_barrier;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Role, Span};
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use crate::printed::PrintedFunction;

/// The functions that the log has shown to reach a barrier. Most dumps print a caller without its callees.
#[derive(Default)]
pub(super) struct BarrierFunctions(HashSet<Key>);

impl BarrierFunctions {
    /// Takes the functions of one dump.
    pub fn add(&mut self, functions: &[PrintedFunction]) {
        let key = |function: &PrintedFunction| function.defined.definition.key;
        self.0.extend(functions.iter().filter(|it| own_barriers(it) > 0).map(key));
        if self.0.is_empty() {
            return;
        }
        let mut callers: HashMap<Key, Vec<Key>> = HashMap::default();
        for function in functions.iter().filter(|it| !self.0.contains(&key(it))) {
            calls(function).for_each(|call| callers.entry(call.key).or_default().push(key(function)));
        }
        let mut pending: Vec<Key> = callers.keys().copied().filter(|callee| self.0.contains(callee)).collect();
        while let Some(callee) = pending.pop() {
            pending.extend(callers.remove(&callee).into_iter().flatten().filter(|&caller| self.0.insert(caller)));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The calls that reach a barrier under a divergent branch, each with its message.
    pub fn divergent_calls(&self, printed: &PrintedFunction) -> Vec<(Span, Arc<str>)> {
        if self.calls_in(printed) == 0 {
            return Vec::new();
        }
        let outcome = examine_alone(printed.defined, |key| self.0.contains(&key));
        let calls = outcome.barriers.iter().filter(|it| it.is_call);
        calls.map(|it| (it.span, divergent_barrier::message(printed.defined, it).into())).collect()
    }

    fn calls_in(&self, printed: &PrintedFunction) -> usize {
        if self.0.is_empty() { 0 } else { calls(printed).filter(|call| self.0.contains(&call.key)).count() }
    }
}

fn own_barriers(printed: &PrintedFunction) -> usize {
    printed.defined.item.summary.signs.barriers_in(printed.defined.definition.name, Scope::Group)
}

fn calls<'a>(printed: &PrintedFunction<'a>) -> impl Iterator<Item = &'a Reference> + use<'a> {
    printed.references().filter(|it| it.role == Role::Callee)
}

/// What one print of a function has of barriers, and of calls that reach one.
#[derive(Clone, Copy, Default)]
pub(super) struct Barriers {
    count: usize,
    /// Those that no divergent branch decides.
    sound: usize,
    /// A hash of the set of functions that it calls, and of which are known to reach a barrier.
    callees: u64,
}

/// Where a print's new divergent barriers come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provenance {
    CopyOfSound,
    CopyOfDivergent,
    Revealed,
}

impl Barriers {
    pub fn of(printed: &PrintedFunction, reaching: &BarrierFunctions, divergent: usize) -> Barriers {
        let count = own_barriers(printed) + reaching.calls_in(printed);
        let callees: HashSet<_> = calls(printed).take_while(|_| count > 0).map(|call| call.key).collect();
        let hash = |key| FixedState::default().hash_one((key, reaching.0.contains(key)));
        let callees = callees.iter().fold(0, |sum, key| sum ^ hash(key));
        Barriers { count, sound: count.saturating_sub(divergent), callees }
    }

    pub fn provenance(self, earlier: Barriers) -> Provenance {
        // Inlining changes the callees.
        let has_copies = earlier.count > 0 && self.count > earlier.count && self.callees == earlier.callees;
        match has_copies {
            true if self.sound < earlier.sound || earlier.sound == earlier.count => Provenance::CopyOfSound,
            true => Provenance::CopyOfDivergent,
            false => Provenance::Revealed,
        }
    }
}
