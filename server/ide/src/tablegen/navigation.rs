//! The definitions of records and includes, and the outline.

use cyclens_ir::wording;
use cyclens_tablegen::{Declaration, DeclarationKind, Location, Sources};

use super::touches;
use crate::navigation::outline::{Entry, EntryKind};

const MOST_ENTRIES: usize = 50_000;
/// Clients read the outline recursively.
const DEEPEST: usize = 24;

/// The name at an offset, and where that is defined.
pub fn definition(sources: &Sources, offset: usize) -> Option<(Location, Location)> {
    let references = sources.references.iter().map(|reference| (reference.at, reference.target));
    let files = sources.includes.iter().filter_map(|it| Some((it.at, Location { file: it.file?, start: 0, end: 0 })));
    references.chain(files).find(|&(at, _)| touches(at, offset))
}

pub fn outline(sources: &Sources) -> Vec<Entry> {
    let mut declarations: Vec<&Declaration> = sources.declarations.iter().collect();
    declarations.sort_by_key(|declaration| declaration.whole.start);
    // A file that includes itself declares things twice.
    declarations.dedup();
    let (mut entries, mut open) = (Vec::<Entry>::new(), Vec::<usize>::new());
    for declaration in declarations.into_iter().take(MOST_ENTRIES) {
        let range = declaration.whole.range();
        while open.pop_if(|&mut outer| entries[outer].range.end < range.end).is_some() {}
        let text = |at| wording::shortened(sources.text(at)).split_whitespace().collect::<Vec<_>>().join(" ");
        let kind = match declaration.kind {
            DeclarationKind::Class => EntryKind::Type,
            DeclarationKind::Multiclass | DeclarationKind::Defset => EntryKind::Module,
            DeclarationKind::Def | DeclarationKind::Defm | DeclarationKind::Defvar => EntryKind::Variable,
        };
        let (name, detail) = (text(declaration.name), declaration.first_parent.map(text));
        entries.push(Entry {
            name,
            detail,
            kind,
            range,
            selection: declaration.name.range(),
            parent: open.last().copied(),
        });
        open.extend((open.len() < DEEPEST).then_some(entries.len() - 1));
    }
    entries
}
