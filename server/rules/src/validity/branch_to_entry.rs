use cyclens_db::{Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;

pub static RULE: Rule = Rule {
    code: "branch-to-entry",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "A branch targets the entry block.",
    documentation: r#"The entry block of a function or region may have no predecessor.

```llvm
define void @spin() {
start:
  br label %start
}
```

**Fix:** put a new entry block before it, which only branches to it."#,
};

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    if flow.graph.predecessors(0).is_empty() {
        return;
    }
    for edge in flow.edges.iter().filter(|edge| edge.to == 0) {
        let message = format!(
            "{} is the entry block, which may have no predecessor. Put a new entry block before it.",
            code.label(flow, 0)
        );
        findings.add(&RULE, code.tree[edge.name].span, message).related(code.anchor(flow, 0), "the entry block");
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::check;

    #[test]
    fn the_entry_may_not_branch_to_itself() {
        check(
            &RULE,
            "
func.func @f(%c: i1, %n: i32) {
‹^top›:
~> the entry block
  cf.br «^top»
~ ^top is the entry block, which may have no predecessor. Put a new entry block before it.
}",
        );
    }
}
