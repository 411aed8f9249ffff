//! The one place where the protocol's lines and columns become byte offsets, and back.

use std::ops::Range;

use ropey::Rope;
use ropey::str_utils::byte_to_line_idx;
use tower_lsp::lsp_types::{self as lsp, Position};

/// The unit of a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// Each conversion takes logarithmic time, however long the line.
#[derive(Clone)]
pub struct Positions {
    pub rope: Rope,
    pub encoding: Encoding,
}

impl Positions {
    /// A position past the end of its line or of the text, or inside a character, moves back.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_bytes() };
        let line_break = line.bytes_at(line.len_bytes()).reversed().take_while(|byte| b"\r\n".contains(byte)).count();
        let column = position.character as usize;
        let characters = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes() - line_break)),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu() - line_break)),
        };
        self.rope.line_to_byte(position.line as usize) + line.char_to_byte(characters)
    }

    /// The bytes of a range, whichever of its ends comes first.
    pub fn offsets(&self, range: lsp::Range) -> Range<usize> {
        let start = self.offset(range.start);
        let end = if range.start == range.end { start } else { self.offset(range.end) };
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        self.locate(offset).0
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        let (start, rest) = self.locate(bytes.start);
        let end = match rest.get(..bytes.len()).filter(|text| !text.contains(['\n', '\r'])) {
            Some(text) => Position::new(start.line, start.character + self.width(text) as u32),
            None => self.position(bytes.end),
        };
        lsp::Range::new(start, end)
    }

    /// Also gives the rest of the rope's chunk. Most lines lie within one, which spares further descents.
    fn locate(&self, offset: usize) -> (Position, &str) {
        let offset = offset.min(self.rope.len_bytes());
        let (chunk, chunk_start, _, chunk_line) = self.rope.chunk_at_byte(offset);
        let (before, rest) = chunk.split_at(chunk.floor_char_boundary(offset - chunk_start));
        let line = chunk_line + byte_to_line_idx(chunk, before.len());
        let column = match (before.rsplit_once(['\n', '\r']).filter(|_| !rest.starts_with('\n')), self.encoding) {
            (Some((_, own_line)), _) => self.width(own_line),
            (None, Encoding::Utf8) => offset - self.rope.line_to_byte(line),
            (None, Encoding::Utf16) => self.rope.byte_slice(self.rope.line_to_byte(line)..offset).len_utf16_cu(),
        };
        (Position::new(line as u32, column as u32), rest)
    }

    fn width(&self, text: &str) -> usize {
        if self.encoding == Encoding::Utf8 || text.is_ascii() { text.len() } else { text.encode_utf16().count() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(text: &str, encoding: Encoding) -> Positions {
        Positions { rope: text.into(), encoding }
    }

    #[test]
    fn lines_end_only_where_the_protocol_ends_them() {
        let text = "a\u{2028}\u{c}\u{b}\u{85}b\rc\r\nd\ne";
        let positions = positions(text, Encoding::Utf16);
        let at = |letter| positions.position(text.find(letter).unwrap());
        let expected = [(0, 5), (1, 0), (2, 0), (3, 0)].map(|(line, column)| Position::new(line, column));
        assert_eq!(['b', 'c', 'd', 'e'].map(at), expected);
    }

    #[test]
    fn columns_count_the_chosen_unit_both_ways() {
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let positions = positions("\né😀x", encoding);
            assert_eq!(positions.position(7), Position::new(1, column));
            assert_eq!(positions.offset(Position::new(1, column)), 7);
            assert_eq!(positions.offset(Position::new(1, column - 1)), 3, "inside a character");
        }
    }

    #[test]
    fn a_position_is_the_same_wherever_the_ropes_chunks_end() {
        let lines = (0..90).map(|line| "aé😀".repeat(line * line % 211) + ["\n", "\r\n", "\r"][line % 3]);
        let lines: Vec<String> = lines.map(|line| format!("x{line}")).collect();
        for (encoding, width) in [(Encoding::Utf8, char::len_utf8 as fn(_) -> _), (Encoding::Utf16, char::len_utf16)] {
            let (positions, mut offset) = (positions(&lines.concat(), encoding), 0);
            for (number, line) in (0..).zip(&lines) {
                let mut column = 0;
                for character in line.chars() {
                    let (start, end) = (Position::new(number, column as u32), offset + character.len_utf8());
                    assert_eq!(positions.range(offset..end), lsp::Range::new(start, positions.position(end)));
                    (offset, column) = (end, column + width(character));
                }
            }
        }
    }

    #[test]
    fn positions_past_an_end_move_back() {
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            let positions = positions("ab\r\n\r\nc", encoding);
            assert_eq!([0, 1, 2, 3].map(|line| positions.offset(Position::new(line, u32::MAX))), [2, 4, 7, 7]);
        }
    }
}
