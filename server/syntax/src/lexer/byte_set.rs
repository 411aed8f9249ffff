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

    /// One bit for each of the 64 bytes from `offset`, set where the byte is not in the set or is past the end.
    #[inline(always)]
    pub fn others_at(self, bytes: &[u8], offset: usize) -> u64 {
        let rest = bytes.get(offset..).unwrap_or_default();
        let Some(window) = rest.first_chunk::<64>() else { return self.short_others(rest) };
        let mut members = 0;
        for (index, &chunk) in window.as_chunks().0.iter().enumerate() {
            members |= u64::from(self.members(u8x16::from_array(chunk)).to_bitmask()) << (16 * index);
        }
        !members
    }

    #[cold]
    fn short_others(self, bytes: &[u8]) -> u64 {
        !bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(self.contains(byte)))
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

/// The digits from `start` as a number, which saturates, and their end. Up to seven are read at once, with no branch.
#[inline(always)]
pub(crate) fn leading_number(bytes: &[u8], start: usize) -> (u64, usize) {
    const ONES: u64 = u64::MAX / 0xFF;
    if let Some(&chunk) = bytes.get(start..).and_then(<[u8]>::first_chunk) {
        let digits = u64::from_le_bytes(chunk) ^ (ONES * u64::from(b'0'));
        // Adding 6 carries a byte above 9 into its high half. A carry out of a byte comes after the first non-digit.
        let count = ((digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xF0)).trailing_zeros() / 8;
        if count < 8 {
            let aligned = digits.checked_shl(64 - 8 * count).unwrap_or(0);
            let pairs = (aligned.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
            let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
            return (fours.wrapping_mul(10_000 << 32 | 1) >> 32, start + count as usize);
        }
    }
    long_number(bytes, start)
}

#[cold]
fn long_number(bytes: &[u8], start: usize) -> (u64, usize) {
    let digits = bytes.iter().skip(start).take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, start), |(number, end), digit| {
        (number.saturating_mul(10).saturating_add(u64::from(digit - b'0')), end + 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_ends_at_the_first_byte_that_is_no_digit() {
        for (length, end) in (0..13).flat_map(|length| (0..=u8::MAX).map(move |end| (length, end))) {
            let digits = &"9081726354999"[..length];
            let text = [b"!", digits.as_bytes(), &[end], b"99999999"].concat();
            if !end.is_ascii_digit() {
                assert_eq!(leading_number(&text, 1), (digits.parse().unwrap_or(0), 1 + length));
            }
        }
    }

    #[test]
    fn a_run_ends_at_the_first_byte_outside_the_set() {
        for set in [ByteSet::DIGITS, ByteSet::alphanumeric_and(b"$._")] {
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
