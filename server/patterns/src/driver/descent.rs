//! The evidence that a run does not end.
//!
//! An op is rewritten once at most, so a run is endless exactly if some line of descent is: a rewrite of an op that a
//! rewrite made, whose root another made, and so on. One pattern that comes up in such a line again and again is the
//! evidence: no input here has more than a few ops for it to use up.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::graph::Origin;
use crate::model::TermId;
use crate::ring::Link;

pub(super) struct Rewrite {
    pub pattern: usize,
    /// The rewrite that made its root.
    pub parent: Option<usize>,
    pub generation: usize,
    /// What made the ops that it matched, or put them within its reach.
    pub causes: SmallVec<[Origin; 2]>,
}

/// The last rewrite and its ancestors.
fn line(rewrites: &[Rewrite]) -> impl Iterator<Item = usize> {
    std::iter::successors(rewrites.len().checked_sub(1), |&rewrite| rewrites[rewrite].parent)
}

/// The most times that one pattern comes up in the last rewrite's line of descent.
pub(super) fn laps(rewrites: &[Rewrite]) -> usize {
    let mut counts: HashMap<usize, usize> = HashMap::default();
    line(rewrites).for_each(|rewrite| *counts.entry(rewrites[rewrite].pattern).or_default() += 1);
    counts.into_values().max().unwrap_or(0)
}

/// The patterns that the last rewrite rests on, over the second half of its descent. One that only tidies up after
/// them is not among them.
pub(super) fn ring(rewrites: &[Rewrite]) -> Vec<Link> {
    let last = rewrites.len() - 1;
    let first = line(rewrites).nth(rewrites[last].generation / 2).unwrap_or(0);
    let mut needed: Vec<Option<Option<TermId>>> = vec![None; last + 1];
    needed[last] = Some(None);
    for rewrite in (first..=last).rev() {
        let causes = if needed[rewrite].is_some() { &rewrites[rewrite].causes[..] } else { &[] };
        for &(cause, term) in causes {
            needed[cause] = Some(needed[cause].flatten().or(term));
        }
    }
    let mut seen = HashSet::default();
    let links = (first..last).filter_map(|it| Some(Link { pattern: rewrites[it].pattern, creates: needed[it]? }));
    links.filter(|link| seen.insert(link.pattern)).collect()
}
