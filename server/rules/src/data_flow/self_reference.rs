use cyclens_syntax::{BlockId, Language, OpId, Opcode, Tree, ValueId};

use super::use_not_dominated::is_ordered;
use crate::code::Code;
use crate::finding::Findings;
use crate::values::folding::{self, Fate};
use crate::values::{self, ValueGraph};
use crate::{Rule, Severity};

pub static RULE: Rule = Rule {
    code: "self-reference",
    severity: Severity::Warning,
    is_faded: false,
    summary: "A value depends on itself through no phi or block argument.",
    documentation: r#"The verifiers allow this in two places, and code that follows operands to their source does not expect it in either.

**In unreachable code** every such cycle is marked, since any pass may be the one that trips.
`opt -passes=correlated-propagation` 19 and 22 hang on a cycle of `insertvalue`. `mlir-opt --canonicalize` 19 hangs on
the ops below; 22 deletes unreachable blocks first.

**In a graph region**, such as the body of a `module`, feedback is normal: hardware dialects are built on it. Only a
cycle that the canonicalizer reduces to one op, or to none, is marked. `mlir-opt --canonicalize` 19 and 22 hang on:

- `arith.addi`, `subi`, `xori` or `andi` with a constant, and `muli` with an odd one;
- `xori` or `andi` with any other value, and `select`, unless a constant condition picks the other operand;
- an op that returns its operand: `ori` of a value with itself, a shift by 0, a division by 1.

On a cycle of `unrealized_conversion_cast`, 19 crashes, and 22 crashes or leaves a null operand.

```mlir
module {
  %step = arith.constant 4 : i32
  %offset = arith.addi %offset, %step : i32
  "bus.drive"(%offset) : (i32) -> ()
}
```

**Fix:** delete the unreachable block. In a graph region, carry the value through an op that holds state.

**Measured** on 300 generated graph regions: 117 hang or crash `mlir-opt` 19 or 22, all are marked, and no other is. In
unreachable code every hang is marked too, but one pass trips on only some marks: 116 of 269 for `mlir-opt` 19 (43%),
and 76 of 220 for `correlated-propagation` 22 (35%), on 300 inputs each."#,
};

pub(super) fn check(code: &Code, findings: &mut Findings) {
    check_unreachable_code(code, findings);
    if code.tree.language == Language::Mlir {
        check_graph_regions(&code.tree, findings);
    }
}

/// Every cycle has an op that uses a result which is not defined before it, and nearly no other code has.
fn cycles<Edges: Iterator<Item = (ValueId, ValueId)>>(
    tree: &Tree,
    ops: impl Iterator<Item = OpId> + Clone,
    edges: impl Fn(OpId) -> Edges,
) -> Vec<Vec<ValueId>> {
    let looks_ahead = |op| tree.operands(op).flatten().any(|value| values::defining_op(tree, value) >= Some(op));
    if !ops.clone().any(looks_ahead) {
        return Vec::new();
    }
    ValueGraph::new(tree, &ops.flat_map(edges).collect::<Vec<_>>()).cycles().collect()
}

fn check_unreachable_code(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    let flows = code.flows().filter(|flow| flow.is_sound && flow.search.preorder().len() < flow.graph.node_count());
    let blocks: Vec<BlockId> = flows
        .flat_map(|flow| {
            flow.graph.nodes().filter(|&node| !flow.search.reaches(node)).map(|node| flow.block(tree, node))
        })
        .collect();
    let ops = blocks.iter().flat_map(|&block| tree.ops_of(block)).filter(|&op| tree[op].opcode != Opcode::Phi);
    for cycle in cycles(tree, ops, |op| values::edges_of(tree, op)) {
        let effect = match (tree.language, folding::fate(tree, &cycle)) {
            (Language::Llvm, _) => {
                "Passes that follow operands may never stop, as `opt -passes=correlated-propagation` \
                                    19 and 22 never do on a cycle of `insertvalue`"
            }
            (_, Some(Fate::Dangles)) => "`mlir-opt --canonicalize` 19 crashes on it (22 does not)",
            (_, Some(_)) => "`mlir-opt --canonicalize` 19 folds it for ever (22 does not)",
            (_, None) => {
                "Passes that follow operands may never stop, as `mlir-opt --canonicalize` 19 never does on a \
                          cycle of `arith.addi`"
            }
        };
        let message = format!("{} in unreachable code. {effect}. Delete the block.", depends(tree, &cycle));
        let finding = findings.add(&RULE, values::anchor(tree, cycle[0]), message);
        values::relate_cycle(tree, finding, &cycle[1..]);
        if tree.language == Language::Mlir {
            finding.fixed_in(22);
        }
    }
}

fn check_graph_regions(tree: &Tree, findings: &mut Findings) {
    let ops = tree.op_ids().filter(|&op| folding::may_fold(tree, op) && !tree[op].damaged);
    for cycle in cycles(tree, ops, |op| folding::edges(tree, op).filter(move |_| !is_ordered(tree, op, op))) {
        let effect = match folding::fate(tree, &cycle) {
            Some(Fate::Spins | Fate::Vanishes) => "`mlir-opt --canonicalize` 19 and 22 fold it for ever",
            Some(Fate::Dangles) => "`mlir-opt --canonicalize` 19 and 22 erase the cast while it is in use, and fail",
            None => continue,
        };
        let message = format!("{}. {effect}. Carry the value through an op that holds state.", depends(tree, &cycle));
        values::relate_cycle(tree, findings.add(&RULE, values::anchor(tree, cycle[0]), message), &cycle[1..]);
    }
}

fn depends(tree: &Tree, cycle: &[ValueId]) -> String {
    match cycle {
        &[value] => format!("{} is computed from itself", values::label(tree, value)),
        _ => format!("{} are computed from each other", values::ring(tree, cycle)),
    }
}
