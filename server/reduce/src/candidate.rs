//! A smaller text, and where its lines come from.

use cyclens_edit::changes::{Change, disjoint};
use cyclens_edit::line_origins;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub text: String,
    /// For each line, the line of the original that it comes from, counted from 1.
    pub lines: Vec<u32>,
}

impl Candidate {
    pub fn original(text: &str) -> Candidate {
        Candidate { text: text.to_owned(), lines: (1..).take(text.lines().count()).collect() }
    }

    /// `text` after some changes, with no blank lines. `lines` are the origins of its own.
    pub(crate) fn edited(text: &str, lines: &[u32], changes: Vec<Change>) -> Candidate {
        let (changed, origins) = line_origins::apply(text, &disjoint(changes));
        let mut candidate = Candidate { text: String::with_capacity(changed.len()), lines: Vec::new() };
        for (line, origin) in changed.trim_start_matches('\u{feff}').lines().map(str::trim_end).zip(origins) {
            if !line.is_empty() {
                candidate.text.extend([line, "\n"]);
                candidate.lines.push(lines.get(origin).or(lines.last()).copied().unwrap_or(1));
            }
        }
        candidate
    }

    /// The original's lines of which more than a bracket or the target is left, in order.
    pub fn needed_lines(&self) -> Vec<u32> {
        let says_something = |line: &str| line.contains(char::is_alphanumeric) && !line.starts_with("target ");
        let needed = self.text.lines().zip(&self.lines).filter(|(line, _)| says_something(line));
        let mut lines: Vec<u32> = needed.map(|(_, &number)| number).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The text with each line where the original has it, and all others empty.
    pub fn in_place(&self) -> String {
        let mut lines = vec![String::new(); self.lines.iter().copied().max().unwrap_or(0) as usize];
        for (line, &number) in self.text.lines().zip(&self.lines) {
            let place = &mut lines[number as usize - 1];
            place.extend([if place.is_empty() { "" } else { " " }, line]);
        }
        lines.join("\n") + "\n"
    }
}
