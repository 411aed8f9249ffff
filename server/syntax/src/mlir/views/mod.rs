//! Lazy typed views of MLIR's ops and labels, in custom and in generic form.
//!
//! A view shows what the shape of the text tells in any dialect, and `None` for what it does not.

mod arguments;
mod branches;
mod literals;
mod locations;
mod loops;
mod operands;
mod operation;
mod types;

pub use arguments::{Argument, BlockHeader, FunctionHeader};
pub use branches::{BranchView, Destination};
pub use literals::Literal;
pub use locations::LocationKind;
pub use loops::{Bound, Bounds};
pub use operands::{Binding, CallView, TypedValue};
pub use operation::{NamedAttribute, Operation};
pub use types::FunctionType;

#[cfg(test)]
mod tests;
