//! The tokens that entities and instructions share: brackets, types, constants and the names among them.

use super::parser::{Bracket, Parser};
use super::words::{Word, classify};
use crate::builder::{bad_token_message, closer_of, too_deep_message, unclosed_message};
use crate::lexer::TokenKind;
use crate::model::{MAX_NESTING, NameKind, Role};
use crate::text::Span;

impl Parser<'_> {
    /// Takes one token that is not a word or a `%name`, recording the name in it.
    #[inline(always)]
    pub fn operand_token(&mut self) {
        match self.token.kind {
            TokenKind::Comma => {
                self.has_type = false;
                self.in_metadata = self.brackets.last().is_some_and(|bracket| bracket.in_metadata);
            }
            TokenKind::At => {
                self.name(NameKind::Global, if self.in_metadata { Role::Mention } else { Role::Use });
            }
            TokenKind::Bang => self.in_metadata |= !self.node_use(self.token.span, self.brackets.len()),
            TokenKind::Hash => {
                self.name(NameKind::AttributeGroup, Role::Use);
            }
            TokenKind::Dollar => {
                self.name(NameKind::Comdat, Role::Use);
            }
            TokenKind::OpenParen | TokenKind::OpenSquare | TokenKind::OpenBrace | TokenKind::Less => {
                self.open_bracket()
            }
            TokenKind::CloseParen | TokenKind::CloseSquare | TokenKind::CloseBrace | TokenKind::Greater => {
                self.close_bracket()
            }
            TokenKind::Unterminated | TokenKind::Invalid => self.reject_token(),
            _ => {}
        }
        self.advance();
    }

    /// Takes one token outside any function body, where every `%name` is a type.
    pub fn constant_token(&mut self) {
        match self.token.kind {
            TokenKind::Percent if self.at_block_address() => {
                self.name(NameKind::Block, Role::Address);
            }
            TokenKind::Percent => {
                self.name(NameKind::Type, Role::Use);
                self.has_type = true;
            }
            TokenKind::Word => self.note_word(classify(self.text(self.token))),
            _ => return self.operand_token(),
        }
        self.advance();
    }

    #[inline]
    pub fn note_word(&mut self, word: Word) {
        match word {
            Word::Type | Word::Void | Word::Label | Word::BeforeValue => self.has_type = true,
            Word::BeforeType => self.has_type = false,
            Word::Metadata => self.in_metadata = true,
            _ => {}
        }
    }

    #[inline]
    pub fn at_block_address(&self) -> bool {
        self.previous.kind == TokenKind::Comma
            && self.brackets.last().is_some_and(|bracket| {
                bracket.opener == b'('
                    && self.lexer.text[..bracket.offset as usize].trim_ascii_end().ends_with("blockaddress")
            })
    }

    /// Reports the brackets that are still open where their op ends.
    #[inline]
    pub fn end_brackets(&mut self) {
        if let Some(&Bracket { opener, offset, .. }) = self.brackets.last() {
            self.error(Span { start: offset, end: offset + 1 }, unclosed_message(opener));
            self.brackets.clear();
        }
        (self.has_type, self.in_metadata) = (false, false);
    }

    fn open_bracket(&mut self) {
        let offset = self.token.span.start;
        let opener = self.lexer.byte(offset as usize);
        if self.brackets.len() == MAX_NESTING {
            self.error(self.token.span, too_deep_message());
            self.brackets.clear();
            return self.skip_to_entity();
        }
        self.brackets.push(Bracket { opener, offset, had_type: self.has_type, in_metadata: self.in_metadata });
        self.has_type = false;
    }

    fn close_bracket(&mut self) {
        let closer = self.lexer.byte(self.token.span.start as usize) as char;
        let matching = self.brackets.iter().rposition(|bracket| closer_of(bracket.opener) == closer);
        let Some(index) = matching else { return self.reject_token() };
        if let Some(&Bracket { opener, offset, .. }) = self.brackets.get(index + 1) {
            self.error(Span { start: offset, end: offset + 1 }, unclosed_message(opener));
        }
        let bracket = self.brackets[index];
        self.brackets.truncate(index);
        // An array, vector or struct is a type if none came before it. Round brackets only qualify what they follow.
        self.has_type = bracket.had_type || bracket.opener != b'(';
        self.in_metadata = bracket.in_metadata;
    }

    #[cold]
    fn reject_token(&mut self) {
        self.error(self.token.span, bad_token_message(self.token.kind, self.text(self.token)));
    }

    /// Moves to the last token before the next line that begins an entity.
    #[cold]
    fn skip_to_entity(&mut self) {
        while self
            .ahead()
            .next()
            .is_some_and(|next| next.indent != 0 || next.kind == TokenKind::CloseBrace || next.kind == TokenKind::Label)
        {
            self.advance();
        }
    }
}
