//! Elements of LLVM's tuples go, and fields of its other nodes.

use cyclens_syntax::{NameKind, Span, TokenKind};

use crate::module::{Item, Module};
use crate::parts::Parts;

/// Nearly every node that has one of these fields must have it.
const NEEDED: [&str; 6] = ["directory:", "filename:", "language:", "scope:", "tag:", "unit:"];

/// Those of one name are together, and those that name other nodes come first.
pub fn elements(module: &Module) -> Parts<'_> {
    let (mut lists, mut parts) = (Vec::new(), Vec::new());
    for (index, Item { tree, .. }) in module.items.iter().enumerate() {
        for symbol in
            tree.symbols.iter().filter(|it| matches!(tree[it.name].kind, NameKind::Node | NameKind::NamedMetadata))
        {
            let mut pieces = tree.phrase(tree[symbol.op].span).pieces();
            let Some(list) = pieces.find(|it| matches!(it.kind, TokenKind::OpenBrace | TokenKind::OpenParen)) else {
                continue;
            };
            for (place, element) in list.inside().list().enumerate() {
                let name = element.pieces().eat(TokenKind::Label).map_or("", |label| label.as_str());
                parts.extend((!NEEDED.contains(&name)).then_some((
                    !element.as_str().contains('!'),
                    name,
                    lists.len(),
                    place,
                )));
            }
            lists.push((index, list.inside().list().map(|element| element.span).collect::<Vec<Span>>()));
        }
    }
    parts.sort_unstable();
    Parts::new(parts, move |chunk, draft| {
        let mut chosen: Vec<(usize, usize)> = chunk.iter().map(|&(_, _, list, place)| (list, place)).collect();
        chosen.sort_unstable();
        for own in chosen.chunk_by(|a, b| a.0 == b.0) {
            let (item, elements) = &lists[own[0].0];
            draft.patch(*item).delete_elements(elements, |place| own.binary_search(&(own[0].0, place)).is_ok());
        }
    })
}
