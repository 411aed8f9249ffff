//! Looks past the line that cut an op short, for the bracket that closes it.
//!
//! A separator, a banner or the next function ends an op that is still open, so that a brace that is not typed yet
//! costs one function. But such a line may also stand inside an op, and layout must never cause an error.

use crate::language::Language;
use crate::lexer::{Lexer, Token, TokenKind};
use crate::mlir::{begins_item, is_function_op};
use crate::text::{Span, line_head, line_start};
use crate::tree::Tree;

/// The search gives up after so many lines that would end the op, which keeps a file of open ops linear.
const MOST_FUNCTIONS: u32 = 8;
const MOST_BOUNDARIES: u32 = 64;

pub(super) struct Search {
    /// The end of the bracket that closes the op.
    pub closed_at: Option<usize>,
    /// How much of the text was looked at.
    pub horizon: usize,
}

/// `tree` is the first item of `text`. None unless it ends, before the text does, in an op with an open bracket.
pub(super) fn search(tree: &Tree, text: &str) -> Option<Search> {
    let op = tree.op_ids().next_back().filter(|_| !tree.errors.is_empty() && tree.text.len() < text.len())?;
    let start = tree[tree.ancestors(op).last()?].span.start as usize;
    let mut open = OpenBrackets::default();
    tree.phrase(Span::new(start, tree.text.len())).tokens().try_for_each(|token| open.count(token))?;
    if open.is_empty() {
        return None;
    }
    let indent = line_head(text, line_start(text, start)).bytes().take_while(u8::is_ascii_whitespace).count();
    let (mut functions, mut boundaries) = (0, 0);
    let mut lexer = Lexer { position: tree.text.trim_end().len(), ..Lexer::new(text) };
    loop {
        let token = match tree.language {
            Language::Llvm => lexer.llvm_token(),
            Language::Mlir => lexer.mlir_token(),
            Language::Mir => return None,
        };
        let word = &text[token.span];
        let may_go_on = match (token.kind, tree.language) {
            (TokenKind::Boundary, _) => {
                boundaries += 1;
                boundaries <= MOST_BOUNDARIES && word.starts_with(tree.language.comment_marker())
            }
            (TokenKind::Word, Language::Llvm) => !matches!(word, "define" | "declare" | "attributes"),
            (TokenKind::Word | TokenKind::String, Language::Mlir) => {
                functions += u32::from(is_function_op(word.trim_matches('"')) || begins_symbol(text, token));
                functions <= MOST_FUNCTIONS
            }
            (TokenKind::Trailer | TokenKind::End, _) => false,
            _ => open.count(token).is_some(),
        };
        if !may_go_on || open.is_empty() {
            // A `}` to the left of the op is that of the module round it.
            let closed_at = (may_go_on && token.indent as usize >= indent).then_some(token.span.end as usize);
            let line_end = token.span.start as usize + line_head(text, token.span.start as usize).len();
            return Some(Search { closed_at, horizon: line_end.max(lexer.position).max(lexer.searched_to) + 1 });
        }
    }
}

/// Whether a line begins with `dialect.op @name`, as a function of any dialect does.
fn begins_symbol(text: &str, token: Token) -> bool {
    token.starts_line() && begins_item(line_head(text, token.span.start as usize))
}

/// How many round, square and curly brackets are open.
#[derive(Default)]
struct OpenBrackets([u32; 3]);

impl OpenBrackets {
    /// None for a bracket that closes nothing.
    fn count(&mut self, token: Token) -> Option<()> {
        let (index, change) = match token.kind {
            TokenKind::OpenParen => (0, 1),
            TokenKind::CloseParen => (0, -1),
            TokenKind::OpenSquare => (1, 1),
            TokenKind::CloseSquare => (1, -1),
            TokenKind::OpenBrace => (2, 1),
            TokenKind::CloseBrace => (2, -1),
            _ => return Some(()),
        };
        self.0[index] = self.0[index].checked_add_signed(change)?;
        Some(())
    }

    fn is_empty(&self) -> bool {
        self.0 == [0; 3]
    }
}
