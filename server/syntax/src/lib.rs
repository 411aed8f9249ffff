//! Error-tolerant readers that turn LLVM IR and MLIR into one model. Internal to Cyclens: no stable interface.
//!
//! A document is read as a sequence of *items*: a function, or a bounded run of other top-level lines.
//! [`read_item`] starts at any item boundary with no state, so items can be read in parallel and read again
//! one at a time. This crate knows no rule: it records what is written and what each local name refers to.

mod banner;
mod boundary;
mod builder;
mod byte_set;
mod directives;
mod ids;
mod language;
mod lexer;
pub mod llvm;
pub mod mlir;
mod model;
pub mod names;
mod text;
mod tree;

pub use banner::{Banner, Contents, Moment, banners, is_message};
pub use boundary::{Boundary, BoundaryKind, boundary_kind};
pub use directives::{Directive, DirectiveKind};
pub use ids::{BlockId, IdRange, NameId, OpId, RegionId, SymbolId, ValueId};
pub use language::Language;
pub use lexer::{Token, TokenKind, tokens};
pub use llvm::Opcode;
pub use model::*;
pub use text::{Span, Text, line_end, line_start, next_line};
pub use tree::Tree;

/// The deepest nesting of brackets, and of regions inside a function, that is read.
pub const MAX_NESTING: usize = 1000;

/// Reads the item that `text` starts with. The tree's own text is the part of `text` that belongs to it.
///
/// Reading that part alone gives the same tree.
pub fn read_item(text: &Text, language: Language) -> Tree {
    match language {
        Language::Llvm => llvm::read_item(text),
        Language::Mlir => mlir::read_item(text),
    }
}

/// The first line start at or after `from` that is likely to begin an item: a place to start reading in parallel.
pub fn guess_item_start(text: &str, from: usize, language: Language) -> usize {
    let mut line = next_line(text, from);
    while line < text.len() {
        let head = lexer::line_head(text, line).trim_start();
        let likely = match language {
            Language::Llvm => llvm::begins_item(head),
            Language::Mlir => mlir::begins_item(head),
        };
        if likely {
            break;
        }
        line = next_line(text, line);
    }
    line
}
