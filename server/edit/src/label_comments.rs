//! The comments in which LLVM's printer names blocks: `; preds = %a, %b` and, in old versions, `; <label>:7:`.

use cyclens_db::ItemRef;
use cyclens_ir::locals::local_key;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Language, Phrase, PredecessorList, Span};
use foldhash::HashMap;

use crate::text_edit::TextEdit;

/// Brings them up to date in a function. `new_names` has, by the old name's key, each new one without its sigil.
pub fn edits(item: ItemRef, function: Span, new_names: &HashMap<Key, String>) -> Vec<TextEdit> {
    let (text, mut names) = (&**item.text, Vec::new());
    for comment in Phrase::new(text, function, Language::Llvm).comments() {
        if let Some(rest) = text[comment].strip_prefix("; <label>:") {
            let start = comment.end as usize - rest.len();
            names.push(Span::new(start, start + rest.find([':', ' ', '\t']).unwrap_or(rest.len())));
        }
        let listed = PredecessorList::read(text, comment, Language::Llvm).into_iter().flat_map(|list| list.names);
        names.extend(listed.map(|name| Span { start: name.start + 1, ..name }));
    }
    let edit = |name: Span| {
        let new = new_names.get(&local_key(&text[name], Language::Llvm))?;
        Some(TextEdit { range: item.range(name), text: new.clone() })
    };
    names.into_iter().filter_map(edit).collect()
}
