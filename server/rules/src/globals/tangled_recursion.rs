use cyclens_db::summary::Reference;
use cyclens_db::{Findings, ItemSpan, Module, Rule, Severity};
use cyclens_graph::{Components, Graph, Node, shortest_path};
use cyclens_ir::wording;
use cyclens_syntax::Role;
use foldhash::HashSet;

pub static RULE: Rule = Rule {
    code: "tangled-recursion",
    severity: Severity::Info,
    is_faded: false,
    predicts_failure: true,
    summary: "Two cycles of `func.call` share a function.",
    documentation: r#"MLIR's inliner stops at a call that it has already expanded on the way there, which is enough for one cycle. Where two
cycles meet, the ways through them multiply, and `mlir-opt --inline` 19 keeps growing the functions. MLIR 22 does not
inline between two functions that call each other, which saves some tangles and not others. Neither version inlines a
function that calls itself, so cycles through one do not count. A repeated call also makes a second cycle, but grows
more slowly: it is marked when the ways round the ring, multiplied again for each caller in the longest chain above it,
come to 16.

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

**Fix:** merge the functions of one cycle, so that the shared function calls itself, or leave `--inline` out.

**Measured** on 300 generated call graphs: 120 hang `mlir-opt` 19, all are marked, and 120 of the 129 marks hang (93%)."#,
};

/// How many calls of each cycle are pointed at.
const SHOWN_CALLS: usize = 8;

pub(crate) fn check(module: Module, findings: &mut Findings<ItemSpan>) {
    let Some(calls) = Calls::of(module) else { return };
    let label = |id| module.definition(id).label();
    for members in calls.components.cyclic() {
        let Some(Tangle { shared, cycles }) = calls.tangle(members) else { continue };
        let what = match &cycles[..] {
            [first, second] => format!(
                "Two cycles of calls share {}: {} and {}",
                label(shared),
                wording::path(first, label),
                wording::path(second, label)
            ),
            _ => format!("Repeated calls make several cycles of {}", wording::path(&cycles[0], label)),
        };
        let is_safe_in_22 = calls.is_left_alone_by_22(members);
        let message = format!(
            "{what}. `mlir-opt --inline` 19 keeps expanding such a tangle, {}. Merge the functions of one cycle, or do not inline.",
            if is_safe_in_22 { "though 22 leaves this one alone" } else { "and 22 often does" }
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

/// The calls that the inliner may expand.
struct Calls {
    /// An edge for each call, in the order of the callees.
    graph: Graph,
    components: Components,
    /// For each component, the length of the longest chain of callers above it.
    depths: Vec<u32>,
}

struct Tangle {
    shared: Node,
    /// Two from the shared function back to it, or one if only repeated calls tell them apart.
    cycles: Vec<Vec<Node>>,
}

impl Calls {
    fn of(module: Module) -> Option<Calls> {
        let mut calls = Vec::new();
        for item in module.items().take_while(|_| module.snapshot.language.has_dialects()) {
            let is_call =
                |it: &Reference| it.role == Role::Callee && matches!(item.text_at(it.op_name), "func.call" | "call");
            calls.extend(module.links_in(item, is_call).map(|link| (link.from, link.to)));
        }
        let calls_itself: HashSet<Node> = calls.iter().filter(|(from, to)| from == to).map(|&(from, _)| from).collect();
        calls.retain(|(_, to)| !calls_itself.contains(to));
        calls.sort_unstable();
        calls.first()?;
        let graph = Graph::from_edges(module.definition_count(), &calls);
        let components = Components::new(&graph);
        let mut depths = vec![0; components.count()];
        for component in (0..components.count() as u32).rev() {
            let callers = components.members(component).iter().flat_map(|&function| graph.predecessors(function));
            let above = callers.map(|&caller| components.of(caller)).filter(|&other| other != component);
            depths[component as usize] = above.map(|other| depths[other as usize] + 1).max().unwrap_or(0);
        }
        Some(Calls { graph, components, depths })
    }

    fn depth(&self, function: Node) -> u32 {
        self.depths[self.components.of(function) as usize]
    }

    /// For each call that leads back to a function, its callee.
    fn onward(&self, function: Node) -> impl Iterator<Item = Node> {
        let callees = self.graph.successors(function).iter().copied();
        callees.filter(move |&callee| self.components.of(callee) == self.components.of(function))
    }

    fn tangle(&self, members: &[Node]) -> Option<Tangle> {
        // The ways round one ring multiply with each caller above it. Below this many, the inliner still finishes.
        const MOST_WAYS: u32 = 16;
        let through = |shared, callees: &[Node]| Tangle {
            shared,
            cycles: callees.iter().map(|&callee| self.cycle(shared, callee)).collect(),
        };
        let fork = members.iter().find_map(|&function| {
            let (first, last) = (self.onward(function).next()?, self.onward(function).last()?);
            (first != last).then(|| through(function, &[first, last]))
        });
        let ways = members.iter().map(|&function| self.onward(function).count() as u32).fold(1, u32::saturating_mul);
        fork.or_else(|| {
            let repeating = *members.iter().find(|&&function| self.onward(function).count() > 1)?;
            let callee = self.onward(repeating).next()?;
            (ways.saturating_pow(self.depth(repeating) + 1) >= MOST_WAYS).then(|| through(repeating, &[callee]))
        })
    }

    /// From a function through one of its callees and back.
    fn cycle(&self, function: Node, callee: Node) -> Vec<Node> {
        let is_near = |node| self.components.of(node) == self.components.of(function);
        let back = shortest_path(&self.graph, callee, function, is_near);
        std::iter::once(function).chain(back.into_iter().flatten()).collect()
    }

    /// Whether every call is returned by its callee, and none comes from outside.
    fn is_left_alone_by_22(&self, members: &[Node]) -> bool {
        let is_returned = |caller, callee| self.graph.successors(callee).binary_search(&caller).is_ok();
        self.depth(members[0]) == 0
            && members.iter().all(|&caller| self.onward(caller).all(|callee| is_returned(caller, callee)))
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::example;
    use crate::testing::fixtures::{check, is_shown_for, quiet, says};

    #[test]
    fn what_it_says() {
        check(
            &RULE,
            "
func.func «@value»() {
~ Two cycles of calls share @value: @value → @list → @value and @value → @table → @value. `mlir-opt --inline`
~   19 keeps expanding such a tangle, though 22 leaves this one alone. Merge the functions of one cycle, or do not
~   inline.
  call ‹@list›() : () -> ()
~> @value calls @list
  call ‹@table›() : () -> ()
~> @value calls @table
  return
}
func.func @list() {
  call ‹@value›() : () -> ()
~> @list calls @value
  return
}
func.func @table() {
  call ‹@value›() : () -> ()
~> @table calls @value
  return
}",
        );
    }

    #[test]
    fn tangles() {
        quiet(&RULE, &[("call @table() : () -> ()", "")]);
        quiet(&RULE, &[("call @table()", "call @value()")]);
        quiet(&RULE, &[("call @", "llvm.call @")]);
        let twice = ("call @table()", "call @list()");
        quiet(&RULE, &[twice]);
        let twice_back = ("@list() {", "@list() {\n  call @value() : () -> ()");
        says(&RULE, &[twice, twice_back], "Repeated calls make several cycles of @value → @list → @value");
        assert!(is_shown_for(&RULE, &example(&RULE), 19) && !is_shown_for(&RULE, &example(&RULE), 22));
    }
}
