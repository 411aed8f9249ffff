//! Names as tables hold them.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use siphasher::sip128::SipHasher13;

/// The identity of a name of some kind, equal for all its spellings. Tables hold these and no strings, so nothing has
/// to be interned.
///
/// A number or a short name is held as it is. A longer one is held as 120 bits of its SipHash under a secret that each
/// process draws, so no text can be made to collide. So the order of keys must never show in an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key([u64; 2]);

impl Key {
    const LONGEST: usize = 14;
    /// In place of a length.
    const NUMBER: u8 = 0x0F;
    /// Added to the kind.
    const HASHED: u8 = 0x80;

    #[inline]
    pub(crate) fn of_bytes(name: &[u8], kind: u8) -> Key {
        if name.len() > Key::LONGEST {
            return Key::tagged(secret_hash(name) >> 8, Key::HASHED | kind);
        }
        Key::tagged(packed(name) | (name.len() as u128) << (8 * Key::LONGEST), kind)
    }

    pub(crate) fn of_number(number: u32, kind: u8) -> Key {
        Key::tagged(u128::from(Key::NUMBER) << (8 * Key::LONGEST) | u128::from(number), kind)
    }

    /// A named type is one integer, with room for only some bits of that hash.
    pub(super) fn digest(self) -> u64 {
        if self.0[1] >> 56 >= u64::from(Key::HASHED) {
            return self.0[0];
        }
        secret_hash(self.0.map(u64::to_le_bytes).as_flattened()) as u64
    }

    pub(super) fn of_digest(digest: u64) -> Key {
        Key::tagged(digest.into(), u8::MAX)
    }

    fn tagged(bits: u128, tag: u8) -> Key {
        Key([bits as u64, (bits >> 64) as u64 | u64::from(tag) << 56])
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.0[1]) << 64 | u128::from(self.0[0]));
    }
}

/// Up to sixteen bytes as a little-endian number. Two loads that overlap are several times quicker than a copy.
#[inline]
fn packed(bytes: &[u8]) -> u128 {
    let joined =
        |first: u64, last: u64, width: usize| u128::from(first) | u128::from(last) << (8 * (bytes.len() - width));
    match (bytes.first_chunk().zip(bytes.last_chunk()), bytes.first_chunk().zip(bytes.last_chunk())) {
        (Some((&first, &last)), _) => joined(u64::from_le_bytes(first), u64::from_le_bytes(last), 8),
        (_, Some((&first, &last))) => joined(u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into(), 4),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)),
    }
}

fn secret_hash(bytes: &[u8]) -> u128 {
    static SECRET: LazyLock<[u64; 2]> = LazyLock::new(|| [0, 1].map(|half| RandomState::new().hash_one(half)));
    SipHasher13::new_with_keys(SECRET[0], SECRET[1]).hash(bytes).as_u128()
}

#[test]
fn packing_keeps_every_byte_in_its_place() {
    let bytes: [u8; 16] = std::array::from_fn(|index| 0xF0 + index as u8);
    for length in 0..=16 {
        let padded = std::array::from_fn(|index| if index < length { bytes[index] } else { 0 });
        assert_eq!(packed(&bytes[..length]), u128::from_le_bytes(padded));
    }
}
