//! The IR that a stopped pass leaves, and comparing two of them up to the names of their values.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::hang::lab::Lab;
use crate::hang::readers::dumps::Dumps;
use crate::hang::report::{Behaviour, Rewrite};
use crate::hang::request::Result;
use crate::hang::subject::Subject;
use crate::hang::timeline::Step;
use cyclens_process::Ending;

/// More lines than this explain nothing.
const MOST_LINES_SHOWN: usize = 12;

pub struct Replayed {
    /// With its evidence.
    pub behaviour: Option<(Behaviour, String)>,
    pub rewrites: Vec<Rewrite>,
}

pub struct Stage<'a> {
    pub lab: &'a Lab<'a>,
    pub subject: &'a Subject,
    pub step: &'a Step,
    pub input: PathBuf,
}

#[derive(Clone, Debug)]
pub struct State {
    pub lines: Vec<String>,
    /// With each local named by the order in which it first appears.
    canonical: Vec<String>,
}

impl Stage<'_> {
    pub fn time_limit(&self) -> Duration {
        self.step.began * 4 + Duration::from_millis(600)
    }

    pub fn words(&self, options: Vec<String>) -> Vec<String> {
        self.lab.words(&self.subject.job, &self.input, options)
    }

    pub fn never_ends(&self, options: Vec<String>) -> Result<bool> {
        let ending = self.lab.listen(self.words(options), self.time_limit(), |_| ControlFlow::Continue(()))?;
        Ok(matches!(ending, Some(Ending::CpuLimit(_))))
    }

    /// What is printed after the culprit's run. None if that run does not end.
    pub fn state(&self, options: Vec<String>) -> Result<Option<State>> {
        let (mut dumps, wanted) = (Dumps::of(&self.step.pass), self.step.earlier_runs + 1);
        let mut text = None;
        let ending = self.lab.listen(self.words(options), self.time_limit(), |line| {
            // The next dump may be of the same pass, and would take this one's place.
            if dumps.count == wanted && (dumps.is_complete() || line.contains("IR Dump ")) {
                text = Some(std::mem::take(&mut dumps.newest));
                return ControlFlow::Break(());
            }
            dumps.read(line);
            ControlFlow::Continue(())
        })?;
        let is_last = dumps.count == wanted && matches!(ending, Some(Ending::Exited(_)));
        Ok(text.or(is_last.then_some(dumps.newest)).as_deref().map(State::new))
    }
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
        State { canonical: lines.iter().map(|line| renamed(line, &mut number)).collect(), lines }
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

/// Judges by the IR after some steps, twice as many and four times as many.
pub fn growth(sizes: [usize; 3], steps: [u64; 3]) -> Option<(Behaviour, String)> {
    let [small, middle, large] = sizes;
    let evidence = format!("the IR has {small} lines after {} steps, and {large} after {}", steps[0], steps[2]);
    (small < middle && middle < large && large > small + MOST_LINES_SHOWN / 2).then_some((Behaviour::Grows, evidence))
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
