pub(crate) mod fix;

use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;

pub static RULE: Rule = Rule {
    code: "unreachable-block",
    severity: Severity::Hint,
    is_faded: true,
    predicts_failure: false,
    summary: "No path from the entry reaches a block.",
    documentation: r#"Such a block never runs. The verifier does not check dominance in it, so it may hold values that use themselves, on
which passes can hang. Neighbouring blocks make one finding. A `blockaddress` is no edge.

```llvm
define void @early() {
start:
  ret void
forgotten:
  ret void
}
```

**Fix:** delete it, which the quick fix does along with its entries in phis, or branch to it."#,
};

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    let dead: Vec<Node> = flow.graph.nodes().filter(|&node| !flow.search.reaches(node)).collect();
    for run in dead.chunk_by(|a, b| a + 1 == *b) {
        let span_of = |node| code.tree[flow.block(&code.tree, node)].span;
        let (runs, them) = if run.len() == 1 { ("it never runs", "it") } else { ("they never run", "them") };
        let message = format!(
            "No path from the entry reaches {}, so {runs}. Delete {them}, or branch to {them}.",
            code.labels(flow, run.iter().copied())
        );
        findings.add(&RULE, span_of(run[0]).to(span_of(run[run.len() - 1])), message);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{DEAD_EDGE, check};

    #[test]
    fn neighbours_are_one_finding() {
        let message = "~ No path from the entry reaches ^x and ^y, so they never run. Delete them, or branch to them.";
        check(&RULE, &DEAD_EDGE.replace("^x:", &format!("«^x:\n{message}")).replace("^t\n^o", "^t»\n^o"));
    }
}
