//! Types, read far enough to tell whether a call through a pointer can reach a function.

use std::hash::{BuildHasher, Hash};

use cyclens_ir::cursor::{Cursor, closes, opens};
use cyclens_syntax::llvm::is_type_word;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Language, NameKind, Span, TokenKind, names};
use foldhash::quality::FixedState;

/// A type in a form that is equal for all its spellings. Typed pointers are opaque, as LLVM 22 reads them.
#[derive(Default)]
pub(crate) struct Type<'a> {
    pieces: Vec<Piece<'a>>,
    /// For a function type, where its list of parameters starts.
    pub parameters_at: Option<u32>,
}

#[derive(Clone, Copy, Hash, PartialEq)]
enum Piece<'a> {
    Token(&'a str),
    Named(Key),
    AddressSpace(&'a str),
}

pub(crate) fn at_type(cursor: &Cursor) -> bool {
    match cursor.kind() {
        TokenKind::Word => is_type_word(cursor.text()) || matches!(cursor.text(), "void" | "metadata" | "label"),
        kind => kind == TokenKind::Percent || opens(kind) && kind != TokenKind::OpenParen,
    }
}

impl<'a> Type<'a> {
    pub fn take(cursor: &mut Cursor<'a>) -> Type<'a> {
        let mut taken = Type::default();
        // Where the innermost type being read starts among the pieces, and the same for each open bracket.
        let (mut start, mut outer_starts) = (0, Vec::new());
        loop {
            let (kind, text) = (cursor.kind(), cursor.text());
            let is_outermost = outer_starts.is_empty();
            let is_suffix = matches!(text, "*" | "(" | "addrspace");
            if kind == TokenKind::End || is_outermost && (closes(kind) || !taken.pieces.is_empty() && !is_suffix) {
                return taken;
            }
            if is_outermost {
                let has_parameters = text == "(" && taken.pieces != [Piece::Token("target")];
                taken.parameters_at = has_parameters.then_some(cursor.span().start);
            }
            cursor.advance();
            match text {
                "*" | "addrspace" => taken.make_pointer(start, cursor, text != "*"),
                _ if kind == TokenKind::Percent => {
                    taken.pieces.push(Piece::Named(names::key(text, NameKind::Type, Language::Llvm)))
                }
                _ => taken.pieces.push(Piece::Token(text)),
            }
            if opens(kind) {
                outer_starts.push(start);
            }
            if opens(kind) || matches!(text, "," | "x") {
                start = taken.pieces.len();
            } else if closes(kind) {
                start = outer_starts.pop().unwrap_or(0);
            }
        }
    }

    /// The N of a pointer's `addrspace(N)`, unless it is 0.
    pub fn address_space(&self) -> Option<&'a str> {
        match self.pieces.last() {
            Some(&Piece::AddressSpace(space)) => Some(space),
            _ => None,
        }
    }

    /// Turns the pieces from `start` on into a pointer, at the `*` or `addrspace` just taken.
    fn make_pointer(&mut self, start: usize, cursor: &mut Cursor<'a>, has_space: bool) {
        self.pieces.truncate(start);
        self.pieces.push(Piece::Token("ptr"));
        if has_space && cursor.eat(TokenKind::OpenParen) {
            self.pieces.extend((cursor.text() != "0").then_some(Piece::AddressSpace(cursor.text())));
            cursor.advance();
            cursor.eat(TokenKind::CloseParen);
            cursor.eat(TokenKind::Operator);
        }
    }
}

/// An identity for the function type of a function's header, or of a call through a pointer.
pub(crate) fn function_type(text: &str, span: Span) -> u64 {
    let mut cursor = Cursor::new(text, span);
    // A call's result is no type.
    cursor.eat(TokenKind::Percent);
    cursor.seek(at_type);
    let mut whole = Type::take(&mut cursor);
    if whole.parameters_at.is_none() {
        cursor.seek_kind(TokenKind::OpenParen);
        cursor.advance();
        whole.pieces.push(Piece::Token("("));
        while !cursor.at_end() {
            whole.pieces.extend(Type::take(&mut cursor).pieces);
            if cursor.seek_kind(TokenKind::Comma) {
                whole.pieces.push(Piece::Token(","));
                cursor.advance();
            }
        }
        whole.pieces.push(Piece::Token(")"));
    }
    FixedState::default().hash_one(whole.pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_has_the_type_of_exactly_the_functions_that_it_can_reach() {
        let groups: [&[&str]; 8] = [
            &["define internal void @f()", "tail call spir_func void %p() #0", "invoke void () %p() to label %a"],
            &[
                "define range(i32 0, 4) i32 @f(ptr noalias byval(%T) %a, i64 %b)",
                "%r = call noundef i32 %p(ptr addrspace(0) null, i64 ptrtoint (ptr @g to i64))",
                "define i32 @f(i8 addrspace(1)** %a, i64)",
                "%1 = call i32 %0(void (i32)* @g, i64 2)",
            ],
            &["define i32 @f(ptr addrspace(1) %a, i64 %b)", "define i32 @f(%T* addrspace(1)* %a, i64 %b)"],
            &["define i32 @f(ptr %a, ...)", "%r = call i32 (i8*, ...) %p(i8* null, i64 1)"],
            &["define %T @f({ ptr, <2 x ptr> } %a)", r#"%r = call %"T" %p({ i8*, <2 x i32*> } { i8* null, undef })"#],
            &["define %U @f({ ptr, <2 x ptr> } %a)"],
            &[r#"define target("a", 1) @f()"#, r#"%r = call target("a", 1) %p()"#],
            &[r#"define target("a", 2) @f()"#],
        ];
        let all = groups.iter().enumerate().flat_map(|(group, texts)| texts.iter().map(move |text| (group, text)));
        let of = |text: &str| function_type(text, Span::new(0, text.len()));
        for (a, first) in all.clone() {
            for (b, second) in all.clone() {
                assert_eq!(of(first) == of(second), a == b, "{first} / {second}");
            }
        }
    }
}
