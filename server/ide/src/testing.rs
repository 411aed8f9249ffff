//! What the unit tests share.

pub use cyclens_rules::testing::*;

/// Every way in which each language can name something.
pub const LLVM_NAMES: &str = include_str!("../../../tests/inputs/names.ll");
pub const MLIR_NAMES: &str = include_str!("../../../tests/inputs/names.mlir");
