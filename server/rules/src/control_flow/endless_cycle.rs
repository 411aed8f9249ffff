use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::flow::{Flow, sorted};
use cyclens_syntax::{Opcode, mir};

pub static RULE: Rule = Rule {
    code: "endless-cycle",
    severity: Severity::Info,
    is_faded: false,
    predicts_failure: false,
    summary: "No edge leaves a cycle.",
    documentation: r#"Once control is inside, only a call that never returns gets it out. That is right for an event loop, and a slip
anywhere else. If the cycle has no side effect and must make progress, as in C++, LLVM may treat reaching it as
undefined behaviour. In Machine IR, a conditional return counts as a way out.

```llvm
define void @wait() {
start:
  br label %again
again:
  br label %again
}
```

**Fix:** add an exit, or allow the rule here if the cycle is meant to run for ever."#,
};

/// In Machine IR it reads the instructions of the cycle.
pub(crate) const REACH: Reach = Reach::from(|code, op| {
    let is_endless =
        |(flow, node): (&Flow, Node)| flow.cycles.enclosing(node).last().is_some_and(|it| !flow.cycles.has_exit(it));
    code.tree.language.is_machine_level() && code.place_in_flow(op).is_some_and(is_endless)
});

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    let tree = &code.tree;
    let may_return = |&node: &Node| {
        let mut ops = tree[flow.block(tree, node)].ops.iter();
        ops.any(|op| tree[op].opcode == Opcode::Machine && mir::may_return(tree.op_name(op)))
    };
    for cycle in flow.cycles.ids().filter(|&cycle| !flow.cycles.has_exit(cycle)) {
        if tree.language.is_machine_level() && flow.cycles.blocks(cycle).iter().any(may_return) {
            continue;
        }
        let message = format!(
            "No edge leaves the cycle of {}, so control never gets past it. Add an exit, unless it is meant to run for ever.",
            code.labels(flow, sorted(flow.cycles.blocks(cycle).iter().copied()).into_iter())
        );
        let header = flow.cycles.header(cycle);
        let finding = findings.add(&RULE, code.anchor(flow, header), message);
        for latch in flow.latches(cycle).into_iter().take(8) {
            if let Some(edge) = flow.edges_from(latch).iter().find(|edge| edge.to == header) {
                finding.related(code.tree[edge.name].span, format!("{} branches back", code.label(flow, latch)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, messages};

    #[test]
    fn a_conditional_return_leaves_a_machine_cycle() {
        let is_endless = |instruction: &str| {
            let body = format!("bb.0:\n  successors: %bb.1\nbb.1:\n  successors: %bb.1\n  {instruction}\n  B %bb.1\n");
            !messages(&RULE, &format!("# Machine code for function f: NoPHIs\n{body}# End machine code\n")).is_empty()
        };
        let leaving = ["BX_RET 0, killed $cpsr", "BCCLR 76, killed $cr0", "CondReturn 14, 8", "L4_return_t $p0"];
        assert_eq!(leaving.map(is_endless), [false; 4]);
        assert_eq!(["BLR killed $x8", "$r0 = MOVi 1"].map(is_endless), [true; 2]);
    }

    #[test]
    fn a_cycle_with_no_exit_is_marked_at_its_header() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
s:
  br i1 %c, label %a, label %b
a:
  br label ‹%b›
~> %a branches back
«b»:
~ No edge leaves the cycle of %a and %b, so control never gets past it. Add an exit, unless it is meant to run for
~   ever.
  br label %a
}",
        );
    }
}
