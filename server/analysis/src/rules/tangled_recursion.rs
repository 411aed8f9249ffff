use cyclens_graph::{Components, Graph, Node, shortest_path};
use cyclens_syntax::{Language, Role};
use foldhash::HashSet;

use crate::finding::{Findings, Place};
use crate::module::Module;
use crate::summary::Reference;
use crate::{Rule, Severity, wording};

pub static RULE: Rule = Rule {
    code: "tangled-recursion",
    severity: Severity::Info,
    is_faded: false,
    summary: "Two cycles of `func.call` share a function.",
    documentation: r#"MLIR's inliner stops at a call that it has already expanded on the way there, which is enough for one cycle. Where two
cycles meet, the ways through them multiply, and `mlir-opt --inline` 19 keeps growing the functions. MLIR 22 does not
inline between two functions that call each other, which saves some tangles and not others. Neither version inlines a
function that calls itself, so cycles through one do not count.

```mlir
func.func @value() {
  call @list() : () -> ()
  call @table() : () -> ()
  return
}
func.func @list() {
  call @value() : () -> ()
  return
}
func.func @table() {
  call @value() : () -> ()
  return
}
```

**Fix:** merge the functions of one cycle, so that the shared function calls itself, or leave `--inline` out."#,
};

/// How many calls of each cycle are pointed at.
const SHOWN_CALLS: usize = 8;

pub(super) fn check(module: Module, findings: &mut Findings<Place>) {
    if module.snapshot.language != Language::Mlir {
        return;
    }
    let mut calls = Vec::new();
    for item in module.items() {
        let is_call =
            |it: &Reference| it.role == Role::Callee && matches!(item.text_at(it.op_name), "func.call" | "call");
        calls.extend(module.links_in(item, is_call).map(|link| (link.from, link.to)));
    }
    let calls_itself: HashSet<Node> = calls.iter().filter(|(from, to)| from == to).map(|&(from, _)| from).collect();
    calls.retain(|(_, to)| !calls_itself.contains(to));
    calls.sort_unstable();
    calls.dedup();
    if calls.is_empty() {
        return;
    }
    let all = Calls::new(module, &calls);
    let one_way: Vec<_> =
        calls.iter().copied().filter(|&(from, to)| calls.binary_search(&(to, from)).is_err()).collect();
    let one_way = Calls::new(module, &one_way);
    for members in all.components.cyclic() {
        let Some(shared) = members.iter().copied().find(|&function| all.forks_at(function)) else { continue };
        let cycles: Vec<Vec<Node>> = all.onward(shared).take(2).map(|callee| all.cycle(shared, callee)).collect();
        let is_safe_in_22 = members.iter().all(|&function| !one_way.components.is_cyclic(function));
        let versions = match members.iter().any(|&function| one_way.forks_at(function)) {
            true => "19 and 22 keep",
            false => "19 keeps",
        };
        let label = |id| module.definition(id).label();
        let message = format!(
            "Two cycles of calls share {}: {} and {}. `mlir-opt --inline` {versions} expanding such a tangle. Merge \
             the functions of one cycle, or do not inline.",
            label(shared),
            wording::path(&cycles[0], label),
            wording::path(&cycles[1], label),
        );
        let finding = findings.add(&RULE, module.place_of(shared), message);
        finding.fixed_in = is_safe_in_22.then_some(22);
        for call in cycles.iter().flat_map(|cycle| cycle.windows(2).take(SHOWN_CALLS)) {
            if let Some(place) = module.link_between(call[0], call[1], |reference| reference.role == Role::Callee) {
                finding.related(place, format!("{} calls {}", label(call[0]), label(call[1])));
            }
        }
    }
}

struct Calls {
    graph: Graph,
    components: Components,
}

impl Calls {
    fn new(module: Module, calls: &[(Node, Node)]) -> Calls {
        let graph = Graph::from_edges(module.definition_count(), calls);
        Calls { components: Components::new(&graph), graph }
    }

    /// The callees that lead back to a function.
    fn onward(&self, function: Node) -> impl Iterator<Item = Node> {
        let callees = self.graph.successors(function).iter().copied();
        callees.filter(move |&callee| self.components.of(callee) == self.components.of(function))
    }

    fn forks_at(&self, function: Node) -> bool {
        self.onward(function).nth(1).is_some()
    }

    /// From a function through one of its callees and back.
    fn cycle(&self, function: Node, callee: Node) -> Vec<Node> {
        let is_near = |node| self.components.of(node) == self.components.of(function);
        std::iter::once(function)
            .chain(shortest_path(&self.graph, callee, function, is_near).into_iter().flatten())
            .collect()
    }
}
