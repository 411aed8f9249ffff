//! Text to tokens, in each language.

mod byte_set;
mod digits;
mod llvm;
mod mir;
mod mlir;
mod scanner;
mod token;

pub(crate) use byte_set::{ByteSet, chunk_at};
pub(crate) use digits::{leading_number, whole_number};
pub(crate) use llvm::word_after_number;
pub(crate) use mlir::{compares, is_unbalanced};
pub(crate) use scanner::Lexer;
pub use token::{Token, TokenKind};

use crate::language::Language;

/// The tokens of any stretch of text, comments included.
pub fn tokens(text: &str, language: Language) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text);
    std::iter::from_fn(move || {
        let token = match language {
            Language::Llvm => lexer.llvm_token(),
            Language::Mlir => lexer.whole_mlir_token(),
            Language::Mir => lexer.mir_token(),
        };
        (token.kind != TokenKind::End).then_some(token)
    })
}
