use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::CycleId;
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;

pub static RULE: Rule = Rule {
    code: "dead-edge-into-cycle",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "An unreachable block branches into the middle of a cycle.",
    documentation: r#"The edge can never be taken, so the cycle keeps its entries and stays reducible. But a pass that walks the
predecessors of a loop's blocks expects to stay inside the loop, and finds a block that is in no loop and that nothing
dominates.

```llvm
define void @count(i1 %again) {
start:
  br label %test
test:
  br label %step
step:
  br i1 %again, label %test, label %done
stale:
  br label %step
done:
  ret void
}
```

**Fix:** delete the unreachable block, which the quick fix does."#,
};

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    if flow.cycles.is_empty() || flow.search.preorder().len() == flow.graph.node_count() {
        return;
    }
    // An entry of an outermost cycle is an entry of every cycle that holds it, so only those need a look.
    let outermost: Vec<CycleId> = flow.cycles.ids().filter(|&cycle| flow.cycles.parent(cycle).is_none()).collect();
    for edge in flow.edges.iter().filter(|edge| !flow.search.reaches(edge.from)) {
        let Some(innermost) = flow.cycles.innermost(edge.to) else { continue };
        let cycle = outermost[outermost.partition_point(|&cycle| cycle <= innermost) - 1];
        if !flow.cycles.is_entry(cycle, edge.to) {
            let header = flow.cycles.header(cycle);
            let (from, to) = (code.label(flow, edge.from), code.label(flow, edge.to));
            let message = format!(
                "{from} is unreachable, yet branches to {to} in the middle of the cycle at {}. A pass that walks the \
                 loop's predecessors leaves the loop here. Delete {from}.",
                code.label(flow, header)
            );
            let finding = findings.add(&RULE, code.tree[edge.name].span, message);
            finding.related(code.anchor(flow, header), "the cycle's header");
            finding.related(code.anchor(flow, edge.from), "the unreachable block");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{DEAD_EDGE, check};

    #[test]
    fn a_dead_edge_into_the_middle_is_marked() {
        check(
            &RULE,
            "
func.func @f(%c: i1, %n: i32) {
  cf.br ^h
‹^h›:
~> the cycle's header
  cf.br ^t
^t:
  cf.cond_br %c, ^h, ^o
^x:
  cf.br ^y
‹^y›:
~> the unreachable block
  cf.br «^t»
~ ^y is unreachable, yet branches to ^t in the middle of the cycle at ^h. A pass that walks the loop's predecessors
~   leaves the loop here. Delete ^y.
^o:
  return
}",
        );
    }

    #[test]
    fn a_dead_edge_to_the_header_is_harmless() {
        check(&RULE, &DEAD_EDGE.replace("^t\n^o", "^h\n^o"));
    }
}
