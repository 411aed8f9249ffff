//! Byte offsets as the lines and columns that the command line prints.

use cyclens_syntax::line_start;
use memchr::memchr_iter;
use rayon::prelude::*;
use serde::Serialize;

/// Both start at 1, and a column counts characters unless the user asks otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ColumnUnit {
    Characters,
    /// Code units, as most editors count
    #[value(name = "utf-16")]
    Utf16,
}

impl ColumnUnit {
    fn length(self, text: &str) -> usize {
        match self {
            ColumnUnit::Characters => text.chars().count(),
            ColumnUnit::Utf16 => text.encode_utf16().count(),
        }
    }
}

/// The places of some offsets, found in one pass over the text however many there are and however long its lines.
pub struct Places(Vec<(usize, LineColumn)>);

impl Places {
    pub fn new(text: &str, offsets: impl IntoIterator<Item = usize>) -> Places {
        Places::counting(ColumnUnit::Characters, text, offsets)
    }

    pub fn counting(unit: ColumnUnit, text: &str, offsets: impl IntoIterator<Item = usize>) -> Places {
        let mut offsets: Vec<usize> = offsets.into_iter().collect();
        offsets.sort_unstable();
        offsets.dedup();
        let (mut passed, mut place) = (0, LineColumn { line: 1, column: 1 });
        let advance = |offset: usize| {
            let (rest, length) = (&text[passed..], offset - passed);
            let line_breaks = line_breaks(rest, length);
            let start = if line_breaks > 0 { line_start(rest, length) } else { 0 };
            let column = unit.length(&rest[start..length]) + if line_breaks > 0 { 1 } else { place.column };
            (passed, place) = (offset, LineColumn { line: place.line + line_breaks, column });
            (offset, place)
        };
        Places(offsets.into_iter().map(advance).collect())
    }

    /// `offset` is one of those given to [`Places::new`].
    pub fn get(&self, offset: usize) -> LineColumn {
        self.0[self.0.partition_point(|&(known, _)| known < offset)].1
    }
}

/// How many lines end in the first `length` bytes.
fn line_breaks(text: &str, length: usize) -> usize {
    const PIECE: usize = 1 << 18;
    let count = |(index, piece): (usize, &[u8])| {
        let is_alone = |at: &usize| text.as_bytes().get(index * PIECE + at + 1) != Some(&b'\n');
        memchr_iter(b'\n', piece).count() + memchr_iter(b'\r', piece).filter(is_alone).count()
    };
    let bytes = &text.as_bytes()[..length];
    if length <= PIECE { count((0, bytes)) } else { bytes.par_chunks(PIECE).enumerate().map(count).sum() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_break_counts_once_and_columns_count_characters() {
        let text = "a\r\né😀b c\rd\n\u{2028}e";
        let offsets = ['e', 'c', 'a', 'd', 'b'].map(|letter| text.find(letter).unwrap());
        let places = Places::new(text, offsets);
        let found = offsets.map(|offset| (places.get(offset).line, places.get(offset).column));
        assert_eq!(found, [(4, 2), (2, 5), (1, 1), (3, 1), (2, 3)]);
    }

    #[test]
    fn a_line_break_counts_once_wherever_a_long_text_is_cut() {
        for indent in 0..3 {
            let text = format!("{}{}!", " ".repeat(indent), "x\r\n".repeat(200_000));
            assert_eq!(Places::new(&text, [text.len()]).get(text.len()), LineColumn { line: 200_001, column: 2 });
        }
    }
}
