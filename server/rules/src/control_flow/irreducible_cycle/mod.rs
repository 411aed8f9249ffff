pub(crate) mod fix;

use cyclens_db::{Finding, Findings, Rule, Severity};
use cyclens_graph::{CycleId, Node};
use cyclens_ir::code::Code;
use cyclens_ir::flow::{Edge, Flow};
use cyclens_syntax::{OpId, Opcode};
use foldhash::HashMap;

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
`opt -passes=fix-irreducible`.

In LLVM 22 that pass can only redirect a `br` or a `callbr`, and takes any other terminator for a `br`. It is likely to
crash, or else to leave the cycle irreducible, if a `switch`, `indirectbr` or `invoke` goes to an entry from outside the
cycle, even from an unreachable block, or to the header from inside; the message then says so.
`-passes=lower-switch,fix-irreducible` avoids the crash on a `switch`.

**Measured** on 300 generated functions: every crash of `fix-irreducible` 22 has the note, and on 90 of the 99 with the
note (91%) the pass crashes or leaves an irreducible cycle. After `lower-switch` it crashes on none of another 300 whose
branches are `br` and `switch`, of which 124 have the note."#,
};

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    let mut awkward_edges = None;
    // Outer cycles come first, and an edge from outside one is from outside those within it too.
    let mut ways_in = HashMap::default();
    for cycle in flow.cycles.ids().filter(|&cycle| !flow.cycles.is_reducible(cycle)) {
        let awkward_edges = awkward_edges.get_or_insert_with(|| AwkwardEdges::new(code, flow));
        let awkward = awkward_edges.worst_into(code, flow, cycle);
        let message = message(code, flow, cycle) + &awkward.map(|it| crash_note(code, flow, it)).unwrap_or_default();
        let finding = findings.add(&RULE, code.anchor(flow, flow.cycles.header(cycle)), message);
        if let Some(edge) = awkward {
            finding.related(code.tree[edge.name].span, "`fix-irreducible` cannot redirect this edge");
        }
        for entry in flow.cycles.entries(cycle).take(<Finding>::MOST_RELATED / 2) {
            let label = code.label(flow, entry);
            finding.related(code.anchor(flow, entry), format!("entry {label}"));
            let enters = |edge: &&Edge| flow.search.reaches(edge.from) && !flow.cycles.contains(cycle, edge.from);
            if let Some(edge) = ways_in.entry(entry).or_insert_with(|| flow.edges_into(entry).iter().find(enters)) {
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

/// The edges that `fix-irreducible` 22 cannot redirect, by their target. A few for each keep a deep nest linear.
struct AwkwardEdges(HashMap<Node, Vec<Edge>>);

fn branch(code: &Code, edge: Edge) -> OpId {
    code.tree[edge.name].op
}

impl AwkwardEdges {
    const MOST: usize = 16;

    fn new(code: &Code, flow: &Flow) -> AwkwardEdges {
        let mut edges: HashMap<Node, Vec<Edge>> = HashMap::default();
        for &edge in &flow.edges {
            if matches!(code.tree[branch(code, edge)].opcode, Opcode::Switch | Opcode::IndirectBr | Opcode::Invoke) {
                let kept = edges.entry(edge.to).or_default();
                if kept.len() < Self::MOST && kept.last().is_none_or(|last| last.from != edge.from) {
                    kept.push(edge);
                }
            }
        }
        AwkwardEdges(edges)
    }

    /// One that the pass would redirect for this cycle; if there is a choice, one that `lower-switch` leaves.
    fn worst_into(&self, code: &Code, flow: &Flow, cycle: CycleId) -> Option<Edge> {
        let entries = flow.cycles.entries(cycle).take(<Finding>::MOST_RELATED);
        let edges = entries.filter_map(|entry| self.0.get(&entry)).flatten().copied();
        edges
            .filter(|edge| edge.to == flow.cycles.header(cycle) || !flow.cycles.contains(cycle, edge.from))
            .min_by_key(|&edge| code.tree[branch(code, edge)].opcode == Opcode::Switch)
    }
}

fn crash_note(code: &Code, flow: &Flow, edge: Edge) -> String {
    let terminator = code.tree.op_name(branch(code, edge));
    format!(
        " `opt -passes=fix-irreducible` 22 is likely to crash, or fail silently, on the `{terminator}` from {} to {}{}.",
        code.label(flow, edge.from),
        code.label(flow, edge.to),
        if terminator == "switch" { ": run `lower-switch` first" } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, messages, says, variant};

    #[test]
    fn each_entry_is_shown_with_an_edge_into_it() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
s:
  br i1 %c, label ‹%a›, label ‹%b›
~> %s enters at %b
~> %s enters at %a
‹a›:
~> entry %a
  br label %b
«b»:
~ This cycle has 2 entries, %b and %a, so it is irreducible: loop passes do not see it, and structured targets must
~   rewrite it. Route the entries through one block.
~> entry %b
  br label %a
}",
        );
    }

    #[test]
    fn an_edge_from_dead_code_makes_no_entry() {
        check(
            &RULE,
            "
func.func @f(%c: i1, %n: i32) {
  cf.br ^h
^h:
  cf.br ^t
^t:
  cf.cond_br %c, ^h, ^o
^x:
  cf.br ^y
^y:
  cf.br ^t
^o:
  return
}",
        );
    }

    #[test]
    fn terminators_that_crash_fix_irreducible() {
        let branch = "br i1 %odd, label %ping, label %pong";
        says(&RULE, &[(branch, "switch i1 %odd, label %ping [ i1 0, label %pong ]")], "run `lower-switch` first");
        says(
            &RULE,
            &[(branch, "indirectbr ptr null, [label %ping, label %pong]")],
            "`indirectbr` from %start to %pong.",
        );
        says(&RULE, &[("br label %pong", "switch i1 %odd, label %pong []")], "`switch` from %ping to %pong");
        let inner = variant(&RULE, &[("br label %ping", "switch i1 %odd, label %ping []")]);
        assert!(messages(&RULE, &inner).contains("irreducible") && !messages(&RULE, &inner).contains("crash"));
    }
}
