//! The outline of a text, and the search for a symbol in it.

use std::cmp::Reverse;
use std::ops::Range;

use cyclens_db::summary::Definition;
use cyclens_db::{Cancelled, Control, Defined, ItemRef, Module, Snapshot};
use cyclens_ir::wording;
use cyclens_syntax::{Banner, Moment, NameKind, Span, SymbolKind, names};

use super::layout::Layout;
use super::matching::{keep_best, rank};

/// An editor asks for the outline after every edit, so a kind of entry is listed only if the total stays below these.
const MOST_SYMBOLS: usize = 50_000;
const MOST_WITH_BLOCKS: usize = 10_000;
/// Clients read the outline recursively.
const DEEPEST: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Never blank.
    pub name: String,
    pub detail: Option<String>,
    pub kind: EntryKind,
    pub range: Range<usize>,
    /// The name, within `range`.
    pub selection: Range<usize>,
    /// The index of the entry that it is in, which comes before it.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A `// -----` chunk, a snapshot of a log, or an MLIR module.
    Module,
    Function,
    Variable,
    Type,
    /// An attribute group or alias, a comdat, or named metadata.
    Attribute,
    Block,
}

impl EntryKind {
    pub(crate) fn of(defined: Defined) -> EntryKind {
        match (defined.definition.symbol_kind, defined.definition.kind) {
            (SymbolKind::Module, _) => EntryKind::Module,
            (SymbolKind::Function | SymbolKind::IFunc, _) => EntryKind::Function,
            (_, NameKind::Global | NameKind::Value) => EntryKind::Variable,
            (_, NameKind::Type) => EntryKind::Type,
            (_, NameKind::Alias) if defined.spelling().starts_with('!') => EntryKind::Type,
            _ => EntryKind::Attribute,
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Chunks,
    Functions,
    Symbols,
    Blocks,
}

/// In the order of the text, parents first.
pub fn outline(snapshot: &Snapshot, control: &Control) -> Result<Vec<Entry>, Cancelled> {
    let detail = affordable_detail(snapshot);
    let mut entries = Vec::new();
    for module in snapshot.modules() {
        entries.extend(chunk(module));
        if detail == Detail::Chunks {
            continue;
        }
        entries.extend(module_ops(module));
        for item in module.items() {
            control.check()?;
            let is_shown = |it: &Defined| {
                let is_module_op = it.definition.symbol_kind == SymbolKind::Module && opens_module(item, it.definition);
                is_listed(module, *it) && !is_module_op && (detail > Detail::Functions || has_code(it.definition))
            };
            entries.extend(module.definitions_in(item).filter(is_shown).map(symbol));
            if detail == Detail::Blocks && item.summary.definitions.iter().any(has_code) {
                entries.extend(blocks(item));
            }
        }
    }
    link_parents(&mut entries);
    Ok(entries)
}

/// The symbols that best match a query, each with its rank.
pub fn search(snapshot: &Snapshot, query: &str, most: usize, control: &Control) -> Result<Vec<(u8, Entry)>, Cancelled> {
    let query = query.trim_start_matches(['@', '%', '#', '!', '$']);
    let mut found = Vec::new();
    for module in snapshot.modules() {
        for defined in module.definitions().filter(|&it| is_listed(module, it)) {
            control.check()?;
            let name = names::bare(defined.spelling(), snapshot.language);
            found.extend(rank(query, &name).map(|rank| ((rank, name.len(), module.index, defined.id), defined)));
        }
    }
    keep_best(&mut found, most);
    Ok(found.into_iter().map(|((rank, ..), defined)| (rank, symbol(defined))).collect())
}

fn affordable_detail(snapshot: &Snapshot) -> Detail {
    let chunks = snapshot.modules().len();
    let (mut functions, mut symbols, mut blocks) = (chunks, chunks, 0);
    for (item, definition) in
        snapshot.items().flat_map(|item| item.get().summary.definitions.iter().map(move |it| (item, it)))
    {
        functions += usize::from(has_code(definition));
        symbols += 1;
        blocks += item.counts(definition).blocks as usize;
    }
    match () {
        _ if symbols + blocks <= MOST_WITH_BLOCKS => Detail::Blocks,
        _ if symbols <= MOST_SYMBOLS => Detail::Symbols,
        _ if functions <= MOST_SYMBOLS || chunks == 1 => Detail::Functions,
        _ => Detail::Chunks,
    }
}

pub(super) fn has_code(definition: &Definition) -> bool {
    definition.has_blocks
}

/// Leaves out values, and the MLIR ops that only look like a second definition.
fn is_listed(module: Module, it: Defined) -> bool {
    it.definition.kind != NameKind::Value && (!it.definition.uncertain || module.canonical(it.id) == it.id)
}

/// None where the text is one module.
fn chunk(module: Module) -> Option<Entry> {
    let (first, range) = (module.first_item(), module.range());
    let banner = module.banner();
    let name = match (&banner, first.boundary) {
        (Some(banner), _) => banner_title(banner)?,
        (_, None) if module.snapshot.modules().len() == 1 || module.snapshot.is_log() => return None,
        (_, boundary) => match boundary.and_then(|it| first.text_at(it.span).strip_prefix(";--- ")) {
            Some(file) => file.trim().to_owned(),
            None => format!("chunk {}", module.index + 1),
        },
    };
    let selection = first.range(first.boundary.map(|boundary| boundary.span).unwrap_or_default());
    // Up to its last line, so that it does not hold the next chunk's first position.
    let last = module.snapshot.item(module.item_indices().end - 1);
    let range = range.start..selection.end.max(last.start + last.text.trim_end().len());
    let detail = banner.filter(|it| !it.unit.is_empty()).map(|it| format!("on {}", wording::shortened(it.unit)));
    Some(Entry { name, detail, kind: EntryKind::Module, range, selection, parent: None })
}

/// None for a line that only notes a pass, with no snapshot.
fn banner_title(banner: &Banner) -> Option<String> {
    let pass = wording::shortened(banner.pass.trim());
    match banner.moment {
        Moment::Never => None,
        Moment::Start => Some("At start".to_owned()),
        Moment::Before => Some(format!("Before {pass}")),
        Moment::After => Some(pass.into_owned()).filter(|name| !name.is_empty()),
    }
}

fn opens_module(item: ItemRef, definition: &Definition) -> bool {
    let next = item.summary.module_braces.get(item.summary.braces_before(definition.name.start));
    next.and_then(|brace| brace.opens).is_some_and(|op| op.covers(definition.name))
}

/// The MLIR modules whose bodies are items of their own. One that is not closed runs to the end of its chunk.
pub(super) fn module_ops(module: Module) -> Vec<Entry> {
    let (mut entries, mut open): (Vec<Entry>, Vec<usize>) = Default::default();
    let last = module.snapshot.item(module.item_indices().end - 1);
    let end = last.start + last.text.trim_end().len();
    for item in module.items() {
        for brace in &item.summary.module_braces {
            let Some(op) = brace.opens else {
                open.pop().inspect(|&index| entries[index].range.end = item.range(brace.span).end);
                continue;
            };
            let word = item.text_at(op).split([' ', '(', '{', '\t', '\r', '\n']).next().unwrap_or_default();
            let definitions = &item.summary.definitions;
            let first = definitions.partition_point(|it| it.kind != NameKind::Value && it.name.start < op.start);
            let is_named = definitions.get(first).is_some_and(|it| op.covers(it.name));
            let named = is_named.then(|| module.definition(module.definition_id(item, first as u32)));
            let selection = named.map_or(Span { end: op.start + word.len() as u32, ..op }, |it| it.definition.name);
            open.push(entries.len());
            entries.push(Entry {
                name: named.map_or_else(|| word.trim_matches('"').to_owned(), Defined::label),
                detail: named.map(|_| word.trim_matches('"').to_owned()),
                kind: EntryKind::Module,
                range: item.range(op).start..end.max(item.range(op).end),
                selection: item.range(selection),
                parent: None,
            });
        }
    }
    entries
}

pub(super) fn symbol(defined: Defined) -> Entry {
    let Defined { item, definition, .. } = defined;
    let (counts, kind) = (defined.counts(), EntryKind::of(defined));
    let facts = [
        item.snapshot.module_of(item).is_kernel(defined).then(|| "kernel".to_owned()),
        (!definition.is_defined).then(|| "declaration".to_owned()),
        (counts.cycles > 0).then(|| wording::count(counts.cycles as usize, "cycle")),
        (counts.irreducible > 0).then(|| format!("{} irreducible", counts.irreducible)),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    let whole = Span { end: definition.span.end.max(definition.name.end), ..definition.span };
    Entry {
        name: defined.label(),
        detail: (!facts.is_empty()).then(|| facts.join(", ")),
        kind,
        range: item.range(whole),
        selection: item.range(definition.name),
        parent: None,
    }
}

fn blocks(item: ItemRef<'_>) -> impl Iterator<Item = Entry> {
    item.query::<Layout>().blocks.iter().map(move |block| Entry {
        name: wording::shortened(item.text_at(block.label)).into_owned(),
        detail: block.roles.map(|roles| roles.to_string()),
        kind: EntryKind::Block,
        range: item.range(Span { end: block.end.max(block.label.end), ..block.label }),
        selection: item.range(block.label),
        parent: None,
    })
}

fn link_parents(entries: &mut [Entry]) {
    entries.sort_by_key(|entry| (entry.range.start, Reverse(entry.range.end)));
    let mut open: Vec<usize> = Vec::new();
    for index in 0..entries.len() {
        while open.pop_if(|&mut outer| entries[outer].range.end < entries[index].range.end).is_some() {}
        entries[index].parent = open[..open.len().min(DEEPEST)].last().copied();
        open.push(index);
    }
}
