use cyclens_db::{Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::values::folding::{self, Fate};
use cyclens_ir::values::{self, ValueGraph};
use cyclens_syntax::{BlockId, Language, OpId, Opcode, RegionId, Tree, ValueId};

use crate::data_flow::related::relate_cycle;
use crate::validity::use_not_dominated::is_ordered;

pub static RULE: Rule = Rule {
    code: "self-reference",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "A value depends on itself through no phi or block argument.",
    documentation: r#"The verifiers allow this in two places, and code that follows operands to their source does not expect it in either.

**In unreachable code** every such cycle is marked, since any pass may be the one that trips.
`opt -passes=correlated-propagation` 19 and 22 hang on a cycle of `insertvalue`. `mlir-opt --canonicalize` 19 hangs on
the ops below; 22 deletes unreachable blocks first.

**In a graph region**, such as the body of a `module`, feedback is normal: hardware dialects are built on it. Only a
cycle that the canonicalizer reduces to one op, or to none, is marked. `mlir-opt --canonicalize` 19 and 22 hang on:

- `arith.addi`, `subi`, `xori` or `andi` with a constant, and `muli` with an odd one;
- `xori` or `andi` with any other value, and `select`, unless a constant condition picks the other operand;
- an op that returns its operand: `ori` of a value with itself, a shift by 0, a division by 1;
- `arith.negf`, `affine.apply`, `vector.transpose`, `memref.subview` and `reinterpret_cast`, `complex.neg` and `conj`,
  `tosa.abs`, and `spirv.Not`, `SNegate`, `LogicalNot` and `UMod` by a constant;
- in 22 alone, `vector.insert`, `tosa.transpose`, and with a constant the `index` ops `add`, `mul` (if odd), `and`, `or`,
  `xor`, and the minima and maxima.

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

pub(crate) const REACH: Reach = Reach::from(|code, op| {
    let tree = &code.tree;
    let is_unreachable = || code.place_in_flow(op).is_some_and(|(flow, node)| !flow.search.reaches(node));
    let is_in_graph = || tree.language.has_dialects() && folding::may_fold(tree, op) && !is_ordered(tree, op, op);
    tree[op].opcode != Opcode::Phi && looks_ahead(tree, op) && (is_unreachable() || is_in_graph())
});

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    check_unreachable_code(code, findings);
    if code.tree.language.has_dialects() {
        check_graph_regions(&code.tree, findings);
    }
}

/// Every cycle has an op that uses a result which is not defined before it, and nearly no other code has.
#[inline]
fn looks_ahead(tree: &Tree, op: OpId) -> bool {
    tree.operands(op).flatten().any(|value| values::defining_op(tree, value) >= Some(op))
}

fn cycles<Edges: Iterator<Item = (ValueId, ValueId)>>(
    tree: &Tree,
    ops: impl Iterator<Item = OpId> + Clone,
    edges: impl Fn(OpId) -> Edges,
) -> Vec<Vec<ValueId>> {
    if !ops.clone().any(|op| looks_ahead(tree, op)) {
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
        let effect = match (tree.language, folding::fate(tree, &cycle).filter(|_| folding::folds_in_19(tree, &cycle))) {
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
        relate_cycle(tree, finding, &cycle[1..]);
        if tree.language.has_dialects() {
            finding.fixed_in(22);
        }
    }
}

fn check_graph_regions(tree: &Tree, findings: &mut Findings) {
    let may_be_graph = |&region: &RegionId| tree[region].parent.is_none() || tree.blocks_of(region).len() == 1;
    let blocks = tree.region_ids().filter(may_be_graph).flat_map(|region| tree.blocks_of(region));
    let ops =
        blocks.flat_map(|&block| tree.ops_of(block)).filter(|&op| folding::may_fold(tree, op) && !tree[op].damaged);
    for cycle in cycles(tree, ops, |op| folding::edges(tree, op).filter(move |_| !is_ordered(tree, op, op))) {
        let effect = match folding::fate(tree, &cycle) {
            Some(Fate::Spins | Fate::Vanishes) if !folding::folds_in_19(tree, &cycle) => {
                "`mlir-opt --canonicalize` 22 folds it for ever"
            }
            Some(Fate::Spins | Fate::Vanishes) => "`mlir-opt --canonicalize` 19 and 22 fold it for ever",
            Some(Fate::Dangles) => "`mlir-opt --canonicalize` 19 and 22 erase the cast while it is in use, and fail",
            None => continue,
        };
        let message = format!("{}. {effect}. Carry the value through an op that holds state.", depends(tree, &cycle));
        relate_cycle(tree, findings.add(&RULE, values::anchor(tree, cycle[0]), message), &cycle[1..]);
    }
}

fn depends(tree: &Tree, cycle: &[ValueId]) -> String {
    match cycle {
        &[value] => format!("{} is computed from itself", values::label(tree, value)),
        _ => format!("{} are computed from each other", values::ring(tree, cycle)),
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, messages, quiet, says};

    #[test]
    fn what_it_says() {
        check(
            &RULE,
            r#"
//
module {
  %step = arith.constant 4 : i32
  «%offset» = arith.addi %offset, %step : i32
~ %offset is computed from itself. `mlir-opt --canonicalize` 19 and 22 fold it for ever. Carry the value through an op
~   that holds state.
  "bus.drive"(%offset) : (i32) -> ()
}"#,
        );
    }

    #[test]
    fn feedback_in_a_graph_region() {
        let add = "arith.addi %offset, %step : i32";
        quiet(&RULE, &[("arith.addi", "comb.add")]);
        quiet(&RULE, &[("arith.addi", "arith.muli")]);
        quiet(&RULE, &[(add, "arith.addi %held, %step : i32\n%held = seq.reg %offset : i32")]);
        quiet(&RULE, &[(add, "arith.addi %other, %step : i32\n%other = arith.xori %offset, %step : i32")]);
        says(&RULE, &[(add, "arith.addi %other, %step : i32\n%other = arith.subi %offset, %step : i32")], "each other");
        says(&RULE, &[(add, "builtin.unrealized_conversion_cast %offset : i32 to i32")], "erase the cast");
        let negated = "arith.addi %other, %step : i32\n%other = arith.muli %offset, %step : i32";
        says(&RULE, &[(add, negated), ("constant 4", "constant -1")], "for ever");
        says(&RULE, &[("4 : i32", "dense<4> : vector<2xi32>")], "for ever");
    }

    #[test]
    fn any_cycle_in_unreachable_code_unless_through_a_phi() {
        let dead = |ops| format!("define void @f() {{\n  ret void\ndead:\n{ops}\n  br label %dead\n}}");
        assert!(messages(&RULE, &dead("%a = add i32 %b, 1\n%b = call i32 @llvm.x(i32 %a)")).contains("%a → %b → %a"));
        assert_eq!(messages(&RULE, &dead("%a = phi i32 [ %b, %dead ]\n%b = add i32 %a, 1")), "");
    }
}
