//! Applies changes to a text, and tells which old line each new one comes from.

use cyclens_syntax::Span;
use foldhash::HashMap;

use crate::changes::Change;

/// The changed text, and for each of its lines the index of the old line where its first word was.
///
/// A line that one change takes away and another writes again has moved, and keeps its origin.
pub fn apply(text: &str, changes: &[Change]) -> (String, Vec<usize>) {
    let (mut writer, mut line, mut done) = (Writer::default(), 0, 0);
    let moved =
        if changes.iter().any(|(_, new)| new.contains('\n')) { removed(text, changes) } else { Lines::default() };
    let end = (Span::new(text.len(), text.len()), String::new());
    for (span, new) in changes.iter().chain([&end]) {
        for piece in text[done..span.start as usize].split_inclusive('\n') {
            writer.write(piece, line);
            line += usize::from(piece.ends_with('\n'));
        }
        for piece in new.split_inclusive('\n') {
            writer.write(piece, moved.get(piece.trim()).copied().unwrap_or(line));
        }
        line += text[*span].matches('\n').count();
        done = span.end as usize;
    }
    (writer.text, writer.origins)
}

type Lines<'a> = HashMap<&'a str, usize>;

/// The lines that the changes take away, with their indices.
fn removed<'a>(text: &'a str, changes: &[Change]) -> Lines<'a> {
    let (mut lines, mut line, mut done) = (Lines::default(), 0, 0);
    for (span, _) in changes {
        line += text[done..span.start as usize].matches('\n').count();
        lines.extend(text[*span].lines().map(str::trim).zip(line..));
        done = span.start as usize;
    }
    lines
}

#[derive(Default)]
struct Writer {
    text: String,
    origins: Vec<usize>,
    has_word: bool,
}

impl Writer {
    /// `piece` has no line break but at its end.
    fn write(&mut self, piece: &str, origin: usize) {
        if self.text.is_empty() || self.text.ends_with('\n') {
            self.origins.push(origin);
            self.has_word = false;
        }
        if let Some(last) = self.origins.last_mut().filter(|_| !self.has_word && !piece.trim_start().is_empty()) {
            (*last, self.has_word) = (origin, true);
        }
        self.text.push_str(piece);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_keep_their_origins_when_they_are_joined_split_and_moved() {
        let text = "a\n b\n c d\n e\n f";
        let change = |old: &str, new: &str| {
            let start = text.find(old).unwrap();
            (Span::new(start, start + old.len()), new.to_owned())
        };
        let changes = [change("a", "e\nA"), change("b\n ", ""), change(" d", "\nd"), change(" e\n", "")];
        assert_eq!(apply(text, &changes), ("e\nA\n c\nd\n f".to_owned(), vec![3, 0, 2, 2, 4]));
    }
}
