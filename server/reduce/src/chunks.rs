//! The order in which parts are tried: all at once, then by halves, quarters and so on.
//!
//! After a success the size stays, as in counter-based delta debugging (arXiv 2408.04735).

use std::ops::Range;

/// Among so few parts, pairs cost more trials than they save.
const FEW: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chunk {
    pub size: usize,
    pub start: usize,
}

impl Chunk {
    pub const ALL: Chunk = Chunk { size: usize::MAX, start: 0 };

    pub fn range(self, parts: usize) -> Range<usize> {
        self.start..parts.min(self.start.saturating_add(self.size))
    }

    /// This chunk and all that follow it. After a success, go on from the same one: the next parts have moved into it.
    pub fn onward(self, parts: usize) -> impl Iterator<Item = Chunk> {
        let settle = move |chunk: Chunk| match chunk.size.min(parts) {
            size if chunk.start < parts => Some(Chunk { size, ..chunk }),
            0 | 1 => None,
            size => Some(Chunk { size: if parts <= FEW { 1 } else { size.div_ceil(2) }, start: 0 }),
        };
        std::iter::successors(settle(self), move |chunk| settle(Chunk { start: chunk.start + chunk.size, ..*chunk }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_halve_down_to_single_parts() {
        let ranges = |from: Chunk, parts| from.onward(parts).map(|it| it.range(parts)).collect::<Vec<_>>();
        assert_eq!(ranges(Chunk::ALL, 5), [0..5, 0..3, 3..5, 0..2, 2..4, 4..5, 0..1, 1..2, 2..3, 3..4, 4..5]);
        assert_eq!(ranges(Chunk { size: 4, start: 4 }, 2), [0..1, 1..2]);
        assert!(ranges(Chunk::ALL, 0).is_empty());
    }
}
