//! Reads a decimal number eight bytes at once, with no branch on its length.

use std::ops::Range;

use super::byte_set::chunk_at;

const ONES: u64 = u64::MAX / 0xFF;

/// The digits from `start` as a number, which saturates, and their end.
#[inline(always)]
pub(crate) fn leading_number(bytes: &[u8], start: usize) -> (u64, usize) {
    if let Some(&chunk) = chunk_at(bytes, start) {
        let count = non_digits(values(chunk)).trailing_zeros() / 8;
        if count < 8 {
            return (joined(values(chunk).checked_shl(64 - 8 * count).unwrap_or(0)), start + count as usize);
        }
    }
    long_number(bytes, start)
}

/// The number that is the whole of a range, if it is one and fits.
#[inline(always)]
pub(crate) fn whole_number(bytes: &[u8], Range { start, end }: Range<usize>) -> Option<u32> {
    match (chunk_at(bytes, start), end.wrapping_sub(start)) {
        (Some(&chunk), length @ 1..=8) => {
            let digits = values(chunk) << (64 - 8 * length);
            (non_digits(digits) == 0).then(|| joined(digits) as u32)
        }
        _ if bytes.get(start).is_some_and(u8::is_ascii_digit) => {
            let (number, digits_end) = long_number(&bytes[..end], start);
            u32::try_from(number).ok().filter(|_| start < end && digits_end == end)
        }
        _ => None,
    }
}

/// Each digit as its value, the first one lowest.
#[inline(always)]
fn values(chunk: [u8; 8]) -> u64 {
    u64::from_le_bytes(chunk) ^ (ONES * u64::from(b'0'))
}

/// Adding 6 carries a byte above 9 into its high half. A carry out of a byte comes after the first non-digit.
#[inline(always)]
fn non_digits(values: u64) -> u64 {
    (values | values.wrapping_add(ONES * 6)) & (ONES * 0xF0)
}

#[inline(always)]
fn joined(values: u64) -> u64 {
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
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
    fn a_whole_number_has_only_digits_and_fits() {
        for (length, last) in (0..13).flat_map(|length| (0..=u8::MAX).map(move |last| (length, last))) {
            let written = [&b"429496729599"[..length], &[last]].concat();
            let expected = str::from_utf8(&written).ok().and_then(|it| it.parse().ok());
            for after in ["", "99999999"] {
                let text = [b"%", &written[..], after.as_bytes()].concat();
                assert_eq!(whole_number(&text, 1..1 + written.len()), expected);
                assert_eq!(whole_number(&text, 1..1), None);
            }
        }
    }
}
