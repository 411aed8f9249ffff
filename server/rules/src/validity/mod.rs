//! What LLVM's and MLIR's own parsers and verifiers would refuse.

pub mod branch_to_entry;
pub mod duplicate_name;
pub mod misnumbered;
pub mod missing_terminator;
pub mod phi_mismatch;
pub mod syntax_error;
pub mod type_mismatch;
pub mod undefined_name;
pub mod unknown_word;
pub mod use_not_dominated;
