//! LLVM IR, from 3.7 on.
//!
//! The parser knows opcodes, primitive types and the shape `type value`. Every other word passes, so attributes and
//! flags of any version need no list.

mod entities;
mod instructions;
mod lexer;
mod metadata;
mod operands;
mod parser;
mod resolve;
mod words;

pub(crate) use parser::{begins_item, read_item};
pub use words::{Opcode, is_type_word};
