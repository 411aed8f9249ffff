//! How metadata names a global, and how far a node reaches.

use crate::language::Language;
use crate::lexer::TokenKind;
use crate::phrase::{Phrase, Piece};
use crate::text::Span;

/// An operand of a tuple or the value of a field, other than a node written in place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LeafOperand {
    pub span: Span,
    /// It is all that its tuple holds.
    pub is_alone: bool,
}

fn rest(text: &str, offset: u32) -> Phrase<'_> {
    Phrase::whole(text, Language::Llvm).after(offset)
}

fn is_list(piece: &Piece) -> bool {
    matches!(piece.kind, TokenKind::OpenBrace | TokenKind::OpenParen)
}

/// The whole definition of the numbered node that starts at an offset.
pub fn node_definition(text: &str, start: u32) -> Span {
    let rest = rest(text, start);
    rest.pieces().find(is_list).map_or(rest.span, |list| rest.span.to(list.span))
}

/// Those of a node's definition, at any depth, in the order of the text.
pub fn leaf_operands(text: &str, definition: Span) -> Vec<LeafOperand> {
    let mut lists: Vec<Piece> = Phrase::new(text, definition, Language::Llvm).pieces().filter(is_list).collect();
    let mut leaves = Vec::new();
    while let Some(list) = lists.pop() {
        let is_alone = list.kind == TokenKind::OpenBrace && list.inside().list().nth(1).is_none();
        for element in list.inside().list() {
            let mut pieces = element.pieces();
            pieces.eat(TokenKind::Label);
            let span = pieces.rest().span;
            match pieces.eat(TokenKind::Bang).and_then(|_| pieces.next()).filter(is_list) {
                Some(inner) => lists.push(inner),
                None => leaves.push(LeafOperand { span, is_alone }),
            }
        }
    }
    leaves.sort_by_key(|leaf| leaf.span);
    leaves
}

/// A global's name, with the words round it that take nothing but a global.
pub fn address_constant(text: &str, name: Span) -> Span {
    let before = text[..name.start as usize].trim_end();
    if let Some(start) = before.strip_suffix('(').and_then(|it| it.trim_end().strip_suffix("blockaddress")) {
        let end = rest(text, name.end).tokens().take(3).last().map_or(name.end, |token| token.span.end);
        return Span { start: start.len() as u32, end };
    }
    let start = ["dso_local_equivalent", "no_cfi"].into_iter().find_map(|word| before.strip_suffix(word));
    Span { start: start.map_or(name.start, |it| it.len() as u32), ..name }
}

/// Whether a name is the `@f` of `!{ptr @f, !"kernel", i32 1}`, which is how CUDA marked kernels before `ptx_kernel`.
pub fn annotates_kernel(text: &str, name: Span) -> bool {
    use TokenKind::{At, CloseBrace, CloseParen, CloseSquare, Greater};
    let operands = rest(text, name.end).tokens();
    let operands = operands.take_while(|it| !matches!(it.kind, At | CloseBrace | CloseParen | CloseSquare | Greater));
    let words: Vec<&str> = operands.map(|token| &text[token.span]).collect();
    words.windows(4).any(|pair| pair == ["\"kernel\"", ",", "i32", "1"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_ends_with_its_list_and_its_leaves_are_found_at_any_depth() {
        let node = "!0 = distinct !DIThing(value: ptr gep (i8, ptr @a), extra: !{ptr @b}, more: !{!1, i8 2})";
        let text = format!("{node}\n!1 = !{{}}");
        assert_eq!(&text[node_definition(&text, 0).range()], node);
        let leaves = leaf_operands(&text, node_definition(&text, 0));
        let leaves: Vec<_> = leaves.iter().map(|leaf| (&text[leaf.span.range()], leaf.is_alone)).collect();
        assert_eq!(leaves, [("ptr gep (i8, ptr @a)", false), ("ptr @b", true), ("!1", false), ("i8 2", false)]);
    }
}
