//! LLVM IR, from 3.7 on.
//!
//! The parser knows opcodes, primitive types and the shape `type value`. Every other word passes, so attributes and
//! flags of any version need no list.

mod entities;
mod instructions;
mod metadata;
mod operands;
mod parser;
mod reader;
mod resolve;
mod words;

pub(crate) use parser::begins_item;
pub(crate) use reader::read_item;
pub use words::is_type_word;
