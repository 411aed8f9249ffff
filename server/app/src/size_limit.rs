//! How much input is taken at once.

/// The most bytes that a file or a protocol message may have.
pub const SIZE_LIMIT: u64 = 1 << 30;
