//! What is known of an integer that all threads share.

/// The numbers `sizes * size * i + multiples * j + constant`, for any `i` and `j`. `size` is the number of threads in
/// the scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Offset {
    pub sizes: i128,
    pub multiples: i128,
    pub constant: i128,
}

/// Larger numbers are not followed, so that no product overflows.
pub(super) const LARGEST: u128 = 1 << 60;

impl Offset {
    pub const ANY: Offset = Offset { sizes: 0, multiples: 1, constant: 0 };
    pub const SIZES: Offset = Offset { sizes: 1, multiples: 0, constant: 0 };
    pub const ZERO: Offset = Offset { sizes: 0, multiples: 0, constant: 0 };

    fn new(sizes: i128, multiples: i128, constant: i128) -> Offset {
        match multiples {
            _ if [sizes, multiples, constant].iter().any(|it| it.unsigned_abs() > LARGEST) => Offset::ANY,
            0 => Offset { sizes, multiples, constant },
            1 => Offset::ANY,
            _ => Offset { sizes, multiples, constant: constant.rem_euclid(multiples) },
        }
    }

    pub fn number(constant: i128) -> Offset {
        Offset::new(0, 0, constant)
    }

    pub fn exactly(self) -> Option<i128> {
        (self.sizes == 0 && self.multiples == 0).then_some(self.constant)
    }

    pub fn plus(self, other: Offset) -> Offset {
        let (sizes, multiples) = (gcd([self.sizes, other.sizes]), gcd([self.multiples, other.multiples]));
        Offset::new(sizes, multiples, self.constant + other.constant)
    }

    pub fn negated(self) -> Offset {
        Offset::new(self.sizes, self.multiples, -self.constant)
    }

    pub fn times(self, other: Offset) -> Offset {
        let divisor = |it: Offset| gcd([it.sizes, it.multiples, it.constant]);
        Offset::new(
            gcd([self.sizes * divisor(other), other.sizes * divisor(self)]),
            gcd([self.multiples * gcd([other.multiples, other.constant]), other.multiples * self.constant]),
            self.constant * other.constant,
        )
    }

    /// None unless the division leaves no remainder.
    pub fn divided(self, by: i128) -> Option<Offset> {
        let divides = by > 0 && gcd([self.sizes, self.multiples, self.constant]) % by == 0;
        divides.then(|| Offset::new(self.sizes / by, self.multiples / by, self.constant / by))
    }

    /// The least that holds both.
    pub fn or(self, other: Offset) -> Offset {
        let multiples = gcd([self.multiples, other.multiples, self.constant - other.constant]);
        Offset::new(gcd([self.sizes, other.sizes]), multiples, self.constant)
    }
}

fn gcd<const N: usize>(numbers: [i128; N]) -> i128 {
    numbers.into_iter().fold(0, |mut a, mut b| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a.abs()
    })
}
