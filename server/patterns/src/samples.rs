//! The builtin types that examples are made of: sixteen scalars, alone and in three containers.

const SCALARS: [&str; 16] = [
    "i32",
    "f32",
    "i64",
    "f64",
    "index",
    "i8",
    "i16",
    "f16",
    "bf16",
    "i1",
    "si32",
    "si64",
    "ui8",
    "ui32",
    "ui64",
    "complex<f32>",
];
const CONTAINERS: [&str; 4] = ["", "tensor", "vector", "memref"];

/// One of the types, by its bit in a set of them.
pub(crate) type Sample = u32;

/// What is known of the samples that a constraint allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Types {
    pub sure: u64,
    pub possible: u64,
}

pub(crate) const ALL_SCALARS: u64 = 0xFFFF;
pub(crate) const TENSORS: u64 = ALL_SCALARS << 16;
pub(crate) const VECTORS: u64 = ALL_SCALARS << 32;
pub(crate) const MEMREFS: u64 = ALL_SCALARS << 48;

impl Types {
    pub const ALL: Types = Types::exactly(u64::MAX);
    pub const UNKNOWN: Types = Types { sure: 0, possible: u64::MAX };

    pub const fn exactly(samples: u64) -> Types {
        Types { sure: samples, possible: samples }
    }

    /// The scalars whose spelling passes a test.
    pub fn scalars(test: impl Fn(&str) -> bool) -> Types {
        Types::exactly(SCALARS.iter().enumerate().map(|(bit, name)| u64::from(test(name)) << bit).sum())
    }

    pub fn and(self, other: Types) -> Types {
        Types { sure: self.sure & other.sure, possible: self.possible & other.possible }
    }

    pub fn or(self, other: Types) -> Types {
        Types { sure: self.sure | other.sure, possible: self.possible | other.possible }
    }

    pub fn not(self) -> Types {
        Types { sure: !self.possible, possible: !self.sure }
    }

    /// These scalars, and the containers of them.
    pub fn as_elements(self) -> Types {
        let spread = |samples: u64| (samples & ALL_SCALARS) * 0x0001_0001_0001_0001;
        Types { sure: spread(self.sure), possible: spread(self.possible) }
    }

    pub fn first(self) -> Option<Sample> {
        (self.sure != 0).then(|| self.sure.trailing_zeros())
    }
}

pub(crate) fn spelling(sample: Sample) -> String {
    match (CONTAINERS[sample as usize / 16], SCALARS[sample as usize % 16]) {
        ("", scalar) => scalar.to_owned(),
        (container, scalar) => format!("{container}<4x{scalar}>"),
    }
}
