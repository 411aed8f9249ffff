//! Finds the end of a run of name characters sixteen bytes at a time. A loop over single bytes mispredicts its exit
//! on nearly every token.

use wide::u8x16;

/// The digits, maybe the ASCII letters, and a few other bytes.
#[derive(Clone, Copy)]
pub(crate) struct ByteSet {
    has_letters: bool,
    others: &'static [u8],
}

impl ByteSet {
    pub const DIGITS: ByteSet = ByteSet { has_letters: false, others: b"" };

    pub const fn alphanumeric_and(others: &'static [u8]) -> ByteSet {
        ByteSet { has_letters: true, others }
    }

    #[inline(always)]
    pub fn contains(self, byte: u8) -> bool {
        byte.is_ascii_digit() || self.has_letters && byte.is_ascii_alphabetic() || self.others.contains(&byte)
    }

    /// The offset of the first byte from `offset` on that is not in the set.
    #[inline(always)]
    pub fn run_end(self, bytes: &[u8], mut offset: usize) -> usize {
        while let Some(&chunk) = bytes.get(offset..).and_then(<[u8]>::first_chunk) {
            let length = self.members(u8x16::from_array(chunk)).to_bitmask().trailing_ones() as usize;
            offset += length;
            if length < chunk.len() {
                return offset;
            }
        }
        self.short_run_end(bytes, offset)
    }

    #[cold]
    fn short_run_end(self, bytes: &[u8], offset: usize) -> usize {
        offset + bytes.iter().skip(offset).take_while(|&&byte| self.contains(byte)).count()
    }

    #[inline(always)]
    fn members(self, chunk: u8x16) -> u8x16 {
        let within = |bytes: u8x16, first: u8, last: u8| {
            let above_first = bytes - u8x16::splat(first);
            above_first.min(u8x16::splat(last - first)).simd_eq(above_first)
        };
        let mut members = within(chunk, b'0', b'9');
        if self.has_letters {
            members |= within(chunk | u8x16::splat(b'a' - b'A'), b'a', b'z');
        }
        self.others.iter().fold(members, |members, &other| members | chunk.simd_eq(u8x16::splat(other)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_at_the_first_byte_outside_the_set() {
        for set in [ByteSet::DIGITS, ByteSet::alphanumeric_and(b"$._")] {
            for (byte, at) in (0..=u8::MAX).flat_map(|byte| [0, 15, 16, 37].map(|at| (byte, at))) {
                let mut bytes = [b'7'; 40];
                bytes[at] = byte;
                assert_eq!(set.run_end(&bytes, 0), if set.contains(byte) { 40 } else { at });
            }
        }
    }
}
