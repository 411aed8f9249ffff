use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::values::resources::{Resources, Target};
use cyclens_ir::values::{self, ValueGraph};
use cyclens_syntax::{OpId, Opcode, Role, Tree, ValueId};
use foldhash::{HashMap, HashSet};

use crate::data_flow::related::relate_cycle;

pub static RULE: Rule = Rule {
    code: "resource-index-cycle",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "The search for non-uniform resource indices runs into a cycle of values.",
    documentation: r#"Both HLSL back ends walk the values between a `nonuniformindex` marker and a handle without noting where they have been.

**SPIR-V** walks forwards from each marker through all its users. `llc` 22 hangs if it reaches a cycle, whether or not
a handle is on it: adding what a non-uniform buffer holds to a running total is enough. The back end promotes stack
slots to registers first, even at `-O0`, so the cycle may pass through an `alloca`. Phis that only hand one value round
are removed before the walk, and are not marked.

**DirectX** walks backwards from the index of each handle into a binding of several resources, marker or none, and can
go round a cycle for ever. This is read from the source of `hasNonUniformIndex` and from its fix, llvm-project pull
request 189498, which was made after LLVM 22 branched. It was not run.

```llvm
define void @sum(i32 %lane, i1 %again) {
start:
  %first = call i32 @llvm.spv.resource.nonuniformindex(i32 %lane)
  br label %next
next:
  %slot = phi i32 [ %first, %start ], [ %following, %next ]
  %following = add i32 %slot, 1
  br i1 %again, label %next, label %done
done:
  ret void
}
```

**Fix:** for SPIR-V, keep what comes of a marker out of loop-carried values: mark the index where the handle is made,
not before the loop. For DirectX, unroll the loop or use a compiler that has the fix.

**Measured** on 300 generated SPIR-V shaders: 78 hang `llc` 22, all are marked, and no other is."#,
};

/// How many values of a cycle are pointed at.
const SHOWN_VALUES: usize = 8;

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    if let Some(resources) = Resources::of(&code.tree) {
        check_directx(&code.tree, &resources, findings);
        check_spirv(code, &resources, findings);
    }
}

fn check_directx(tree: &Tree, resources: &Resources, findings: &mut Findings) {
    let values = &resources.values;
    let dependences = values.dependences(values.components.cyclic().map(|members| members[0]));
    let cycles: HashMap<_, _> = values.cycles().map(|cycle| (cycle[0], (values::ring(tree, &cycle), cycle))).collect();
    for handle in resources.handles.iter().filter(|handle| handle.target == Target::DirectX && !handle.has_own_flag) {
        let Some(dependence) = values.node(handle.index).and_then(|index| dependences[index as usize]) else {
            continue;
        };
        let (ring, cycle) = &cycles[&values.value(dependence.source)];
        let message = format!(
            "This handle's index depends on the cycle {ring}. DXIL lowering before llvm-project pull request 189498 \
             searches an index for a non-uniform marker, and can go round a cycle for ever. Unroll the loop, or use \
             a compiler with that fix."
        );
        let finding = findings.add(&RULE, handle.index_span, message).fixed_in(23);
        relate_cycle(tree, finding, &cycle[..cycle.len().min(SHOWN_VALUES)]);
    }
}

fn check_spirv(code: &Code, resources: &Resources, findings: &mut Findings) {
    let tree = &code.tree;
    let mut markers = resources.markers.iter().filter(|(_, target)| *target == Target::SpirV).peekable();
    if markers.peek().is_none() {
        return;
    }
    let slots = promoted_slots(tree);
    let values = ValueGraph::new(tree, &promoted_edges(code, &slots));
    let dependences = values.dependences(markers.filter_map(|&(marker, _)| values.node(marker)));
    for members in values.components.cyclic() {
        let Some(dependence) = dependences[members[0] as usize] else { continue };
        if !outlives_simplification(code, &values, &slots, members) {
            continue;
        }
        let (marker, cycle) = (values.value(dependence.source), values.cycle_through(members[0]));
        let message = format!(
            "The non-uniform marker {} flows into the cycle {}. The SPIR-V back end of `llc` 22 follows a marker's \
             users round it for ever. Keep what comes of the marker out of values that the loop carries.",
            values::label(tree, marker),
            values::ring(tree, &cycle)
        );
        let finding = findings.add(&RULE, values::anchor(tree, cycle[0]), message);
        finding.related(values::anchor(tree, marker), "marked non-uniform here");
        relate_cycle(tree, finding, &cycle[1..]);
    }
}

/// The pointer that a `load` or `store` goes through, if it is a local value.
fn accessed(tree: &Tree, op: OpId) -> Option<ValueId> {
    let accesses = matches!(tree[op].opcode, Opcode::Load | Opcode::Store);
    tree.instruction(op).filter(|_| accesses)?.operands.last()?.value(tree)
}

/// The allocas that are only loaded from and stored to.
fn promoted_slots(tree: &Tree) -> HashSet<ValueId> {
    let allocas = tree.op_ids().filter(|&op| tree[op].opcode == Opcode::Alloca);
    let mut slots: HashSet<ValueId> = allocas.flat_map(|op| tree.results(op)).collect();
    for op in
        tree.op_ids().filter(|&op| !tree.callee(op).is_some_and(|it| tree[it.span].starts_with("@llvm.lifetime.")))
    {
        let pointer = accessed(tree, op);
        for operand in tree.operands(op).flatten().filter(|&operand| Some(operand) != pointer) {
            slots.remove(&operand);
        }
    }
    slots
}

/// The edges between values once slots are promoted. A slot stands for the phis that it turns into.
fn promoted_edges(code: &Code, slots: &HashSet<ValueId>) -> Vec<(ValueId, ValueId)> {
    let tree = &code.tree;
    let mut edges = Vec::new();
    for block in tree.block_ids().filter(|&block| code.is_reachable(block)) {
        // What each slot holds since the last store in this block; None for a constant.
        let mut stored: HashMap<ValueId, Option<ValueId>> = HashMap::default();
        for op in tree.ops_of(block).filter(|&op| !tree[op].damaged) {
            match (accessed(tree, op).filter(|slot| slots.contains(slot)), tree[op].opcode) {
                (Some(slot), Opcode::Store) => {
                    stored.insert(slot, tree.operands(op).flatten().find(|&operand| operand != slot));
                }
                (Some(slot), _) => {
                    edges.extend(stored.get(&slot).copied().unwrap_or(Some(slot)).zip(tree.results(op).next()))
                }
                (None, _) => edges.extend(values::edges_of(tree, op)),
            }
        }
        edges.extend(stored.into_iter().filter_map(|(slot, value)| Some((value?, slot))));
    }
    // The order of a hash map must not show in the paths.
    edges.sort_unstable();
    edges
}

/// Whether a cycle is in a loop, and holds an op that computes or several phis that merge different values.
fn outlives_simplification(code: &Code, values: &ValueGraph, slots: &HashSet<ValueId>, members: &[Node]) -> bool {
    let tree = &code.tree;
    let ops = members.iter().filter_map(|&node| values::defining_op(tree, values.value(node)));
    let is_in_loop = |&op: &OpId| {
        let block = &tree[tree[op].block];
        code.flow(block.region).is_some_and(|flow| flow.cycles.innermost(block.index).is_some())
    };
    let is_copy =
        |&op: &OpId| tree[op].opcode == Opcode::Alloca || accessed(tree, op).is_some_and(|it| slots.contains(&it));
    let (phis, computing): (Vec<OpId>, Vec<OpId>) =
        ops.filter(is_in_loop).filter(|op| !is_copy(op)).partition(|&op| tree[op].opcode == Opcode::Phi);
    let inputs = members.iter().flat_map(|&node| values.graph.predecessors(node));
    let inputs: HashSet<&Node> = inputs.filter(|input| members.binary_search(input).is_err()).collect();
    let takes_constant = |&phi: &OpId| {
        tree.operands(phi).count() < tree.names_of(phi).iter().filter(|it| it.role == Role::Incoming).count()
    };
    !computing.is_empty() || phis.len() > 1 && (inputs.len() > 1 || phis.iter().any(takes_constant))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, is_shown_for, quiet, says, variant};

    #[test]
    fn what_it_says() {
        check(
            &RULE,
            "
define void @sum(i32 %lane, i1 %again) {
start:
  ‹%first› = call i32 @llvm.spv.resource.nonuniformindex(i32 %lane)
~> marked non-uniform here
  br label %next
next:
  «%slot» = phi i32 [ %first, %start ], [ %following, %next ]
~ The non-uniform marker %first flows into the cycle %slot → %following → %slot. The SPIR-V back end of `llc` 22
~   follows a marker's users round it for ever. Keep what comes of the marker out of values that the loop carries.
  ‹%following› = add i32 %slot, 1
~> %following is on the cycle
  br i1 %again, label %next, label %done
done:
  ret void
}",
        );
    }

    #[test]
    fn cycles_after_a_spirv_marker() {
        quiet(&RULE, &[("[ %first,", "[ %lane,")]);
        quiet(&RULE, &[("[ %following,", "[ %slot,")]);
        let in_memory = [
            ("br label %next", "%cell = alloca i32\n  store i32 %first, ptr %cell\n  br label %next"),
            ("phi i32 [ %first, %start ], [ %following, %next ]", "load i32, ptr %cell"),
            ("br i1", "store i32 %following, ptr %cell\n  br i1"),
        ];
        says(&RULE, &in_memory, "%cell → %slot → %following → %cell");
        quiet(&RULE, &[in_memory[0], in_memory[1], in_memory[2], ("label %next, label", "label %done, label")]);
    }

    #[test]
    fn cycles_before_a_directx_handle() {
        let handle =
            |arguments| format!("call ptr @llvm.dx.resource.handlefrombinding(i32 0, i32 0, {arguments})\n  ret void");
        let (no_marker, several) = (("[ %first,", "[ %lane,"), handle("i32 4, i32 %following, ptr null"));
        says(&RULE, &[no_marker, ("ret void", &several)], "%slot → %following → %slot");
        quiet(&RULE, &[no_marker, ("ret void", &handle("i32 1, i32 %following, ptr null"))]);
        quiet(&RULE, &[no_marker, ("ret void", &handle("i32 4, i32 %lane, ptr null"))]);
        quiet(&RULE, &[no_marker, ("ret void", &handle("i32 4, i32 %following, i1 false"))]);
        assert!(!is_shown_for(&RULE, &variant(&RULE, &[no_marker, ("ret void", &several)]), 23));
    }
}
