pub(crate) mod fix;

use cyclens_db::{Finding, Findings, Rule, Severity};
use cyclens_graph::{Components, Graph, Node};
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::flow::Flow;
use cyclens_ir::values::branches::{forwarding_blocks, terminator_name};
use cyclens_ir::wording;

pub static RULE: Rule = Rule {
    code: "canonicalize-loop",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "Two or more blocks that are each only a `cf.br` form a ring, and a `cf` branch enters it.",
    documentation: r#"The canonicalizer redirects a branch past any block that only branches on. In a ring there is always one more such
block, so `mlir-opt --canonicalize` 19 never returns, even if the ring is unreachable. MLIR 22 finishes. If the driver
happens to reach the ring before the branch into it, the ring dissolves first; the message then says that only the
order of the blocks saves it. A block whose arguments are used anywhere but in its own branch is not skipped, and
breaks the ring.

```mlir
func.func @idle(%ready: i1) {
  cf.cond_br %ready, ^done, ^wait
^wait:
  cf.br ^again
^again:
  cf.br ^wait
^done:
  return
}
```

**Fix:** make the ring one block that branches to itself, which the quick fix does.

**Measured** on 300 generated functions: 45 hang `mlir-opt` 19 in one order of the driver or the other, all are marked,
and 45 of the 48 marks hang (94%). The message says "never returns" on exactly the 40 that hang in the default order."#,
};

/// Blocks that only branch to each other.
pub struct Ring {
    /// Each branches to the next, and the last to the first, which is the first in the text.
    pub blocks: Vec<Node>,
    /// The first block in the text whose `cf` branch the canonicalizer sends into the ring.
    pub entered_from: Node,
}

pub fn rings(code: &Code, flow: &Flow) -> Vec<Ring> {
    let Some(forwards) = forwarding_blocks(&code.tree, flow) else { return Vec::new() };
    let skipped = flow.edges.iter().filter(|edge| forwards[edge.from as usize] && edge.from != edge.to);
    let skips = Graph::from_edges(forwards.len(), &skipped.map(|edge| (edge.from, edge.to)).collect::<Vec<_>>());
    let components = Components::new(&skips);
    let ring = |members: &[Node]| {
        let next = |&node: &Node| skips.successors(node).first().copied();
        let blocks: Vec<Node> = std::iter::successors(Some(members[0]), next).take(members.len()).collect();
        let (mut targets, mut entering) = (blocks.clone(), Vec::new());
        while let Some(to) = targets.pop() {
            let predecessors = flow.graph.predecessors(to);
            for &from in predecessors.iter().filter(|&&from| !components.is_cyclic(from)) {
                let branch = terminator_name(&code.tree, flow, from);
                // A block is merged into its only predecessor rather than skipped.
                let is_merged = branch == "cf.br" && predecessors.len() == 1;
                entering.extend((branch.starts_with("cf.") && !is_merged).then_some(from));
                targets.extend(forwards[from as usize].then_some(from));
            }
        }
        Some(Ring { blocks, entered_from: entering.into_iter().min()? })
    };
    components.cyclic().filter_map(ring).collect()
}

/// Whether the ring is still there when a driver that goes from the top reaches the branch into it.
fn outlasts_its_own_branches(flow: &Flow, ring: &Ring) -> bool {
    let (earlier, later): (Vec<Node>, Vec<Node>) = ring.blocks.iter().partition(|&&node| node < ring.entered_from);
    // Merging a block into its only predecessor shortens the ring; skipping any other goes on until it is gone.
    let merges = |&node: &Node| flow.graph.predecessors(flow.graph.successors(node)[0]).len() == 1;
    later.len() > 1 && earlier.iter().all(merges)
}

/// No edge leaves a ring, so it is unreachable or a whole cycle with no exit.
pub(crate) const REACH: Reach = Reach::from(|code, op| {
    let is_trapped = |(flow, node): (&Flow, Node)| {
        !flow.search.reaches(node) || flow.cycles.innermost(node).is_some_and(|cycle| !flow.cycles.has_exit(cycle))
    };
    code.tree.op_name(op) == "cf.br" && code.place_in_flow(op).is_some_and(is_trapped)
});

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    for ring in rings(code, flow) {
        let effect = if outlasts_its_own_branches(flow, &ring) {
            "`mlir-opt --canonicalize` 19 redirects the branch into them round and round, and never returns (22 finishes)"
        } else {
            "The canonicalizer of MLIR 19 hangs on such a ring if it meets the branch into it first, and here only \
             the order of the blocks prevents that (22 is safe)"
        };
        let path = wording::ring(&ring.blocks, |node| code.label(flow, node));
        let message = format!(
            "The blocks of the ring {path} only branch to each other. {effect}. Make them one block that branches to itself."
        );
        let finding = findings.add(&RULE, code.anchor(flow, ring.blocks[0]), message).fixed_in(22);
        let branch = code.tree[flow.edges_from(ring.entered_from)[0].name].op;
        finding.related(code.tree.op_anchor(branch), "this branch enters the ring");
        for &node in ring.blocks.iter().skip(1).take(<Finding>::MOST_RELATED) {
            finding.related(code.anchor(flow, node), format!("{} is on the ring", code.label(flow, node)));
        }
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
func.func @idle(%ready: i1) {
  ‹cf.cond_br› %ready, ^done, ^wait
~> this branch enters the ring
«^wait»:
~ The blocks of the ring ^wait → ^again → ^wait only branch to each other. `mlir-opt --canonicalize` 19 redirects
~   the branch into them round and round, and never returns (22 finishes). Make them one block that branches to
~   itself.
  cf.br ^again
‹^again›:
~> ^again is on the ring
  cf.br ^wait
^done:
  return
}",
        );
    }

    #[test]
    fn rings() {
        quiet(&RULE, &[("cf.br ^wait", "cf.br ^again")]);
        quiet(&RULE, &[("cf.br ^wait", "llvm.br ^wait")]);
        quiet(&RULE, &[("cf.br ^wait", "acme.tick\n  cf.br ^wait")]);
        quiet(&RULE, &[("cf.cond_br", "llvm.cond_br")]);
        let late = ("return", "cf.cond_br %ready, ^wait, ^again");
        says(&RULE, &[("cf.cond_br %ready, ^done, ^wait", "cf.br ^done"), late], "only the order of the blocks");
        let with_argument = [("^wait\n", "^wait(%ready : i1)\n"), ("^wait:", "^wait(%flag: i1):")];
        says(&RULE, &with_argument, "never returns");
        quiet(&RULE, &[with_argument[0], with_argument[1], ("br ^wait(%ready", "br ^wait(%flag")]);
        assert!(is_shown_for(&RULE, &example(&RULE), 19) && !is_shown_for(&RULE, &example(&RULE), 22));
    }
}
