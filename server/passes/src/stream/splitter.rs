//! Cuts a log that arrives bit by bit at its banners.

use cyclens_syntax::{Language, banners};
use memchr::memrchr2;

use crate::dump::line_breaks;

/// A banner and all that follows it, up to the next.
pub struct Piece {
    pub text: String,
    pub language: Language,
    /// The banner's, from 1.
    pub line: usize,
    pub is_last: bool,
    /// For the first, the end of what the log has before it.
    pub preamble: String,
}

#[derive(Default)]
pub struct Splitter {
    /// Takes only the banners of this language.
    only: Option<Language>,
    /// From the latest banner on.
    held: String,
    /// None before the first banner.
    language: Option<Language>,
    /// The end of the lines of `held` that have been searched.
    searched: usize,
    lines_before: usize,
    preamble: String,
}

impl Splitter {
    /// Enough for the text of any pipeline.
    const PREAMBLE_BYTES: usize = 1 << 20;

    pub fn new(only: Option<Language>) -> Splitter {
        // Machine IR has the banners of LLVM IR.
        let only = only.map(|language| if language.is_machine_level() { Language::Llvm } else { language });
        Splitter { only, ..Splitter::default() }
    }

    /// The size of the piece that is not finished yet.
    pub fn held_bytes(&self) -> usize {
        self.held.len()
    }

    /// Gives the pieces that more text completes.
    pub fn push(&mut self, text: &str) -> Vec<Piece> {
        // A CR at the very end may be half of a line break.
        let settled = text.strip_suffix('\r').unwrap_or(text);
        let lines_end = memrchr2(b'\n', b'\r', settled.as_bytes()).map(|at| self.held.len() + at + 1);
        self.held.push_str(text);
        lines_end.map_or_else(Vec::new, |end| self.cut(end))
    }

    /// Ends the line that one file leaves open, before the text of another.
    pub fn end_line(&mut self) -> Vec<Piece> {
        if self.held.is_empty() || self.held.ends_with('\n') { Vec::new() } else { self.push("\n") }
    }

    /// The number of the line that more text would start, or go on with.
    pub fn next_line(&self) -> usize {
        self.lines_before + line_breaks(&self.held) + 1
    }

    pub fn finish(mut self) -> Vec<Piece> {
        let mut pieces = self.cut(self.held.len());
        let (text, line, preamble) = (self.held, self.lines_before + 1, self.preamble);
        pieces.extend(self.language.map(|language| Piece { text, language, line, is_last: true, preamble }));
        pieces
    }

    fn cut(&mut self, lines_end: usize) -> Vec<Piece> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        let found = banners(&self.held[self.searched..lines_end]);
        for (at, next) in found.filter(|&(_, language)| self.only.is_none_or(|only| only == language)) {
            let (text, line) = (&self.held[start..self.searched + at], self.lines_before + 1);
            match self.language.replace(next) {
                Some(language) => {
                    let preamble = std::mem::take(&mut self.preamble);
                    pieces.push(Piece { text: text.to_owned(), language, line, is_last: false, preamble });
                }
                None => self.preamble.push_str(text),
            }
            self.lines_before += line_breaks(text);
            start += text.len();
        }
        if self.language.is_none() {
            self.lines_before += line_breaks(&self.held[..lines_end]);
            start = lines_end;
            if self.preamble.len() > 2 * Self::PREAMBLE_BYTES {
                self.preamble.drain(..self.preamble.floor_char_boundary(self.preamble.len() - Self::PREAMBLE_BYTES));
            }
            self.preamble.push_str(&self.held[..lines_end]);
        }
        self.held.drain(..start);
        self.searched = lines_end - start;
        pieces
    }
}
