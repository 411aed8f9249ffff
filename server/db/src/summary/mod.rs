//! What the rest of a module needs to know of an item: the names that it defines and those that it uses.

mod signature;

pub(crate) use signature::BySignature;
pub use signature::Signature;
use std::hash::{BuildHasher, Hash, Hasher};

use cyclens_ir::clues;
use cyclens_ir::code::Code;
use cyclens_ir::gpu::signs::Signs;
use cyclens_ir::nesting::NestKind;
use cyclens_ir::types::Interface;
use cyclens_syntax::llvm::{self, WrittenType};
use cyclens_syntax::names::{self, Key, key};
use cyclens_syntax::{Linkage, ModuleBrace, Name, NameKind, Origin, Role, Span, Symbol, SymbolId, SymbolKind, Tree};
use foldhash::quality::FixedState;

#[derive(Default)]
pub struct Summary {
    /// Symbols in the order of the text, then MLIR's top-level values. Numbered nodes are in `nodes` instead.
    pub definitions: Box<[Definition]>,
    /// In the order of the text.
    pub references: Box<[Reference]>,
    /// Each LLVM call through a pointer: the index of its function's definition, and the type that it calls.
    pub indirect_calls: Box<[(u32, llvm::Type)]>,
    pub module_braces: Box<[ModuleBrace]>,
    /// The header's label and the N of each cycle that has an `!llvm.loop !N`.
    pub loop_ids: Box<[(Span, u32)]>,
    pub nodes: Nodes,
    pub types: Interface,
    pub signs: Signs,
    pub(crate) signatures: BySignature<u64>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub key: Key,
    pub kind: NameKind,
    pub symbol_kind: SymbolKind,
    pub name: Span,
    /// The whole op.
    pub span: Span,
    /// The op up to its body.
    pub header: Span,
    /// The index of the definition that it is nested in.
    pub parent: Option<u32>,
    pub linkage: Linkage,
    /// It has a body or an initializer.
    pub is_defined: bool,
    pub is_kernel: bool,
    /// It is directly in the file or in a module, so a second one there is an error.
    pub is_top_level: bool,
    /// It may be only a reference, or its line cannot be read.
    pub uncertain: bool,
    pub counts: FlowCounts,
    /// What the types of its users are checked against.
    pub declared: WrittenType,
}

impl Definition {
    /// Its bare `comdat`, which means the one of its own name. `text` is that of its item.
    pub fn own_comdat(&self, text: &str) -> Option<Span> {
        let header = Some(self.header).filter(|&header| text[header].contains("comdat"))?;
        let properties = match self.symbol_kind {
            SymbolKind::Function => llvm::Function::read(text, header).ok()?.properties,
            _ => llvm::Global::read(text, header).ok()?.properties,
        };
        properties.comdat.filter(|comdat| comdat.is_bare).map(|comdat| comdat.keyword)
    }

    /// Whether its first instruction is `ret void`.
    pub fn is_empty_function(&self, text: &str) -> bool {
        llvm::returns_at_once(text, Span { start: self.header.end.min(self.span.end), ..self.span })
    }
}

/// The size of a function's control flow, loop ops included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlowCounts {
    pub blocks: u32,
    pub cycles: u32,
    pub irreducible: u32,
    pub loop_ops: u32,
    pub depth: u32,
}

/// A use of a name that the item's functions do not define.
///
/// The label of a `blockaddress` is here too, with [`Role::Address`], right after its function.
#[derive(Clone, Debug)]
pub struct Reference {
    pub key: Key,
    pub span: Span,
    /// The name of the op that it is in.
    pub op_name: Span,
    /// The index of the innermost definition that it is in.
    pub owner: Option<u32>,
    pub kind: NameKind,
    pub role: Role,
    /// It is in its owner's body, not in an initializer or a function's header.
    pub in_body: bool,
    pub uncertain: bool,
    /// It follows `::`, and is looked up inside the reference before it.
    pub qualified: bool,
}

impl Reference {
    /// Whether it marks a function as a kernel, in metadata. `text` is that of its item.
    pub(crate) fn annotates_kernel(&self, text: &str) -> bool {
        self.role == Role::Mention && !self.in_body && llvm::annotates_kernel(text, self.span)
    }
}

/// Numbered metadata and locations. They can be most of a file, so each costs a few bytes.
#[derive(Default)]
pub struct Nodes {
    pub defined: Box<[NodeName]>,
    pub used: Box<[NodeName]>,
    /// The highest number in `used`.
    pub highest_used: u32,
    /// `(node, target)` for each `scope:` and `inlinedAt:`.
    pub scope_edges: Box<[(u32, u32)]>,
}

#[derive(Clone, Copy, Debug)]
pub struct NodeName {
    pub number: u32,
    start: u32,
}

impl NodeName {
    /// `text` is that of its item.
    pub fn span(self, text: &str) -> Span {
        let start = self.start as usize;
        let digits = start + text[start..].bytes().take_while(|byte| !byte.is_ascii_digit()).count();
        Span::new(start, digits + text[digits..].bytes().take_while(u8::is_ascii_digit).count())
    }
}

impl Summary {
    pub(crate) fn new(code: &Code) -> Summary {
        let tree = &code.tree;
        let (definitions, index_of_symbol) = definitions(code);
        let (mut references, mut indirect_calls) = (Vec::new(), Vec::new());
        let node_count = tree.symbols.len() - index_of_symbol.iter().flatten().count();
        let (mut defined, mut scope_edges) = (Vec::with_capacity(node_count), Vec::with_capacity(2 * node_count));
        let mut used = Vec::with_capacity(tree.names.len() - node_count);
        let (mut scopes, is_all_top_level) = (hasher(), !tree.has_code());
        for name in &tree.names {
            match (name.kind, name.node_number()) {
                (_, Some(number)) => {
                    let node = NodeName { number, start: name.span.start };
                    let definer = defined.last().filter(|_| is_all_top_level || tree.parent_op(name.op).is_none());
                    match (name.role, definer) {
                        (Role::Scope | Role::InlinedAt, Some(&NodeName { number: from, .. })) => {
                            scope_edges.push((from, number))
                        }
                        (_, None) if tree.language.has_llvm_globals() && !name.is_definition() => {
                            scopes.write_u32(!number)
                        }
                        _ => {}
                    }
                    if name.is_definition() { defined.push(node) } else { used.push(node) }
                }
                (NameKind::Value, _) if name.role == Role::Callee && name.value().is_some() => {
                    let owner = owner(tree, name).and_then(|symbol| index_of_symbol[symbol.index()]);
                    let call = tree.instruction(name.op).and_then(|instruction| instruction.call());
                    indirect_calls.extend(owner.zip(call.map(|call| call.function_type())));
                }
                _ if is_reference(tree, name) => references.push(reference(tree, name, &index_of_symbol)),
                _ => {}
            }
        }
        let highest_used = used.iter().map(|node| node.number).max().unwrap_or(0);
        let mut summary = Summary {
            definitions: definitions.into(),
            references: references.into(),
            indirect_calls: indirect_calls.into(),
            loop_ids: loop_ids(code),
            module_braces: tree.module_braces.as_slice().into(),
            // Copies, since blocks that are shrunk in place leave holes between the items.
            nodes: Nodes {
                defined: defined.into(),
                used: used[..].into(),
                highest_used,
                scope_edges: scope_edges[..].into(),
            },
            types: code.typing().interface.clone(),
            signs: Signs::of(tree),
            signatures: BySignature::default(),
        };
        summary.signatures = summary.sign(tree, scopes);
        summary
    }

    /// How many of the item's module braces come before an offset.
    pub fn braces_before(&self, offset: u32) -> usize {
        self.module_braces.partition_point(|brace| brace.span.start < offset)
    }

    fn sign(&self, tree: &Tree, mut scopes: impl Hasher) -> BySignature<u64> {
        // The hasher cannot tell a run of zeros from a shorter one, so lengths go in too.
        let mut state = hasher();
        (self.module_braces.len(), self.definitions.len()).hash(&mut state);
        self.module_braces
            .iter()
            .for_each(|brace| (brace.opens.is_some(), brace.indent, brace.is_symbol_table).hash(&mut state));
        for definition in &self.definitions {
            let Definition { key, parent, uncertain, is_top_level, symbol_kind, name, .. } = *definition;
            (key, parent, uncertain, is_top_level, symbol_kind, self.braces_before(name.start)).hash(&mut state);
        }
        let definitions = state.finish();
        for definition in &self.definitions {
            (definition.linkage, definition.is_defined, definition.is_kernel, &tree[definition.name]).hash(&mut state);
            if definition.symbol_kind == SymbolKind::Function || definition.kind == NameKind::AttributeGroup {
                tree[definition.header].hash(&mut state);
            }
        }
        for reference in
            self.references.iter().filter(|reference| matches!(reference.kind, NameKind::Global | NameKind::Comdat))
        {
            let Reference { key, owner, role, in_body, qualified, span, op_name, .. } = *reference;
            (key, owner, role, in_body, qualified, self.braces_before(span.start), &tree[op_name]).hash(&mut state);
        }
        self.indirect_calls.hash(&mut state);
        (self.signs.stated, self.signs.implied, self.signs.has_tokens).hash(&mut state);
        self.definitions.iter().for_each(|it| (self.signs.scopes_in(it.name), it.counts.blocks > 0).hash(&mut state));
        self.sign_facts(&tree.text, &mut state);
        let mut nodes = hasher();
        nodes.write_usize(self.nodes.defined.len());
        self.nodes.defined.iter().for_each(|node| nodes.write_u32(node.number));
        let (defined_nodes, scope_edges) = (nodes.finish(), FixedState::default().hash_one(&self.nodes.scope_edges));
        (defined_nodes, scope_edges).hash(&mut scopes);
        BySignature::from_fn(|signature| match signature {
            Signature::Definitions => definitions,
            Signature::Links => state.finish(),
            Signature::DefinedNodes => defined_nodes,
            Signature::ScopeEdges => scope_edges,
            Signature::Scopes => scopes.finish(),
        })
    }

    /// The facts that are read from the text when they are needed.
    fn sign_facts(&self, text: &str, state: &mut impl Hasher) {
        for definition in self.definitions.iter().filter(|definition| definition.kind == NameKind::Global) {
            match definition.symbol_kind {
                SymbolKind::Function => definition.is_empty_function(text).hash(state),
                SymbolKind::Variable if definition.linkage != Linkage::Appending => {
                    definition.own_comdat(text).is_some().hash(state)
                }
                _ => text[definition.header].hash(state),
            }
        }
        for reference in self.references.iter().filter(|reference| reference.owner.is_none()) {
            reference.annotates_kernel(text).hash(state);
        }
    }
}

fn hasher() -> impl Hasher {
    FixedState::default().build_hasher()
}

fn loop_ids(code: &Code) -> Box<[(Span, u32)]> {
    let id = |nest| {
        let (flow, cycle) = code.cycle(nest)?;
        Some((code.nest_anchor(nest), names::number(&code.tree[clues::loop_id(&code.tree, flow, cycle)?])?))
    };
    (0..code.nesting.nests.len()).filter_map(id).collect()
}

/// The definitions, and for each symbol its index among them.
fn definitions(code: &Code) -> (Vec<Definition>, Vec<Option<u32>>) {
    let tree = &code.tree;
    let is_listed = |symbol: &Symbol| tree[symbol.name].kind != NameKind::Node;
    let mut counts = vec![FlowCounts::default(); if tree.regions.len() > 1 { tree.symbols.len() } else { 0 }];
    for region in tree.region_ids() {
        if let Some(function) = tree[region].function {
            counts[function.index()].blocks += tree.blocks_of(region).len() as u32;
        }
    }
    for (id, nest) in code.nesting.nests.iter().enumerate() {
        let Some(counts) = nest.function.map(|function| &mut counts[function.index()]) else { continue };
        counts.cycles += 1;
        counts.irreducible += u32::from(code.nest_kind(id) == NestKind::Irreducible);
        counts.loop_ops += u32::from(code.nest_kind(id) == NestKind::Structured);
        counts.depth = counts.depth.max(nest.depth);
    }
    let mut definitions = Vec::with_capacity(tree.symbols.iter().filter(|symbol| is_listed(symbol)).count());
    let mut index_of_symbol: Vec<Option<u32>> = Vec::with_capacity(tree.symbols.len());
    for (index, symbol) in tree.symbols.iter().enumerate() {
        index_of_symbol.push(is_listed(symbol).then_some(definitions.len() as u32));
        if is_listed(symbol) {
            definitions.push(Definition {
                symbol_kind: symbol.kind,
                header: symbol.header,
                parent: symbol.parent.and_then(|parent| index_of_symbol[parent.index()]),
                linkage: symbol.linkage,
                is_defined: symbol.is_defined,
                is_kernel: symbol.is_kernel,
                counts: counts.get(index).copied().unwrap_or_default(),
                declared: code.typing().declared.get(index).copied().unwrap_or_default(),
                ..definition(tree, &tree[symbol.name])
            });
        }
    }
    // A value at the top level of an MLIR module may be used in a later item, or an earlier one.
    let top_level = tree.values.iter().filter(|value| match value.origin {
        Origin::Result(op) => tree.parent_op(op).is_none(),
        Origin::Argument(block) => tree[tree[block].region].parent.is_none(),
        Origin::Parameter(_) => false,
    });
    let values = top_level.filter_map(|value| value.name).map(|name| definition(tree, &tree[name]));
    definitions.extend(values.map(|value| Definition { is_top_level: false, ..value }));
    (definitions, index_of_symbol)
}

fn definition(tree: &Tree, name: &Name) -> Definition {
    Definition {
        key: key(&tree[name.span], name.kind, tree.language),
        kind: name.kind,
        symbol_kind: SymbolKind::Declaration,
        name: name.span,
        span: tree[name.op].span,
        header: tree[name.op].span,
        parent: None,
        linkage: Linkage::default(),
        is_defined: true,
        is_kernel: false,
        is_top_level: tree.parent_op(name.op).is_none(),
        uncertain: name.uncertain,
        counts: FlowCounts::default(),
        declared: WrittenType::default(),
    }
}

#[inline]
fn is_reference(tree: &Tree, name: &Name) -> bool {
    match name.kind {
        _ if name.is_definition() => false,
        NameKind::Value => name.value().is_none() && tree.language.has_top_level_code(),
        NameKind::Block => name.role == Role::Address,
        _ => true,
    }
}

fn owner(tree: &Tree, name: &Name) -> Option<SymbolId> {
    let op = &tree[name.op];
    // Only an op with regions, or one outside any function's code, is worth the search.
    let function = tree[tree[op.block].region].function;
    let may_be_symbol = op.has_regions || function.is_none() || tree.language.has_dialects();
    may_be_symbol.then(|| tree.symbol_of(name.op)).flatten().or(function)
}

fn reference(tree: &Tree, name: &Name, index_of_symbol: &[Option<u32>]) -> Reference {
    let owner = owner(tree, name);
    Reference {
        key: key(&tree[name.span], name.kind, tree.language),
        span: name.span,
        op_name: tree[name.op].name,
        owner: owner.and_then(|symbol| index_of_symbol[symbol.index()]),
        kind: name.kind,
        role: name.role,
        in_body: owner.is_some_and(|symbol| tree[symbol].op != name.op),
        uncertain: name.uncertain || tree[name.op].damaged,
        qualified: name.qualified,
    }
}
