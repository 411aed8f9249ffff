//! Phrases that messages share. All of them stay short whatever the input.

use std::borrow::Cow;

const MOST_LISTED: usize = 6;

/// `a`, `a and b`, `a, b and c`, or the first few `and 12 more`.
pub fn list<T>(items: impl ExactSizeIterator<Item = T>, name: impl FnMut(T) -> String) -> String {
    list_of_at_most(MOST_LISTED, items, name)
}

pub fn list_of_at_most<T>(
    most: usize,
    items: impl ExactSizeIterator<Item = T>,
    name: impl FnMut(T) -> String,
) -> String {
    let total = items.len();
    let shown = if total > most { most - 1 } else { total };
    let mut names: Vec<String> = items.take(shown).map(name).collect();
    let last = if shown < total { Some(format!("{} more", total - shown)) } else { names.pop() };
    match last {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// `a → b → a`, with the middle of a long path left out.
pub fn path<T: Copy>(steps: &[T], mut name: impl FnMut(T) -> String) -> String {
    let mut names = |steps: &[T]| steps.iter().map(|&step| name(step)).collect::<Vec<_>>().join(" → ");
    match steps.len().checked_sub(MOST_LISTED) {
        Some(hidden @ 2..) => format!("{} → ({hidden} more) → {}", names(&steps[..4]), names(&steps[4 + hidden..])),
        _ => names(steps),
    }
}

/// `a → b → a`, for the steps `a` and `b`.
pub fn ring<T: Copy>(steps: &[T], name: impl FnMut(T) -> String) -> String {
    let closed: Vec<T> = steps.iter().chain(steps.first()).copied().collect();
    path(&closed, name)
}

/// `1 block`, `2 blocks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A name, cut if it would swamp a message, as mangled names do.
pub fn shortened(name: &str) -> Cow<'_, str> {
    const LONGEST: usize = 120;
    if name.len() <= LONGEST {
        name.into()
    } else {
        format!("{}…", &name[..name.floor_char_boundary(LONGEST)]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lists_and_paths_are_cut() {
        let numbers: Vec<u32> = (1..=9).collect();
        assert_eq!(list(1..2, |n: u32| n.to_string()), "1");
        assert_eq!(list(1..4, |n: u32| n.to_string()), "1, 2 and 3");
        assert_eq!(list(numbers.iter(), |n| n.to_string()), "1, 2, 3, 4, 5 and 4 more");
        assert_eq!(path(&numbers, |n| n.to_string()), "1 → 2 → 3 → 4 → (3 more) → 8 → 9");
    }
}
