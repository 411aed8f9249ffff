//! What belongs at the cursor, judged from the tokens before it, since the parser cannot read half a name.

use cyclens_syntax::llvm::OperandSlot;
use cyclens_syntax::{Language, NameKind, Phrase, Span, Token, TokenKind, Tree, line_start};

use super::words;

pub(super) struct Expectation {
    /// The word or name that the cursor ends.
    pub typed: Span,
    /// Where its instruction begins.
    pub statement: u32,
    pub wanted: Vec<Wanted>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Values,
    /// The values of a phi.
    IncomingValues,
    Labels,
    /// The blocks of a phi.
    Predecessors,
    /// The blocks of the function that is named there.
    LabelsOf(Span),
    Defined(NameKind),
    /// The symbols inside the one that is named at an offset.
    SymbolsIn(u32),
    Opcodes,
    Words(&'static str),
}

impl Expectation {
    /// None in a comment, a string or a number.
    pub fn at(tree: &Tree, offset: u32, in_body: bool) -> Option<Expectation> {
        let line = line_start(&tree.text, offset as usize);
        let first_word = tree.text.get(line..offset as usize)?.trim_start();
        // An LLVM instruction may have begun on an earlier line, unless this one starts like a new instruction.
        let op = tree.op_at(offset - first_word.len() as u32).filter(|&op| !tree[op].has_regions);
        let op = op.filter(|_| !tree.language.has_dialects() && first_word.starts_with(['[', ',']));
        let statement = op.map_or(line, |op| line.min(tree[op].span.start as usize));
        let text = &tree.text[statement..offset as usize];
        let mut before: Vec<Token> = Phrase::whole(text, tree.language).tokens_and_comments().collect();
        let last = before.pop_if(|token| token.span.end as usize == text.len() && !is_punctuation(text, *token));
        let typed = last.map_or("", |token| &text[token.span]);
        let context = Context { text, before: &before, typed, in_body, start: statement as u32 };
        let wanted = match (typed.chars().next(), tree.language) {
            (Some(';' | '/' | '"' | '-' | '0'..='9'), _) => return None,
            (_, Language::Llvm) => context.llvm(),
            (_, Language::Mlir) => context.mlir(),
            (Some('%'), Language::Mir) => vec![Wanted::IncomingValues, Wanted::Labels],
            (Some('@'), Language::Mir) => vec![Wanted::Defined(NameKind::Global)],
            (_, Language::Mir) => return None,
        };
        Some(Expectation {
            typed: Span { start: offset - typed.len() as u32, end: offset },
            statement: statement as u32,
            wanted,
        })
    }
}

fn is_punctuation(text: &str, token: Token) -> bool {
    token.kind == TokenKind::Label || text[token.span].chars().all(|c| "()[]{}<>,=:*|?+-".contains(c))
}

struct Context<'a> {
    /// From the start of the statement to the cursor.
    text: &'a str,
    start: u32,
    /// The tokens before the one being typed.
    before: &'a [Token],
    typed: &'a str,
    in_body: bool,
}

impl Context<'_> {
    /// The text of the token so many places back from the one being typed.
    fn back(&self, places: usize) -> &str {
        self.before.iter().nth_back(places - 1).map_or("", |token| &self.text[token.span])
    }

    fn span_back(&self, places: usize) -> Span {
        let span = self.before[self.before.len() - places].span;
        Span { start: self.start + span.start, end: self.start + span.end }
    }

    fn sigil(&self) -> Option<char> {
        self.typed.chars().next().filter(|first| "%@^#!$".contains(*first))
    }

    fn mlir(&self) -> Vec<Wanted> {
        let is_first = matches!(self.back(1), "" | "{");
        let follows_results = self.back(1) == "="
            && self.before.iter().rev().skip(1).all(|token| {
                matches!(token.kind, TokenKind::Percent | TokenKind::Comma | TokenKind::Colon | TokenKind::Number)
            });
        match self.sigil() {
            Some('%') => vec![Wanted::Values],
            Some('^') => vec![Wanted::Labels],
            Some('@') if self.back(1) == ":" && self.back(2) == ":" && self.back(3).starts_with('@') => {
                vec![Wanted::SymbolsIn(self.span_back(3).start)]
            }
            Some('@') => vec![Wanted::Defined(NameKind::Global)],
            // `%r#1`.
            Some('#') if self.back(1).starts_with('%') && !self.follows_space() => Vec::new(),
            Some('#' | '!') => vec![Wanted::Defined(NameKind::Alias)],
            _ if is_first || follows_results => vec![Wanted::Opcodes],
            None if self.typed.is_empty() && self.back(1).ends_with(".br") => vec![Wanted::Labels],
            None if self.typed.is_empty() && !self.text.contains(" : ") => vec![Wanted::Values],
            _ => Vec::new(),
        }
    }

    fn follows_space(&self) -> bool {
        self.text[..self.text.len() - self.typed.len()].ends_with(char::is_whitespace)
    }

    fn llvm(&self) -> Vec<Wanted> {
        let is_first = self.before.iter().all(|token| token.kind == TokenKind::Label);
        match self.sigil() {
            Some('@') if is_first => Vec::new(),
            Some('@') => vec![Wanted::Defined(NameKind::Global)],
            Some('$') => vec![Wanted::Defined(NameKind::Comdat)],
            Some('#') if is_first => vec![Wanted::Words(words::DEBUG_RECORDS)],
            Some('#') => vec![Wanted::Defined(NameKind::AttributeGroup)],
            Some('!') if self.in_body && self.back(1) == "," => vec![Wanted::Words(words::ATTACHMENTS)],
            Some('%') if !is_first => self.operand().into_iter().filter(|&it| is_local(it)).collect(),
            Some(_) => Vec::new(),
            None if is_first && !self.in_body => vec![Wanted::Words(words::ENTITIES)],
            None if self.in_body && (is_first || self.back(1) == "=") => {
                vec![Wanted::Opcodes, Wanted::Words(words::CALL_PREFIXES)]
            }
            None => match self.back(1) {
                "tail" | "musttail" | "notail" => vec![Wanted::Words("call")],
                "icmp" | "samesign" => vec![Wanted::Words(words::INTEGER_PREDICATES)],
                "fcmp" => vec![Wanted::Words(words::FLOAT_PREDICATES)],
                _ => self.operand(),
            },
        }
    }

    fn operand(&self) -> Vec<Wanted> {
        if self.back(1) == "label" {
            return vec![Wanted::Labels];
        }
        if self.back(4) == "blockaddress" && self.back(1) == "," {
            return vec![Wanted::LabelsOf(self.span_back(2))];
        }
        let constants = [Wanted::Defined(NameKind::Global), Wanted::Words(words::CONSTANTS)];
        match OperandSlot::after(Phrase::whole(&self.text[..self.text.len() - self.typed.len()], Language::Llvm)) {
            OperandSlot::IncomingBlock => vec![Wanted::Predecessors],
            OperandSlot::IncomingValue => [Wanted::IncomingValues].into_iter().chain(constants).collect(),
            OperandSlot::Value if self.in_body => [Wanted::Values].into_iter().chain(constants).collect(),
            OperandSlot::Value => constants.into(),
            OperandSlot::Type => vec![Wanted::Words(words::TYPES), Wanted::Defined(NameKind::Type)],
        }
    }
}

/// Whether it is written with `%`.
fn is_local(wanted: Wanted) -> bool {
    !matches!(wanted, Wanted::Words(_) | Wanted::Defined(NameKind::Global))
}
