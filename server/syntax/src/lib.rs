//! Error-tolerant readers that turn LLVM IR, MLIR and Machine IR into one model. Internal to Cyclens: no stable interface.
//!
//! A document is read as a sequence of *items*: a function, or a bounded run of other top-level lines.
//! [`read_item`] starts at any item boundary with no state, so items can be read in parallel and read again
//! one at a time. This crate knows no rule: it records what is written and what each local name refers to.

mod banner;
mod boundary;
mod builder;
mod cuts;
mod detection;
mod directives;
mod foreign;
mod items;
mod language;
mod lexer;
pub mod llvm;
pub mod mir;
pub mod mlir;
mod model;
pub mod names;
mod phrase;
mod predecessors;
pub mod prints;
mod sieve;
mod text;
mod tree;

pub use banner::{Banner, Contents, DIFFERENCE_HEADING, Moment, Outcome, banners, is_message};
pub use boundary::{Boundary, BoundaryKind, boundary_kind};
pub use builder::checkpoints;
pub use builder::reuse::Earlier;
pub use directives::{Directive, DirectiveKind, allowed_codes, expects_failure};
pub use foreign::{foreign_language, is_shared_extension};
pub use items::{guess_item_start, read_item, reread_item};
pub use language::Language;
pub use lexer::{Token, TokenKind};
pub use model::*;
pub use phrase::{Phrase, Piece, Pieces};
pub use predecessors::PredecessorList;
pub use sieve::sieve;
pub use text::{Span, Text, line_end, line_start, next_line};
pub use tree::Tree;
