//! Flags, attributes and the other words that qualify what follows or precedes them. Unknown ones pass.

use super::cursor::{GrammarCursor, GrammarFault, Missing, Read};
use crate::lexer::chunk_at;
use crate::llvm::vocabulary::{Keyword, keyword, takes_type};
use crate::model::typed::WordPlace;
use crate::model::{NameKind, Opcode, Role};
use crate::text::Span;

impl GrammarCursor<'_> {
    #[inline(always)]
    pub fn modifiers(&mut self, place: WordPlace) -> Read<Span> {
        let start = self.at;
        while self.may_be_modifier() && (self.eat_usual_modifier() || self.modifier(place)?) {}
        Ok(self.since(start))
    }

    /// Spares the look-up of most that compilers print. None of these has an argument.
    #[inline(always)]
    fn eat_usual_modifier(&mut self) -> bool {
        let Some(next) = chunk_at::<10>(self.text.as_bytes(), self.at) else { return false };
        let length = match next {
            [b'n', b'u' | b's', b'w', b' ', ..] | [b'u' | b's', b'l' | b'g', b't' | b'e', b' ', ..] => 3,
            [b'e', b'q', b' ', ..] | [b'n', b'e', b' ', ..] => 2,
            [b'n', ..] if next.starts_with(b"noundef ") || next.starts_with(b"nonnull ") => 7,
            [b'i', b'n', ..] if next.starts_with(b"inbounds ") => 8,
            _ => return false,
        };
        let is_plain = matches!(next[length + 1], b'%' | b'0'..=b'9' | b'@'..=b'z');
        if is_plain {
            self.move_to(self.at + length, self.at + length + 1);
        }
        is_plain
    }

    /// Spares the look-up of the commonest types and constants.
    #[inline(always)]
    fn may_be_modifier(&self) -> bool {
        match self.byte() {
            b'i' => !self.byte_at(self.at + 1).is_ascii_digit(),
            b'p' => !self.at_word("ptr"),
            b'l' => !self.at_word("label"),
            b'n' => !self.at_word("null"),
            b'v' => !self.at_word("void"),
            b'c' => self.byte_at(self.at + 1) != b'"',
            byte => byte.is_ascii_alphabetic() || matches!(byte, b'"' | b'#'),
        }
    }

    /// Takes one with its arguments, if one is next.
    pub fn modifier(&mut self, place: WordPlace) -> Read<bool> {
        match self.byte() {
            b'"' if place != WordPlace::AsmFlag && self.byte_at(self.string_end(self.at)?) != b':' => {
                self.string()?;
                return if self.eat(b'=') { self.string().map(|_| true) } else { Ok(true) };
            }
            b'#' if self.byte_at(self.at + 1).is_ascii_digit() => {
                return self.name(NameKind::AttributeGroup, Role::Use).map(|_| true);
            }
            _ => {}
        }
        let word = self.word();
        match (keyword(word), place) {
            (Keyword::Modifier, WordPlace::Ordering) if word == "align" => return Ok(false),
            (Keyword::Modifier, _) => {}
            (Keyword::Opcode(_), WordPlace::Flag(Opcode::AtomicRmw)) => {}
            (Keyword::Constant, WordPlace::Flag(Opcode::FCmp)) if matches!(word, "true" | "false") => {}
            (Keyword::Joint, WordPlace::AsmFlag) if word == "unwind" => {}
            // On a line of its own it may as well begin an instruction.
            (Keyword::Unknown, _) if !word.is_empty() && (self.op.is_none() || !self.starts_line()) => {
                self.note_unknown(word, place);
            }
            _ => return Ok(false),
        }
        self.take_to(self.at + word.len());
        match self.byte() {
            b'(' if takes_type(word) => self.type_argument()?,
            b'(' => self.skip_brackets()?,
            b'=' if self.op.is_none() && self.eat(b'=') => self.unsigned().map(drop)?,
            b'0'..=b'9' | b'u' if matches!(word, "align" | "cc") => self.unsigned().map(drop)?,
            _ if matches!(word, "align" | "cc") => return Err(self.missing(Missing::Number)),
            _ => {}
        }
        Ok(true)
    }

    /// Takes the brackets of `sret(i32)`. A type that may be of another version spoils nothing.
    fn type_argument(&mut self) -> Read<()> {
        let start = self.at + 1;
        self.skip_brackets()?;
        let mut argument = GrammarCursor::new(self.text, Span::new(start, self.end));
        let read = argument.ty().and_then(|_| match argument.at_type() {
            true => Err(argument.missing(Missing::Nothing)),
            false => argument.expect(b')'),
        });
        let fault = read.err().map(|fault| argument.settled(fault));
        let fault = fault.filter(|&fault| fault != GrammarFault::Unclear && argument.unknown_words.is_empty());
        self.unknown_words.append(&mut argument.unknown_words);
        fault.map_or(Ok(()), Err)
    }

    /// Takes a pair of round brackets whose grammar is their own, such as an attribute's or `!DIExpression`'s.
    pub fn skip_brackets(&mut self) -> Read<()> {
        // One byte for each open bracket: its closer.
        let mut closers = 0u128;
        loop {
            match self.byte() {
                opener @ (b'(' | b'[' | b'{' | b'<') if closers >> 120 == 0 => {
                    closers = closers << 8 | u128::from(opener + if opener == b'(' { 1 } else { 2 });
                    self.take_to(self.at + 1);
                }
                closer @ (b')' | b']' | b'}' | b'>') if closers as u8 == closer => {
                    closers >>= 8;
                    self.take_to(self.at + 1);
                    if closers == 0 {
                        return Ok(());
                    }
                }
                b',' | b':' | b'=' | b'|' | b'*' => self.take_to(self.at + 1),
                b'"' => self.string().map(drop)?,
                b'!' => self.node_name(Role::Use)?,
                b'%' if !self.in_metadata => self.name(NameKind::Type, Role::Use).map(drop)?,
                b'$' => self.name(NameKind::Comdat, Role::Use).map(drop)?,
                // The bracket may be unclosed: a word on a new line must not take the next function in.
                _ if self.name_end(self.at) > self.at
                    && !matches!(self.word(), "define" | "declare" | "attributes") =>
                {
                    self.take_to(self.name_end(self.at))
                }
                _ => return Err(GrammarFault::Unclear),
            }
        }
    }

    /// Takes `!7`, `!name`, or the `!` before a string or a brace.
    #[inline(always)]
    pub fn node_name(&mut self, role: Role) -> Read<()> {
        if self.byte_at(self.at + 1).is_ascii_digit() {
            let (number, end) = self.digits(self.at + 1);
            self.name_to(end, NameKind::Node, role, u32::try_from(number).map_err(|_| GrammarFault::Unclear)?);
        } else {
            let mut end = self.name_end(self.at + 1);
            while self.byte_at(end) == b'\\' {
                end = self.name_end(end + 1);
            }
            self.take_to(end);
        }
        Ok(())
    }
}
