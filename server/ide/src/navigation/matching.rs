//! Picks the names that best match what the user has typed.

/// Lower is better: the name starts with the query, holds it, or holds its letters in order. Case is ignored.
pub fn rank(query: &str, name: &str) -> Option<u8> {
    let (query, name) = (query.as_bytes(), name.as_bytes());
    let mut letters = name.iter();
    if !query.iter().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(wanted))) {
        None
    } else if name[..query.len()].eq_ignore_ascii_case(query) {
        Some(0)
    } else {
        Some(if name.windows(query.len()).any(|part| part.eq_ignore_ascii_case(query)) { 1 } else { 2 })
    }
}

/// Keeps the `most` with the lowest keys, in order, and tells whether any was dropped.
pub fn keep_best<K: Ord, T>(ranked: &mut Vec<(K, T)>, most: usize) -> bool {
    let is_cut = ranked.len() > most;
    if is_cut {
        ranked.select_nth_unstable_by(most, |a, b| a.0.cmp(&b.0));
        ranked.truncate(most);
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    is_cut
}
