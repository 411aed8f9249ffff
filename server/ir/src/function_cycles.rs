//! An item's cycles and unreachable blocks, grouped by the function that they are in.

use std::collections::BTreeMap;

use cyclens_syntax::{BlockId, Span, SymbolId, SymbolKind};

use crate::code::Code;
use crate::nesting::NestId;

pub struct FunctionCycles {
    /// None for the cycles of MLIR ops that stand in no function.
    pub symbol: Option<SymbolId>,
    /// With no sigil or quotes; empty if there is no symbol.
    pub name: String,
    /// The function's name, or else the first of its nests.
    pub anchor: Span,
    /// Each followed by those inside it.
    pub nests: Vec<NestId>,
    pub unreachable: Vec<BlockId>,
}

/// Every function with a body, and whatever else holds a cycle, in the order of the text.
pub fn functions(code: &Code) -> Vec<FunctionCycles> {
    let tree = &code.tree;
    let empty = |symbol: Option<SymbolId>, fallback: Span| FunctionCycles {
        symbol,
        name: symbol.map(|symbol| tree.bare_name(tree[symbol].name).into_owned()).unwrap_or_default(),
        anchor: symbol.map_or(fallback, |symbol| tree[tree[symbol].name].span),
        nests: Vec::new(),
        unreachable: Vec::new(),
    };
    let has_body = |&symbol: &SymbolId| tree[symbol].kind == SymbolKind::Function && tree[symbol].is_defined;
    let mut functions: BTreeMap<_, _> =
        tree.symbol_ids().filter(has_body).map(|symbol| (Some(symbol), empty(Some(symbol), Span::default()))).collect();
    for nest in code.nests_in_tree_order() {
        let symbol = code.nesting.nests[nest].function;
        functions.entry(symbol).or_insert_with(|| empty(symbol, code.nest_anchor(nest))).nests.push(nest);
    }
    for flow in code.flows() {
        if let Some(function) = functions.get_mut(&tree[flow.region].function) {
            let unreachable = flow.graph.nodes().filter(|&node| !flow.search.reaches(node));
            function.unreachable.extend(unreachable.map(|node| flow.block(tree, node)));
        }
    }
    let mut functions: Vec<_> = functions.into_values().collect();
    functions.sort_by_key(|function| function.anchor);
    functions
}
