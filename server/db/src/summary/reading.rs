//! Makes the summary of an item's code.

use cyclens_ir::code::Code;
use cyclens_ir::gpu::signs::Signs;
use cyclens_syntax::llvm::WrittenType;
use cyclens_syntax::names::key;
use cyclens_syntax::{Linkage, Name, NameKind, Origin, Role, Symbol, SymbolId, SymbolKind, Tree, sieve};

use super::{BySignature, Definition, NodeName, Nodes, Reference, Summary};

impl Summary {
    pub(crate) fn new(code: &Code) -> Summary {
        let (mut summary, tree) = (Summary::unsigned(code), &code.tree);
        summary.signatures = summary.sign(summary.sign_entities(&tree.text), tree.language, |span| &tree[span]);
        summary
    }

    pub(super) fn unsigned(code: &Code) -> Summary {
        let tree = &code.tree;
        let (definitions, index_of_symbol) = definitions(code);
        let (mut references, mut indirect_calls) = (Vec::new(), Vec::new());
        let node_count = tree.symbols.len() - index_of_symbol.iter().flatten().count();
        let (mut defined, mut scope_edges) = (Vec::with_capacity(node_count), Vec::with_capacity(2 * node_count));
        let (mut used, mut highest_used) = (Vec::with_capacity(tree.names.len() - node_count), 0);
        let is_all_top_level = !tree.has_code();
        // Most names are linked within their function.
        let is_local = |name: &Name| {
            name.kind.is_local() & !name.is_unlinked() & (name.role != Role::Callee) & (name.role != Role::Address)
        };
        for (_, name) in sieve(&tree.names, |name| !is_local(name)) {
            match (name.kind, name.node_number()) {
                (_, Some(number)) => {
                    let node = NodeName { number, start: name.span.start };
                    if matches!(name.role, Role::Scope | Role::InlinedAt)
                        && (is_all_top_level || tree.parent_op(name.op).is_none())
                    {
                        scope_edges.extend(defined.last().map(|from: &NodeName| (from.number, number)));
                    }
                    if name.is_definition() {
                        defined.push(node);
                    } else {
                        used.push(node);
                        highest_used = highest_used.max(number);
                    }
                }
                (NameKind::Value, _) if name.role == Role::Callee && name.value().is_some() => {
                    let owner = owner(tree, name).and_then(|symbol| index_of_symbol[symbol.index()]);
                    let call = tree.instruction(name.op).and_then(|instruction| instruction.call());
                    indirect_calls
                        .extend(owner.zip(call).map(|(owner, call)| (name.span.start, (owner, call.function_type()))));
                }
                _ if is_reference(tree, name) => references.push(reference(tree, name, &index_of_symbol)),
                _ => {}
            }
        }
        Summary {
            definitions: definitions.into(),
            references: references.into(),
            indirect_calls: indirect_calls.iter().map(|it| it.1).collect(),
            indirect_call_starts: indirect_calls.iter().map(|it| it.0).collect(),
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
        }
    }
}

/// The definitions, and for each symbol its index among them.
fn definitions(code: &Code) -> (Vec<Definition>, Vec<Option<u32>>) {
    let tree = &code.tree;
    let is_listed = |symbol: &Symbol| tree[symbol.name].kind != NameKind::Node;
    let with_blocks = tree.region_ids().filter(|&region| !tree.blocks_of(region).is_empty());
    let mut with_blocks: Vec<SymbolId> = with_blocks.filter_map(|region| tree[region].function).collect();
    with_blocks.sort_unstable();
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
                has_blocks: with_blocks.binary_search(&SymbolId::new(index)).is_ok(),
                declared: code.typing().declared.get(index).copied().unwrap_or_default(),
                ..definition(tree, &tree[symbol.name])
            });
        }
    }
    // A value at the top level of an MLIR module may be used in a later item, or an earlier one.
    let values = if tree.language.has_top_level_code() { &tree.values[..] } else { &[] };
    let top_level = values.iter().filter(|value| match value.origin {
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
        has_blocks: false,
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
