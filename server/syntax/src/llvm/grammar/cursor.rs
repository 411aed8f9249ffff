//! A place in the text, and the tokens that can be taken there. It works on bytes: the grammar knows what comes next.

use memchr::{memchr, memmem};

use crate::boundary::boundary_kind;
use crate::language::Language;
use crate::lexer::{ByteSet, chunk_at, leading_number, word_after_number};
use crate::llvm::vocabulary::{Keyword, keyword};
use crate::model::typed::{Operand, UnknownWord, WordPlace};
use crate::model::types::Type;
use crate::model::{Name, NameId, NameKind, OpId, Role};
use crate::text::{Span, line_head};

const NAME: ByteSet = ByteSet::alphanumeric_and(b"-$._");

/// Whether a word that comes before this byte is only the start of a name, or is a label.
#[inline(always)]
fn ends_no_word(byte: u8) -> bool {
    !matches!(byte, b' ' | b',' | b'\n') && (NAME.contains(byte) || byte == b':')
}

/// Types and constants are read by recursion, to this depth. Deeper ones are left to the parser, and unchecked.
const DEEPEST: u32 = 48;

pub(in crate::llvm) type Read<T> = Result<T, GrammarFault>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::llvm) enum GrammarFault {
    /// No version of LLVM can read it. The offset is that of the token where this was wanted.
    Missing(Missing, u32),
    /// It may be the syntax of another version.
    Unclear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::llvm) enum Missing {
    Comma,
    Type,
    Value,
    To,
    Predicate,
    Star,
    /// A type that a `*` may follow.
    Pointee,
    /// The `x` of an array or a vector.
    Times,
    /// `global`, `constant`, `alias` or `ifunc`.
    GlobalKind,
    Opcode,
    /// That of an array or a vector.
    Length,
    Number,
    /// The token is one too many, or in the place of another.
    Nothing,
}

pub(in crate::llvm) struct GrammarCursor<'a> {
    pub text: &'a str,
    /// The start of the next token.
    pub at: usize,
    /// The end of the last one.
    pub end: usize,
    /// The byte at `at`.
    next: u8,
    depth: u32,
    /// The op whose names are recorded. A view records none.
    pub op: Option<OpId>,
    pub in_metadata: bool,
    /// The type of the value that was last found missing.
    pub wanted: Type,
    pub names: Vec<Name>,
    pub operands: Vec<Operand>,
    pub mentions: Vec<Operand>,
    pub unknown_words: Vec<UnknownWord>,
}

impl<'a> GrammarCursor<'a> {
    /// Reads a span of `text`, and nothing after it.
    pub fn new(text: &'a str, span: Span) -> GrammarCursor<'a> {
        let (names, operands, mentions, unknown_words) = Default::default();
        let text = &text[..span.end as usize];
        let mut cursor = GrammarCursor {
            text,
            at: 0,
            end: 0,
            next: 0,
            depth: 0,
            op: None,
            in_metadata: false,
            wanted: Type::UNKNOWN,
            names,
            operands,
            mentions,
            unknown_words,
        };
        cursor.take_to(span.start as usize);
        cursor
    }

    /// Begins again, at a token.
    pub fn restart(&mut self, at: usize) {
        (self.depth, self.in_metadata) = (0, false);
        self.move_to(at, at);
    }

    /// `end` is that of the token before the one at `at`.
    #[inline(always)]
    pub fn move_to(&mut self, end: usize, at: usize) {
        (self.end, self.at, self.next) = (end, at, self.byte_at(at));
    }

    #[inline(always)]
    pub fn byte_at(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub fn byte(&self) -> u8 {
        self.next
    }

    pub fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// From `start` to the end of the last token.
    #[inline(always)]
    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.end.max(start))
    }

    /// Takes the next token, which ends at `end`.
    #[inline(always)]
    pub fn take_to(&mut self, end: usize) {
        static MAY_BE_TRIVIA: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0);
            while byte <= b';' {
                table[byte as usize] = matches!(byte, 0..=b' ' | b';' | b'/');
                byte += 1;
            }
            table
        };
        if let Some(pair) = chunk_at::<2>(self.text.as_bytes(), end) {
            let spaces = usize::from(pair[0] == b' ');
            if !MAY_BE_TRIVIA[usize::from(pair[spaces])] {
                (self.end, self.at, self.next) = (end, end + spaces, pair[spaces]);
                return;
            }
        }
        self.take_with_trivia(end);
    }

    #[inline(never)]
    fn take_with_trivia(&mut self, end: usize) {
        // As LLVM prints it, the next instruction or debug record is here.
        match chunk_at(self.text.as_bytes(), end) {
            Some([b'\n', b' ', b' ', b'%' | b'a'..=b'z', _, _]) => self.move_to(end, end + 3),
            Some([b'\n', b' ', b' ', b' ', b' ', b'#']) => self.move_to(end, end + 5),
            _ => self.move_to(end, trivia_end(self.text, end)),
        }
    }

    /// Whether a line break comes before the next token.
    pub fn starts_line(&self) -> bool {
        self.text.as_bytes()[self.end..self.at].iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    #[inline(always)]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.byte() == punctuation;
        if found {
            self.take_to(self.at + 1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, punctuation: u8) -> Read<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(GrammarFault::Unclear) }
    }

    #[inline(always)]
    pub fn name_end(&self, start: usize) -> usize {
        NAME.run_end(self.text.as_bytes(), start)
    }

    /// The next token if it is a word, and else nothing. A label is no word.
    #[inline(always)]
    pub fn word(&self) -> &'a str {
        if !self.byte().is_ascii_alphabetic() {
            return "";
        }
        let end = self.name_end(self.at);
        if self.byte_at(end) == b':' { "" } else { &self.text[self.at..end] }
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.byte() == word.as_bytes()[0]
            && self.text.as_bytes().get(self.at..self.at + word.len()) == Some(word.as_bytes())
            && !ends_no_word(self.byte_at(self.at + word.len()))
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.take_to(self.at + word.len());
        }
        found
    }

    pub fn expect_word(&mut self, word: &'static str) -> Read<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unclear(WordPlace::Keyword(word))) }
    }

    /// Takes a whole number with no sign, in decimal or as `u0x1F`.
    #[inline(always)]
    pub fn unsigned(&mut self) -> Read<u64> {
        let (number, end) = self.digits(self.at);
        let is_before_word =
            || self.byte_at(end) != b':' && word_after_number(self.text.as_bytes(), self.at) == Some(end);
        if end == self.at || ends_no_word(self.byte_at(end)) && !is_before_word() {
            return self.hexadecimal();
        }
        self.take_to(end);
        Ok(number)
    }

    #[cold]
    fn hexadecimal(&mut self) -> Read<u64> {
        let word = self.word();
        let number = word.strip_prefix("u0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        number.inspect(|_| self.take_to(self.at + word.len())).ok_or(GrammarFault::Unclear)
    }

    /// The digits from `start` as a number, which saturates, and their end.
    #[inline(always)]
    pub fn digits(&self, start: usize) -> (u64, usize) {
        leading_number(self.text.as_bytes(), start)
    }

    /// The end of the string whose quote is at `quote`. One that spans lines is left to the parser.
    pub fn string_end(&self, quote: usize) -> Read<usize> {
        let rest = &self.text.as_bytes()[quote + 1..];
        let length = if self.op.is_some() { memchr::memchr3(b'"', b'\n', b'\r', rest) } else { memchr(b'"', rest) };
        length.filter(|&length| rest[length] == b'"').map(|length| quote + length + 2).ok_or(GrammarFault::Unclear)
    }

    pub fn string(&mut self) -> Read<Span> {
        let start = self.at;
        if self.byte() != b'"' {
            return Err(GrammarFault::Unclear);
        }
        self.take_to(self.string_end(start)?);
        Ok(self.since(start))
    }

    /// The end of the name whose sigil is next.
    #[inline(always)]
    pub fn sigil_end(&self) -> Read<usize> {
        let start = self.at + 1;
        let end = match self.byte_at(start) {
            b'"' => return self.string_end(start),
            b'0'..=b'9' => ByteSet::DIGITS.run_end(self.text.as_bytes(), start),
            _ => self.name_end(start),
        };
        if end == start { Err(GrammarFault::Unclear) } else { Ok(end) }
    }

    /// Takes the name whose sigil is next.
    #[inline(always)]
    pub fn name(&mut self, kind: NameKind, role: Role) -> Read<Option<NameId>> {
        let end = self.sigil_end()?;
        Ok(self.name_to(end, kind, role, Name::UNRESOLVED))
    }

    #[inline(always)]
    pub fn name_to(&mut self, end: usize, kind: NameKind, role: Role, target: u32) -> Option<NameId> {
        let span = Span::new(self.at, end);
        self.take_to(end);
        self.names.push(Name { target, ..Name::unresolved(span, self.op?, kind, role) });
        Some(NameId::new(self.names.len() - 1))
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == DEEPEST {
            return Err(GrammarFault::Unclear);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads elements up to `closer`, and takes that too.
    #[inline]
    pub fn list(&mut self, closer: u8, mut element: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        if self.eat(closer) {
            return Ok(());
        }
        loop {
            element(self)?;
            if self.eat(closer) {
                return Ok(());
            }
            self.comma()?;
        }
    }

    #[inline(always)]
    pub fn comma(&mut self) -> Read<()> {
        if self.eat(b',') { Ok(()) } else { Err(self.missing_before_operand(Missing::Comma)) }
    }

    /// The fault where something is wanted and may have been left out before the next operand.
    #[cold]
    pub fn missing_before_operand(&mut self, missing: Missing) -> GrammarFault {
        if self.at_type() || self.at_value() || self.at_word("...") {
            self.missing(missing)
        } else {
            self.unclear(WordPlace::Type)
        }
    }

    pub fn missing(&self, missing: Missing) -> GrammarFault {
        GrammarFault::Missing(missing, self.at as u32)
    }

    /// Makes a fault certain if reading stopped at punctuation: versions differ in their words, not in that.
    #[cold]
    pub fn settled(&self, fault: GrammarFault) -> GrammarFault {
        let is_stray = matches!(self.byte(), b',' | b'=' | b':' | b'*' | b'|' | b')' | b']' | b'>');
        if fault == GrammarFault::Unclear && is_stray { self.missing(Missing::Nothing) } else { fault }
    }

    /// The fault where the next token does not fit. If it is an unknown word, that is noted.
    #[cold]
    pub fn unclear(&mut self, place: WordPlace) -> GrammarFault {
        let word = self.word();
        if !word.is_empty() && keyword(word) == Keyword::Unknown {
            self.note_unknown(word, place);
        }
        GrammarFault::Unclear
    }

    /// `word` is the next token.
    #[cold]
    pub fn note_unknown(&mut self, word: &str, place: WordPlace) {
        let place = if place != WordPlace::Opcode && self.starts_line() { WordPlace::LineStart } else { place };
        self.unknown_words.push(UnknownWord { span: Span::new(self.at, self.at + word.len()), place });
    }

    pub fn at_type(&self) -> bool {
        matches!(self.byte(), b'%' | b'[' | b'<' | b'{') || matches!(keyword(self.word()), Keyword::Type(_))
    }

    pub fn at_value(&self) -> bool {
        matches!(self.byte(), b'%' | b'@' | b'-' | b'0'..=b'9') || keyword(self.word()) == Keyword::Constant
    }
}

/// The end of the space and comments after a token. It stops at a banner, which nothing can take.
#[inline(never)]
fn trivia_end(text: &str, mut at: usize) -> usize {
    let (bytes, mut has_line_break) = (text.as_bytes(), false);
    loop {
        at = match bytes.get(at) {
            Some(b' ') => ByteSet::SPACE.run_end(bytes, at),
            Some(byte @ (b'\n' | b'\r' | b'\t')) => {
                has_line_break |= *byte != b'\t';
                at + 1
            }
            Some(b';') if !has_line_break || boundary_kind(line_head(text, at), Language::Llvm).is_none() => {
                ByteSet::WITHIN_LINE.run_end(bytes, at)
            }
            Some(b'/') if bytes.get(at + 1) == Some(&b'*') => {
                const LONGEST: usize = 256;
                let rest = &bytes[at + 2..bytes.len().min(at + LONGEST)];
                let Some(length) = memmem::find(rest, b"*/") else { return at };
                has_line_break |= rest[..length].iter().any(|byte| matches!(byte, b'\n' | b'\r'));
                at + length + 4
            }
            _ => return at,
        };
    }
}
