//! What a lexer gives.

use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword, type or op name.
    Word,
    Number,
    String,
    /// LLVM's `name:`, with its colon: a block's label, or a field of a metadata node.
    Label,
    /// `%name`.
    Percent,
    /// `@name`.
    At,
    /// `^name`.
    Caret,
    /// `!name`, `!7`, or a lone `!`.
    Bang,
    /// `#name` or `#7`.
    Hash,
    /// LLVM's `$name`.
    Dollar,
    OpenParen,
    CloseParen,
    OpenSquare,
    CloseSquare,
    OpenBrace,
    CloseBrace,
    Less,
    Greater,
    Comma,
    Equals,
    Colon,
    Arrow,
    /// Any other punctuation that the language has.
    Operator,
    /// MLIR's `{-# ... #-}`.
    Trailer,
    Comment,
    /// A whole line that is a separator or a banner.
    Boundary,
    /// A string that its line does not close.
    Unterminated,
    /// Characters that begin no token.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// The width of the space before it if it is first on its line, else `u32::MAX`.
    pub(crate) indent: u32,
}

impl Token {
    pub(crate) const START: Token = Token { kind: TokenKind::End, span: Span { start: 0, end: 0 }, indent: 0 };

    pub fn starts_line(&self) -> bool {
        self.indent != u32::MAX
    }
}
