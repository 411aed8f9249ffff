//! The picture of a module's direct calls, with each set of mutually recursive functions in a box.

use cyclens_db::module::calls::CallGraph;
use cyclens_db::{Defined, DefinitionId, Module};
use cyclens_graph::Components;
use cyclens_ir::flow::sorted;
use cyclens_ir::wording;
use cyclens_syntax::SymbolKind;
use foldhash::HashMap;

use super::model::{Cycle, Edge, EdgeKind, Node, NodeKind, Picture};

/// Leaves out intrinsics, and declarations that nothing calls.
pub fn calls(module: Module) -> Picture {
    let graph = module.query(CallGraph);
    let components = Components::new(&graph);
    let is_shown = |function: &Defined| {
        let is_called = || !graph.predecessors(function.id).is_empty() && !function.bare_name().starts_with("llvm.");
        // A machine function is the function of the IR beside it, which has the calls.
        let is_repeat = function.item.language.is_machine_level() && module.canonical(function.id) != function.id;
        function.definition.symbol_kind == SymbolKind::Function
            && !is_repeat
            && (function.definition.is_defined || is_called())
    };
    let functions: Vec<Defined> = module.definitions().filter(is_shown).collect();
    let node_of = |id: DefinitionId| functions.binary_search_by_key(&id, |function| function.id).ok();

    let mut picture = Picture {
        name: "calls".into(),
        label: "calls".into(),
        range: module.range(),
        is_sound: true,
        ..Picture::default()
    };
    let mut cycles: HashMap<u32, usize> = HashMap::default();
    for (from, &function) in functions.iter().enumerate() {
        let component = components.of(function.id);
        let is_inside = |&other: &DefinitionId| components.of(other) == component;
        let cycle = components.is_cyclic(function.id).then(|| {
            *cycles.entry(component).or_insert_with(|| {
                let members = sorted(components.members(component).iter().copied()).into_iter();
                let mut entries: Vec<usize> =
                    members.filter(|&id| !graph.predecessors(id).iter().all(is_inside)).filter_map(node_of).collect();
                if entries.is_empty() {
                    entries.push(from);
                }
                picture.cycles.push(Cycle {
                    ring: None,
                    parent: None,
                    depth: 1,
                    source: None,
                    hints: Vec::new(),
                    kind: None,
                    entry_count: entries.len(),
                    entries,
                    block_count: None,
                    has_divergent_exit: false,
                });
                picture.cycles.len() - 1
            })
        });
        picture.nodes.push(node(module, function, cycle));
        for callee in sorted(graph.successors(function.id).iter().copied()) {
            let kind = if is_inside(&callee) { EdgeKind::Back } else { EdgeKind::Flow };
            picture.edges.extend(node_of(callee).map(|to| Edge { from, to, kind }));
        }
    }
    picture
}

fn node(module: Module, function: Defined, cycle: Option<usize>) -> Node {
    let definition = function.definition;
    let blocks = wording::count(function.counts().blocks as usize, "block");
    let detail = match (definition.is_defined, module.is_kernel(function)) {
        (false, _) => "declared".to_owned(),
        (true, true) => format!("kernel · {blocks}"),
        (true, false) => blocks,
    };
    let range = function.item.range(definition.name);
    Node {
        kind: NodeKind::Function,
        name: function.bare_name(),
        label: function.label(),
        detail,
        range,
        cycle,
        source: None,
        is_reachable: true,
        is_divergent: false,
    }
}
