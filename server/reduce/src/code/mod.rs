//! What reductions and mending both need to know of one item's code, in LLVM IR and in any dialect of MLIR.

pub mod flow;
pub mod forwarding;
pub mod functions;
pub mod layout;
mod mlir_types;
pub mod names;
pub mod operands;
pub mod ops;
pub mod values;

use cyclens_syntax::{Language, Tree};

pub fn is_llvm(tree: &Tree) -> bool {
    tree.language == Language::Llvm
}
