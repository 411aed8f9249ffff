//! Hashes of runs of tokens that can be joined, so that an alias hashes as the text that it stands for.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

/// A power of two would not do: a table of parities and its complement would collide.
const PRIME: u64 = (1 << 61) - 1;
const BASE: u64 = 0x0B7E_1516_28AE_D2A7;

#[inline]
pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// The tokens as the coefficients of a polynomial, evaluated at one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest {
    value: u64,
    /// The point, to the power of the number of tokens.
    power: u64,
}

impl Digest {
    pub const EMPTY: Digest = Digest { value: 0, power: 1 };

    /// Of one token.
    #[inline]
    pub fn of(token: impl Hash) -> Digest {
        Digest { value: hash(token) >> 4, power: BASE }
    }

    #[inline]
    pub fn then(self, next: Digest) -> Digest {
        Digest { value: reduced(product(self.value, next.power) + next.value), power: product(self.power, next.power) }
    }

    #[inline]
    pub fn push(&mut self, token: impl Hash) {
        *self = self.then(Digest::of(token));
    }
}

#[inline]
fn product(a: u64, b: u64) -> u64 {
    let whole = u128::from(a) * u128::from(b);
    reduced((whole as u64 & PRIME) + (whole >> 61) as u64)
}

#[inline]
fn reduced(sum: u64) -> u64 {
    if sum >= PRIME { sum - PRIME } else { sum }
}

#[test]
fn a_digest_depends_on_the_tokens_and_not_on_where_they_were_joined() {
    let of = |tokens: &[u32]| tokens.iter().fold(Digest::EMPTY, |digest, token| digest.then(Digest::of(token)));
    let parities: Vec<u32> = (0..4096u32).map(|index| index.count_ones() % 2).collect();
    assert_eq!(of(&parities[..100]).then(of(&parities[100..])), of(&parities));
    assert_ne!(of(&parities[..2048]), of(&parities[2048..]));
}
