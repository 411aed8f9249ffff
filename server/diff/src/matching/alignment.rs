//! Aligns two sequences of hashes.

use foldhash::{HashMap, HashMapExt};
use imara_diff::{Algorithm, Diff, Token};

/// An index on each side.
pub type Pairs = Vec<(usize, usize)>;

/// Aligns by the first keys, then what lies between those pairs by the next, and so on. Each of `levels` has a key for
/// every element of both sides.
pub fn align(levels: &[[&[u64]; 2]]) -> Pairs {
    let mut pairs = Pairs::new();
    for &[before, after] in levels {
        let (mut finer, mut start) = (Pairs::with_capacity(before.len().min(after.len())), (0, 0));
        for end in pairs.into_iter().chain([(before.len(), after.len())]) {
            let common = common_subsequence(&before[start.0..end.0], &after[start.1..end.1]);
            finer.extend(common.into_iter().map(|(old, new)| (start.0 + old, start.1 + new)).chain([end]));
            start = (end.0 + 1, end.1 + 1);
        }
        finer.pop();
        pairs = finer;
    }
    pairs
}

fn common_subsequence(before: &[u64], after: &[u64]) -> Pairs {
    if before.is_empty() || after.is_empty() {
        return Pairs::new();
    }
    let mut tokens: HashMap<u64, Token> = HashMap::with_capacity(before.len());
    let [old, new] = [before, after].map(|keys| {
        let intern = |&key: &u64| {
            let next = Token(tokens.len() as u32);
            *tokens.entry(key).or_insert(next)
        };
        keys.iter().map(intern).collect::<Vec<_>>()
    });
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &old, &new, tokens.len() as u32);
    let kept = (0..before.len()).filter(|&index| !diff.is_removed(index as u32));
    kept.zip((0..after.len()).filter(|&index| !diff.is_added(index as u32))).collect()
}

/// The elements whose key occurs once on each side, in whatever order: those that may have moved.
pub fn unique([before, after]: [&[u64]; 2]) -> Pairs {
    let [before_places, after_places] = [before, after].map(|keys| {
        let mut places: HashMap<u64, Option<usize>> = HashMap::with_capacity(keys.len());
        for (index, &key) in keys.iter().enumerate() {
            places.entry(key).and_modify(|place| *place = None).or_insert(Some(index));
        }
        places
    });
    before.iter().filter_map(|key| before_places[key].zip(*after_places.get(key)?)).collect()
}
