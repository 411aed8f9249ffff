//! Document symbols, workspace symbols and folding ranges.

use cyclens_ide::navigation::folding;
use cyclens_ide::navigation::outline::{self, Entry, EntryKind};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::state::{ClientSupport, Positions, Server, View, cancelled};

const MOST_WORKSPACE_SYMBOLS: usize = 256;
/// For a client that sets no limit of its own.
const MOST_FOLDS: usize = 20_000;

pub async fn document_symbols(server: &Server, uri: Url) -> Result<Option<DocumentSymbolResponse>> {
    let answer = move |view: &View| {
        let entries = outline::outline(&view.snapshot, &view.control).map_err(cancelled)?;
        Ok(Some(symbols(entries, &view.uri, view, &view.client)))
    };
    server.read_long(&uri, answer).await
}

pub fn symbols(
    entries: Vec<Entry>,
    uri: &Url,
    positions: &Positions,
    client: &ClientSupport,
) -> DocumentSymbolResponse {
    let location = |entry: &Entry| Location::new(uri.clone(), positions.range(entry.range.clone()));
    let listed = |entry: &Entry| flat(entry, location(entry), entry.parent.map(|it| &entries[it]));
    match client.nested_symbols {
        true => DocumentSymbolResponse::Nested(nested(positions, entries)),
        false => DocumentSymbolResponse::Flat(entries.iter().map(listed).collect()),
    }
}

/// Searches the open documents.
pub async fn workspace_symbols(server: &Server, query: String) -> Result<Option<Vec<SymbolInformation>>> {
    let documents = server.documents.all();
    let search = |query: String| {
        move |view: &View| {
            let found = outline::search(&view.snapshot, &query, MOST_WORKSPACE_SYMBOLS, &view.control);
            let convert =
                |(rank, entry): (u8, Entry)| (rank, flat(&entry, view.location(entry.selection.clone()), None));
            Ok(found.map_err(cancelled)?.into_iter().map(convert).collect::<Vec<_>>())
        }
    };
    let searches: Vec<_> = documents.iter().map(|document| server.read(&document.uri, search(query.clone()))).collect();
    let mut found = Vec::new();
    for search in searches {
        // A document that is closed or replaced meanwhile has nothing to add.
        found.extend(search.await.unwrap_or_default());
    }
    found.sort_by_key(|(rank, symbol)| (*rank, symbol.name.len()));
    Ok(Some(found.into_iter().take(MOST_WORKSPACE_SYMBOLS).map(|(_, symbol)| symbol).collect()))
}

pub async fn folding_ranges(server: &Server, uri: Url) -> Result<Option<Vec<FoldingRange>>> {
    let most = server.support().most_folds.unwrap_or(MOST_FOLDS);
    let answer = move |view: &View| {
        let folds = folding::folds(&view.snapshot, most, &view.control).map_err(cancelled)?;
        let line = |offset: usize| view.rope.byte_to_line(offset) as u32;
        let mut lines: Vec<(u32, u32)> = folds.into_iter().map(|fold| (line(fold.start), line(fold.end))).collect();
        lines.retain(|(start, end)| start < end);
        // An editor shows one fold on a line.
        lines.dedup_by_key(|(start, _)| *start);
        let fold = |(start_line, end_line)| FoldingRange { start_line, end_line, ..FoldingRange::default() };
        Ok(Some(lines.into_iter().take(most).map(fold).collect()))
    };
    server.read_long(&uri, answer).await
}

pub fn symbol_kind(kind: EntryKind) -> SymbolKind {
    match kind {
        EntryKind::Module => SymbolKind::MODULE,
        EntryKind::Function => SymbolKind::FUNCTION,
        EntryKind::Variable => SymbolKind::VARIABLE,
        EntryKind::Type => SymbolKind::CLASS,
        EntryKind::Attribute => SymbolKind::PROPERTY,
        EntryKind::Block => SymbolKind::FIELD,
    }
}

#[expect(deprecated, reason = "the struct cannot be built without its deprecated field")]
fn flat(entry: &Entry, location: Location, parent: Option<&Entry>) -> SymbolInformation {
    SymbolInformation {
        name: entry.name.clone(),
        kind: symbol_kind(entry.kind),
        tags: None,
        deprecated: None,
        location,
        container_name: parent.map(|parent| parent.name.clone()),
    }
}

/// Built from the end, where each entry's children are complete before the entry is reached.
#[expect(deprecated, reason = "the struct cannot be built without its deprecated field")]
fn nested(positions: &Positions, entries: Vec<Entry>) -> Vec<DocumentSymbol> {
    let mut children: Vec<Vec<DocumentSymbol>> = vec![Vec::new(); entries.len()];
    let mut roots = Vec::new();
    for entry in entries.into_iter().rev() {
        let own = children.pop().filter(|own| !own.is_empty());
        entry.parent.map_or(&mut roots, |parent| &mut children[parent]).push(DocumentSymbol {
            name: entry.name,
            detail: entry.detail,
            kind: symbol_kind(entry.kind),
            tags: None,
            deprecated: None,
            range: positions.range(entry.range),
            selection_range: positions.range(entry.selection),
            children: own.map(|own| own.into_iter().rev().collect()),
        });
    }
    roots.reverse();
    roots
}
