//! What can be told of a function's body without reading it.

use crate::language::Language;
use crate::lexer::TokenKind;
use crate::phrase::Phrase;
use crate::text::Span;

/// Whether the first instruction of a body, which starts at its `{`, is `ret void`.
pub fn returns_at_once(text: &str, body: Span) -> bool {
    let tokens = Phrase::new(text, body, Language::Llvm).tokens();
    let code = tokens.skip_while(|token| matches!(token.kind, TokenKind::OpenBrace | TokenKind::Label));
    code.map(|token| &text[token.span]).take(2).eq(["ret", "void"])
}
