//! The comments in which LLVM's printer names blocks: `; preds = %a, %b` and, in old versions, `; <label>:7:`.

use cyclens_db::ItemRef;
use cyclens_ir::locals::local_key;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Language, Span, TokenKind, tokens};
use foldhash::HashMap;

use super::edit::TextEdit;

/// Brings them up to date in a function. `new_names` has, by the old name's key, each new one without its sigil.
pub fn edits(item: ItemRef, function: Span, new_names: &HashMap<Key, String>) -> Vec<TextEdit> {
    let text = item.text_at(function);
    let mut edits = Vec::new();
    for comment in tokens(text, Language::Llvm).filter(|token| token.kind == TokenKind::Comment) {
        let (start, comment) = (item.range(function).start + comment.span.start as usize, &text[comment.span]);
        let mut replace = |at: usize, old: &str| {
            let new = new_names.get(&local_key(old, Language::Llvm));
            edits.extend(new.map(|new| TextEdit { range: start + at..start + at + old.len(), text: new.clone() }));
        };
        if let Some(rest) = comment.strip_prefix("; <label>:") {
            replace(comment.len() - rest.len(), rest.split([':', ' ', '\t']).next().unwrap_or(rest));
        }
        if let Some((_, list)) = comment.split_once("; preds = ") {
            for name in tokens(list, Language::Llvm).filter(|token| token.kind == TokenKind::Percent) {
                replace(comment.len() - list.len() + name.span.start as usize + 1, &list[name.span][1..]);
            }
        }
    }
    edits
}
