use cyclens_graph::CycleId;

use crate::code::Code;
use crate::finding::{Finding, Findings};
use crate::flow::Flow;
use crate::{Rule, Severity};

pub static RULE: Rule = Rule {
    code: "irreducible-cycle",
    severity: Severity::Warning,
    is_faded: false,
    summary: "A cycle has several entries.",
    documentation: r#"No block of such a cycle dominates the others, so it is not a natural loop. LLVM's `LoopInfo` does not list it, so no
loop pass optimizes it, and targets with structured control flow (SPIR-V, DXIL, WebAssembly, AMDGPU) must restructure
it first. An edge from an unreachable block makes no entry.

```llvm
define void @alternate(i1 %odd) {
start:
  br i1 %odd, label %ping, label %pong
ping:
  br label %pong
pong:
  br label %ping
}
```

**Fix:** send every entry through one new block that picks where to go. The quick fix does that, and so does
`opt -passes=fix-irreducible`."#,
};

pub(super) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    for cycle in flow.cycles.ids().filter(|&cycle| !flow.cycles.is_reducible(cycle)) {
        let finding = findings.add(&RULE, code.anchor(flow, flow.cycles.header(cycle)), message(code, flow, cycle));
        for entry in flow.cycles.entries(cycle).take(<Finding>::MOST_RELATED / 2) {
            let label = code.label(flow, entry);
            finding.related(code.anchor(flow, entry), format!("entry {label}"));
            let from = flow.outside_predecessors(cycle, entry).next();
            if let Some(edge) = from.and_then(|from| flow.edges_from(from).iter().find(|edge| edge.to == entry)) {
                finding
                    .related(code.tree[edge.name].span, format!("{} enters at {label}", code.label(flow, edge.from)));
            }
        }
    }
}

fn message(code: &Code, flow: &Flow, cycle: CycleId) -> String {
    format!(
        "This cycle has {} entries, {}, so it is irreducible: loop passes do not see it, and structured targets must \
         rewrite it. Route the entries through one block.",
        flow.cycles.entry_count(cycle),
        code.labels(flow, flow.cycles.entries(cycle)),
    )
}
