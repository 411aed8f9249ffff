//! The IR that a stopped pass leaves, and comparing two of them up to the names of their values.

use std::collections::HashMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// More lines than this explain nothing.
const MOST_LINES_SHOWN: usize = 12;

#[derive(Clone, Debug)]
pub struct State {
    pub text: String,
    pub lines: Vec<String>,
    /// With each local named by the order in which it first appears.
    canonical: Vec<String>,
}

impl State {
    pub fn new(text: &str) -> State {
        let code = |line: &'_ str| {
            let line = line.split("  ; ").next().and_then(|line| line.split("  // ").next()).unwrap_or(line).trim();
            Some(line.to_owned()).filter(|line| !line.is_empty() && !line.starts_with([';', '#']))
        };
        let lines: Vec<String> = text.lines().filter_map(code).collect();
        let mut numbers = HashMap::new();
        let mut number = |name: &str| {
            let next = numbers.len();
            numbers.entry(name.to_owned()).or_insert(next).to_string()
        };
        State { canonical: lines.iter().map(|line| renamed(line, &mut number)).collect(), lines, text: text.to_owned() }
    }

    pub fn is_like(&self, other: &State) -> bool {
        self.canonical == other.canonical
    }

    /// The lines that differ, before and after. Lines that differ only in their names count if no others do.
    pub fn difference(&self, after: &State) -> (Vec<String>, Vec<String>) {
        let nameless =
            |state: &State| state.lines.iter().map(|line| renamed(line, &mut |_| String::new())).collect::<Vec<_>>();
        let keys = [(nameless(self), nameless(after)), (self.lines.clone(), after.lines.clone())];
        let Some((old, new)) = keys.iter().find(|(old, new)| old != new) else { return Default::default() };
        let changes = capture_diff_slices(Algorithm::Myers, old, new);
        let changes = || changes.iter().filter(|change| change.tag() != DiffTag::Equal);
        let removed = changes().flat_map(|change| &self.lines[change.old_range()]);
        let added = changes().flat_map(|change| &after.lines[change.new_range()]);
        (removed.take(MOST_LINES_SHOWN).cloned().collect(), added.take(MOST_LINES_SHOWN).cloned().collect())
    }
}

/// Works on a line of any of the three languages, whatever else it holds.
fn renamed(line: &str, new_name: &mut impl FnMut(&str) -> String) -> String {
    if let Some(label) = line.strip_suffix(':').filter(|label| !label.contains([' ', '^'])) {
        return format!("{}:", new_name(&format!("%{label}")));
    }
    let (mut out, mut rest) = (String::new(), line);
    while let Some(at) = rest.find(['%', '^']) {
        let length = rest[at + 1..].find(|c: char| !c.is_alphanumeric() && !"_.$-".contains(c));
        let end = length.map_or(rest.len(), |length| at + 1 + length);
        out.extend([&rest[..=at], &new_name(&rest[at..end])]);
        rest = &rest[end..];
    }
    out + rest
}

/// The shortest period with which the end of a sequence repeats, `turns` times at least.
pub fn period<T>(items: &[T], turns: usize, is_same: impl Fn(&T, &T) -> bool) -> Option<usize> {
    (1..=items.len() / turns).find(|&period| items.iter().zip(&items[period..]).rev().all(|(a, b)| is_same(a, b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_do_not_tell_states_apart_but_operands_do() {
        let state = State::new("a:   ; preds = %b\n  %x = add %p, %q\n  br label %a");
        assert!(state.is_like(&State::new("c:\n  %y = add %p, %q\n  br label %c")));
        let swapped = State::new("a:\n  %x = add %p, %p\n  br label %a");
        assert!(!state.is_like(&swapped));
        assert_eq!(state.difference(&swapped), (vec!["%x = add %p, %q".into()], vec!["%x = add %p, %p".into()]));
    }

    #[test]
    fn a_period_must_hold_throughout() {
        assert_eq!(period(b"aabaabaab", 2, u8::eq), Some(3));
        assert_eq!(period(b"abcabd", 2, u8::eq), None);
    }
}
