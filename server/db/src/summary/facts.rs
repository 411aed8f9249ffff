//! What a summary reads from the text of an LLVM item.

use cyclens_ir::cursor::{Cursor, closes, tokens_in};
use cyclens_syntax::{Span, TokenKind};

/// Whether it has a bare `comdat`, which means the one of its own name.
pub(super) fn has_own_comdat(text: &str, header: Span) -> bool {
    if !text[header].contains("comdat") {
        return false;
    }
    let mut cursor = Cursor::new(text, header);
    cursor.seek(|cursor| cursor.text() == "comdat") && {
        cursor.advance();
        cursor.kind() != TokenKind::OpenParen
    }
}

/// Whether its first instruction is `ret void`.
pub(super) fn is_empty_function(text: &str, header: Span, span: Span) -> bool {
    let body = tokens_in(text, Span { start: header.end.min(span.end), ..span });
    let code = body.skip_while(|&(kind, _)| matches!(kind, TokenKind::OpenBrace | TokenKind::Label));
    code.map(|(_, span)| &text[span]).take(2).eq(["ret", "void"])
}

/// Whether it is the `@f` of `!{ptr @f, !"kernel", i32 1}`, which is how CUDA marked kernels before `ptx_kernel`.
pub(super) fn annotates_kernel(text: &str, name: Span) -> bool {
    let rest = tokens_in(text, Span::new(name.end as usize, text.len()));
    let operands = rest.take_while(|&(kind, _)| kind != TokenKind::At && !closes(kind));
    let words: Vec<&str> = operands.map(|(_, span)| &text[span]).collect();
    words.windows(4).any(|pair| pair == ["\"kernel\"", ",", "i32", "1"])
}
