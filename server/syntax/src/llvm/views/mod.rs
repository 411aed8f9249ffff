//! Typed views of LLVM IR, so that nothing above this crate lexes. Spans are relative to the text given, an item's.
//!
//! An instruction's operands are recorded as it is parsed, since the type checker wants them all. All else is read from
//! the text when it is asked for. A view is None where the text does not follow the grammar.

mod attributes;
mod bodies;
mod constants;
mod entities;
mod instruction;
mod mentions;
mod nodes;
mod shapes;
mod slots;
#[cfg(test)]
mod tests;

pub use attributes::{Attachment, Attribute, AttributeKind, attributes};
pub use bodies::returns_at_once;
pub use constants::{Constant, InlineAsm};
pub use entities::{AttributeGroup, Comdat, Function, Global, Parameter, Properties, TypeDefinition, Unread};
pub use instruction::{Bundle, Call, Instruction, PhiEntry};
pub use mentions::{LeafOperand, address_constant, annotates_kernel, leaf_operands, node_definition};
pub use nodes::{Metadata, MetadataNode};
pub use shapes::TypeShape;
pub use slots::OperandSlot;
