//! What is kept of an item once its tree is dropped: enough to tell whether each entity differs.

use cyclens_syntax::{
    BlockId, BoundaryKind, IdRange, Language, Linkage, NameKind, OpId, Opcode, Span, Symbol, SymbolKind, Text,
    TokenKind, Tree, names,
};
use foldhash::HashSet;

use super::Options;
use super::scanner::{address_key, key, scan, scan_value};
use super::template::Template;
use crate::digest::Digest;

#[derive(Clone)]
pub struct Outline {
    pub text: Text,
    /// How many bytes from its start decided how it reads.
    pub horizon: usize,
    pub boundary: Option<BoundaryKind>,
    pub entities: Vec<Summary>,
    pub definitions: Vec<Definition>,
    /// The offset of each brace of a module, and for a `{` the module's name, which may be empty.
    pub braces: Vec<(u32, Option<String>)>,
    pub first_error: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntityKind {
    /// One with a body, or MLIR ops that stand in no function.
    Function,
    /// A variable that no other module can name, such as `@.str.12`.
    Private,
    Other,
}

#[derive(Clone)]
pub struct Summary {
    pub kind: EntityKind,
    pub language: Language,
    /// Empty if it has none.
    pub name: Span,
    /// That of its name, or 0.
    pub key: u64,
    pub span: Span,
    pub ops: IdRange<OpId>,
    pub template: Template,
    /// Which local stands in each of the template's places for one.
    pub locals: Digest,
    /// The keys by which a `blockaddress` would name its blocks.
    pub addresses: Box<[u64]>,
}

/// A node, an attribute group, an alias or a numbered type: a name that is only short for what it stands for.
#[derive(Clone)]
pub struct Definition {
    pub key: u64,
    pub span: Span,
    pub template: Template,
    pub is_distinct: bool,
}

impl Outline {
    pub fn new(tree: &Tree, options: Options) -> Outline {
        let (mut entities, mut definitions) = (Vec::new(), Vec::new());
        let mut braces: Vec<_> =
            tree.module_braces.iter().map(|brace| (brace.span.start, brace.opens.map(|_| String::new()))).collect();
        for region in tree.region_ids().filter(|&region| tree[region].parent.is_none()) {
            let mut ops = tree.blocks_of(region).iter().flat_map(|&block| tree.ops_of(block)).peekable();
            while let Some(first) = ops.next() {
                let symbol = tree.symbol_of(first).map(|symbol| &tree[symbol]);
                if let Some(definition) = symbol.and_then(|symbol| Definition::new(tree, symbol, options)) {
                    definitions.push(definition);
                    continue;
                }
                if let Some(module) = symbol.filter(|symbol| symbol.kind == SymbolKind::Module) {
                    let brace = braces.binary_search_by_key(&(tree[first].span.end - 1), |(offset, _)| *offset);
                    brace.into_iter().for_each(|at| braces[at].1 = Some(tree.bare_name(module.name).into_owned()));
                }
                if !is_packaging(tree, first, options) {
                    let joins =
                        |&op: &OpId| is_loose(tree, first) && is_loose(tree, op) && !is_packaging(tree, op, options);
                    let last = std::iter::from_fn(|| ops.next_if(joins)).last().unwrap_or(first);
                    entities.push(Summary::new(tree, symbol, first, last, options));
                }
            }
        }
        let first_error = tree.errors.iter().map(|error| error.span.start).min();
        let (text, boundary) = (tree.text.clone(), tree.boundary.map(|boundary| boundary.kind));
        Outline { text, horizon: tree.horizon, boundary, entities, definitions, braces, first_error }
    }
}

/// A top-level op with no name. Those in a row are one entity, since they may share values.
fn is_loose(tree: &Tree, op: OpId) -> bool {
    let text = &tree[tree[op].span];
    tree.symbol_of(op).is_none() && !text.starts_with(['{', '}']) && !text.ends_with('{')
}

/// What a tool writes round a module whether or not its input had it.
fn is_packaging(tree: &Tree, op: OpId, options: Options) -> bool {
    let mut words = tree.tokens(tree[op].span).map(|token| &tree[token.span]);
    match (words.next(), words.next()) {
        (None, _) | (Some("module" | "builtin.module"), Some("{")) | (Some("}"), None) => true,
        (Some("source_filename"), _) | (Some("}"), Some("loc")) => !options.locations,
        _ => false,
    }
}

impl Summary {
    fn new(tree: &Tree, symbol: Option<&Symbol>, first: OpId, last: OpId, options: Options) -> Summary {
        let (ops, span) = (IdRange { start: first, end: tree[last].end }, tree[first].span.to(tree[last].span));
        let body = scan(tree, ops, span, options);
        let locals = body.occurrences.iter().fold(Digest::EMPTY, |digest, it| digest.then(Digest::of(it.local)));
        let kind = match symbol {
            Some(symbol) if symbol.kind == SymbolKind::Function && symbol.is_defined => EntityKind::Function,
            Some(symbol) if symbol.kind == SymbolKind::Variable && is_private(tree, symbol) => EntityKind::Private,
            None if tree.language.has_top_level_code() && is_loose(tree, first) => EntityKind::Function,
            _ => EntityKind::Other,
        };
        let name = symbol.map(|symbol| &tree[symbol.name]);
        let (name, key) = name.map_or((Span::default(), 0), |name| (name.span, key(tree, name)));
        let (template, addresses) = (body.into_template(), addresses(tree, first, key));
        Summary { kind, language: tree.language, name, key, span, ops, template, locals, addresses }
    }
}

fn is_private(tree: &Tree, symbol: &Symbol) -> bool {
    let mut keywords = tree.phrase(symbol.header).before(tree[symbol.name].span.start).tokens();
    symbol.linkage == Linkage::Private
        || names::number(tree.spelling(symbol.name)).is_some()
        || keywords.any(|token| tree[token.span].trim_matches('"') == "private")
}

/// The targets of indirect branches come first, so that no other block that comes or goes moves them.
fn addresses(tree: &Tree, function: OpId, key: u64) -> Box<[u64]> {
    let Some(body) = tree.regions_of(function).next().filter(|_| tree.language.numbers_locals()) else {
        return Box::default();
    };
    let jumps = tree[body].ops.iter().filter(|&op| matches!(tree[op].opcode, Opcode::IndirectBr | Opcode::CallBr));
    let targets: HashSet<BlockId> = jumps.flat_map(|op| tree.names_of(op)).filter_map(|name| name.block()).collect();
    let mut blocks = tree.blocks_of(body).to_vec();
    blocks.sort_by_key(|block| !targets.contains(block));
    let address = |block: BlockId| match tree[block].label {
        Some(label) => address_key(key, tree.spelling(label)),
        None => address_key(key, &tree.block_name(block)),
    };
    blocks.into_iter().map(address).collect()
}

impl Definition {
    fn new(tree: &Tree, symbol: &Symbol, options: Options) -> Option<Definition> {
        let (name, span) = (&tree[symbol.name], tree[symbol.op].span);
        match name.kind {
            NameKind::Node | NameKind::AttributeGroup | NameKind::Alias => {}
            NameKind::Type if names::number(&tree[name.span]).is_some() => {}
            _ => return None,
        }
        let mut tokens = tree.phrase(span).after(name.span.end).tokens().skip_while(|it| it.kind == TokenKind::Equals);
        let first = tokens.next().map_or(Span { start: span.end, ..span }, |token| token.span);
        let is_distinct = &tree[first] == "distinct" && !tree.language.has_dialects();
        let value = match name.kind {
            // Without its braces, a group is the same as its attributes written in place.
            NameKind::AttributeGroup if &tree[first] == "{" && tree[span].ends_with('}') => {
                Span { start: first.end, end: span.end - 1 }
            }
            _ if is_distinct => Span { start: first.end, ..span },
            _ => first.to(span),
        };
        let is_distinct = is_distinct && !tree[value].trim_start().starts_with("!DI");
        Some(Definition { key: key(tree, name), span, template: scan_value(tree, value, options), is_distinct })
    }
}
