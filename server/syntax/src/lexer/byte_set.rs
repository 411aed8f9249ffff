//! Finds the end of a run of name characters sixteen bytes at a time. A loop over single bytes mispredicts its exit
//! on nearly every token.

use wide::u8x16;

/// Maybe the digits, maybe the ASCII letters, and a few other bytes. Or all but those.
#[derive(Clone, Copy)]
pub(crate) struct ByteSet {
    has_digits: bool,
    has_letters: bool,
    others: &'static [u8],
    is_inverted: bool,
}

impl ByteSet {
    pub const DIGITS: ByteSet = ByteSet { has_digits: true, ..ByteSet::of(b"") };
    pub const LETTERS: ByteSet = ByteSet { has_letters: true, ..ByteSet::of(b"") };
    pub const SPACE: ByteSet = ByteSet::of(b" ");
    pub const WITHIN_LINE: ByteSet = ByteSet::all_but(b"\n\r");

    const fn of(others: &'static [u8]) -> ByteSet {
        ByteSet { has_digits: false, has_letters: false, others, is_inverted: false }
    }

    pub const fn all_but(others: &'static [u8]) -> ByteSet {
        ByteSet { is_inverted: true, ..ByteSet::of(others) }
    }

    pub const fn alphanumeric_and(others: &'static [u8]) -> ByteSet {
        ByteSet { has_digits: true, has_letters: true, ..ByteSet::of(others) }
    }

    #[inline(always)]
    pub fn contains(self, byte: u8) -> bool {
        let is_in_range = self.has_digits && byte.is_ascii_digit() || self.has_letters && byte.is_ascii_alphabetic();
        (is_in_range || self.others.contains(&byte)) != self.is_inverted
    }

    /// The offset of the first byte from `offset` on that is not in the set.
    #[inline(always)]
    pub fn run_end(self, bytes: &[u8], mut offset: usize) -> usize {
        while let Some(&chunk) = chunk_at(bytes, offset) {
            let others = !self.members(chunk);
            if others != 0 {
                return offset + others.trailing_zeros() as usize;
            }
            offset += chunk.len();
        }
        self.short_run_end(bytes, offset)
    }

    /// One bit for each of the 64 bytes from `offset`, set where the byte is not in the set or is past the end.
    #[inline(always)]
    pub fn others_at(self, bytes: &[u8], offset: usize) -> u64 {
        let Some(window) = chunk_at::<64>(bytes, offset) else { return self.short_others(bytes, offset) };
        let mut members = 0;
        for (index, &chunk) in window.as_chunks().0.iter().enumerate() {
            members |= u64::from(self.members(chunk)) << (16 * index);
        }
        !members
    }

    #[cold]
    fn short_others(self, bytes: &[u8], offset: usize) -> u64 {
        !bytes.iter().skip(offset).rev().fold(0, |bits, &byte| bits << 1 | u64::from(self.contains(byte)))
    }

    #[cold]
    fn short_run_end(self, bytes: &[u8], offset: usize) -> usize {
        offset + bytes.iter().skip(offset).take_while(|&&byte| self.contains(byte)).count()
    }

    /// One bit for each byte.
    #[inline(always)]
    fn members(self, chunk: [u8; 16]) -> u16 {
        let chunk = u8x16::from_array(chunk);
        let within = |bytes: u8x16, first: u8, last: u8| {
            let above_first = bytes - u8x16::splat(first);
            above_first.min(u8x16::splat(last - first)).simd_eq(above_first)
        };
        let mut members = if self.has_digits { within(chunk, b'0', b'9') } else { u8x16::splat(0) };
        if self.has_letters {
            members |= within(chunk | u8x16::splat(b'a' - b'A'), b'a', b'z');
        }
        members = self.others.iter().fold(members, |members, &other| members | chunk.simd_eq(u8x16::splat(other)));
        members.to_bitmask() as u16 ^ if self.is_inverted { u16::MAX } else { 0 }
    }
}

/// The bytes from an offset on, if there are so many. An offset has 32 bits, so one comparison tells.
#[inline(always)]
pub(crate) fn chunk_at<const N: usize>(bytes: &[u8], offset: usize) -> Option<&[u8; N]> {
    let offset = offset as u32 as usize;
    bytes.get(offset..offset + N)?.first_chunk()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_at_the_first_byte_outside_the_set() {
        for set in [ByteSet::DIGITS, ByteSet::alphanumeric_and(b"$._"), ByteSet::WITHIN_LINE] {
            for (byte, at) in (0..=u8::MAX).flat_map(|byte| [0, 15, 16, 37].map(|at| (byte, at))) {
                let mut bytes = [b'7'; 40];
                bytes[at] = byte;
                assert_eq!(set.run_end(&bytes, 0), if set.contains(byte) { 40 } else { at });
                let longer = [&bytes[..], &bytes].concat();
                assert_eq!(set.others_at(&bytes, 0).trailing_zeros() as usize, set.run_end(&bytes, 0));
                assert_eq!(set.others_at(&longer, 0) << 24, set.others_at(&bytes, 0) << 24);
            }
        }
    }
}
