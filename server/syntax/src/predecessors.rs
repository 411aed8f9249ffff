//! The comments in which printers list a block's predecessors.

use crate::language::Language;
use crate::lexer::TokenKind;
use crate::phrase::Phrase;
use crate::text::Span;

/// `; preds = %a, %b` or `// 2 preds: ^a, ^b`.
pub struct PredecessorList {
    pub span: Span,
    /// Each with its sigil.
    pub names: Vec<Span>,
    /// The comment says nothing after them.
    pub is_whole: bool,
}

impl PredecessorList {
    pub fn read(text: &str, comment: Span, language: Language) -> Option<PredecessorList> {
        let words = text[comment].trim_end();
        let (start, list) = match language {
            Language::Llvm | Language::Mir => {
                words.split_once("; preds =").map(|(before, list)| (before.len(), list))?
            }
            Language::Mlir => {
                let words = words.strip_prefix("// ")?.trim_start_matches(|c: char| c.is_ascii_digit());
                (0, words.strip_prefix("pred:").or_else(|| words.strip_prefix(" preds:"))?)
            }
        };
        let span = Span::new(comment.start as usize + start, comment.start as usize + words.len());
        let list = Phrase::new(text, span, language).after(span.end - list.len() as u32);
        let (names, others): (Vec<_>, Vec<_>) =
            list.tokens().partition(|token| matches!(token.kind, TokenKind::Percent | TokenKind::Caret));
        let is_whole = others.iter().all(|token| token.kind == TokenKind::Comma);
        Some(PredecessorList { span, names: names.iter().map(|name| name.span).collect(), is_whole })
    }
}
