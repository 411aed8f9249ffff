//! Single attributes go: from LLVM's groups, and from MLIR's dictionaries.

use cyclens_syntax::llvm::{self, AttributeGroup};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{NameKind, Piece, Span, TokenKind, Tree};

use crate::code::layout::with_spaces;
use crate::module::{Item, Module};
use crate::parts::{Parts, deletion};

/// An op that has one of these cannot do without it.
const NEEDED: [&str; 6] = ["callee", "function_type", "operandSegmentSizes", "predicate", "sym_name", "value"];

pub fn in_groups(module: &Module) -> Parts<'_> {
    Parts::of_replacements(module, |tree| {
        let groups = tree.symbols.iter().filter(|symbol| tree[symbol.name].kind == NameKind::AttributeGroup);
        let lists = groups.filter_map(|symbol| AttributeGroup::read(&tree.text, symbol.header).ok());
        let attributes = lists.flat_map(|group| llvm::attributes(&tree.text, group.attributes));
        attributes.map(|attribute| deletion(with_spaces(&tree.text, attribute.span))).collect()
    })
}

struct Dictionary {
    /// With the word `attributes`, or the angle brackets of properties.
    whole: Span,
    entries: Vec<Span>,
}

/// Those of one name are together, since an op needs or lacks them alike.
pub fn in_dictionaries(module: &Module) -> Parts<'_> {
    let (mut all, mut parts) = (Vec::new(), Vec::new());
    for (index, Item { tree, .. }) in module.items.iter().enumerate() {
        for dictionary in dictionaries(tree) {
            for (place, &entry) in dictionary.entries.iter().enumerate() {
                let name = tree.phrase(entry).words().next().unwrap_or_default();
                // A name with a dialect's prefix is discardable, and so the likeliest to go.
                parts.extend((!NEEDED.contains(&name)).then_some((!name.contains('.'), name, all.len(), place)));
            }
            all.push((index, dictionary));
        }
    }
    parts.sort_unstable();
    Parts::new(parts, move |chunk, draft| {
        let mut chosen: Vec<(usize, usize)> =
            chunk.iter().map(|&(_, _, dictionary, place)| (dictionary, place)).collect();
        chosen.sort_unstable();
        for own in chosen.chunk_by(|a, b| a.0 == b.0) {
            let (item, Dictionary { whole, entries }) = &all[own[0].0];
            let patch = draft.patch(*item);
            if own.len() == entries.len() {
                patch.replace(with_spaces(&patch.tree.text, *whole), "");
            } else {
                patch.delete_elements(entries, |place| own.binary_search(&(own[0].0, place)).is_ok());
            }
        }
    })
}

/// Those of ops, and of their parameters and results.
fn dictionaries(tree: &Tree) -> Vec<Dictionary> {
    let mut found = Vec::new();
    for op in tree.op_ids().filter(|&op| !tree.op_name(op).is_empty() && !tree[tree[op].span].starts_with(['#', '!'])) {
        let pieces: Vec<Piece> = Operation::new(tree, op).pieces().collect();
        let lists = pieces.iter().filter(|piece| piece.kind == TokenKind::OpenParen && piece.is_closed);
        let inner: Vec<Piece> = lists.flat_map(|list| list.inside().pieces()).collect();
        for pieces in [pieces, inner] {
            for (index, &piece) in pieces.iter().enumerate() {
                let braces = if piece.kind == TokenKind::Less { piece.inside().pieces().next() } else { Some(piece) };
                let Some(braces) = braces.filter(|it| it.kind == TokenKind::OpenBrace && it.is_closed) else {
                    continue;
                };
                let word = pieces[..index].last().filter(|before| before.is_word("attributes")).unwrap_or(&piece);
                let entries = braces.inside().list().map(|entry| entry.span).collect();
                found.push(Dictionary { whole: word.span.to(piece.span), entries });
            }
        }
    }
    found
}
