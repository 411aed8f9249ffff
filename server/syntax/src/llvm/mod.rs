//! LLVM IR, from 3.7 on.
//!
//! An instruction is read by LLVM's `grammar` where it follows it, and else by its shape: opcodes, primitive types and
//! `type value`. An unknown word passes either way, so the attributes and flags of a later version are no error.

mod entities;
mod exact;
mod grammar;
mod instructions;
mod metadata;
mod operands;
mod parser;
mod reader;
mod resolve;
mod views;
mod vocabulary;
mod words;

pub use crate::model::typed::{Operand, OperandKind, Tables, UnknownWord, WordPlace, WrittenType};
pub use crate::model::types::{Lanes, Type, TypeKind};
pub(crate) use parser::begins_item;
pub(crate) use reader::read_item;
pub use views::*;
pub use vocabulary::{NEWEST_VERSION, is_fast_math_flag, is_predicate};
pub use words::is_type_word;
