//! Finds which locals and lines of two entities correspond. It knows no IR, only hashes and who uses whom.
//!
//! Lines are first aligned with their names left out. Each aligned pair is evidence that its locals correspond. Under
//! the pairing with the most evidence, the lines are then compared like any others.

mod alignment;
mod pairing;
mod sequence;

use foldhash::HashMap;

pub use self::alignment::{Pairs, align};
use self::pairing::Pairing;
pub use self::sequence::{Mention, Sequence};
use crate::reading::body::Local;

#[derive(Default)]
pub struct Matching {
    /// For each local of the first side, its counterpart.
    pub locals: Vec<Option<Local>>,
    /// The lines that are the same, ascending on both sides.
    pub same: Pairs,
}

impl Matching {
    pub fn new(before: &Sequence, after: &Sequence) -> Matching {
        let (contexts, names) = ([before, after].map(Sequence::contexts), [&before.names[..], &after.names]);
        let ([[near_before, far_before], [near_after, far_after]], shapes) =
            (&contexts, [&before.shapes[..], &after.shapes]);
        let (near, far) = ([&near_before[..], near_after], [&far_before[..], far_after]);
        let renamed_after = after.renamed(u64::from);
        let attempt = |keys: &[[&[u64]; 2]]| {
            let locals = Pairing::find(before, after, &align(keys), &alignment::unique(near));
            let renamed = before.renamed(|local| Matching::identity(&locals, local));
            (Matching { same: align(&[[&renamed, &renamed_after]]), locals }, renamed)
        };
        let (mut best, renamed) = attempt(&[far, near, shapes, names]);
        // Context misleads where it changed too, and only a pairing tells like lines apart.
        let most = most_alike(shapes);
        for keys in [&[[&renamed[..], &renamed_after], shapes, names][..], &[shapes, names]] {
            if best.same.len() < most {
                best = std::cmp::max_by_key(attempt(keys).0, best, |matching| matching.same.len());
            }
        }
        best
    }

    /// The number of a local's counterpart, or else one that no local of the second side has.
    pub fn identity(locals: &[Option<Local>], local: Local) -> u64 {
        locals[local as usize].map_or(1 << 32 | u64::from(local), u64::from)
    }
}

/// How many lines could be the same under any pairing.
fn most_alike([before, after]: [&[u64]; 2]) -> usize {
    let mut counts: HashMap<u64, [usize; 2]> = HashMap::default();
    for (side, shapes) in [before, after].into_iter().enumerate() {
        shapes.iter().for_each(|&shape| counts.entry(shape).or_default()[side] += 1);
    }
    counts.values().map(|[before, after]| *before.min(after)).sum()
}
