mod demands;
pub(crate) mod fix;
mod liveness;

use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::{Reach, Support};
use cyclens_ir::flow::Flow;
use cyclens_ir::values::{self, ValueGraph};
use cyclens_ir::wording;
use cyclens_syntax::{BlockId, OpId, Opcode, Role, ValueId};
use foldhash::HashSet;

use self::demands::Demands;
use self::liveness::Liveness;
use crate::data_flow::related::relate_cycle;

pub static RULE: Rule = Rule {
    code: "dead-value-cycle",
    severity: Severity::Hint,
    is_faded: true,
    predicts_failure: false,
    summary: "Values without side effects feed only each other.",
    documentation: r#"Each of them has a use, so a pass that deletes unused values keeps them all: `opt -passes=dce` 22 leaves the example as
it is, and `adce` removes the cycle. It is often a counter that a transformation has replaced, or a result that was
meant to be used after the loop. A use by debug information does not count. In MLIR only the ops of `arith`, `math`,
`index` and `complex`, and the arithmetic of `llvm`, are taken to have no effects.

```llvm
define void @poll(i1 %busy) {
start:
  br label %wait
wait:
  %tries = phi i32 [ 0, %start ], [ %more, %wait ]
  %more = add i32 %tries, 1
  br i1 %busy, label %wait, label %done
done:
  ret void
}
```

**Fix:** use one of the values, or delete them all, which the quick fix does."#,
};

pub(crate) const REACH: Reach = Reach { starts_at: |code, op| carried_by(code, op).next().is_some(), support };

/// The values of an item that nothing with an effect depends on.
pub struct DeadValues {
    graph: ValueGraph,
    /// The dead ones among the phis and arguments of the entries of cycles. Ascending.
    carried: Vec<ValueId>,
}

/// Results of ops, and arguments of MLIR blocks, each of which feeds all the others.
pub struct DeadCycle {
    /// In the order of the text.
    pub values: Vec<ValueId>,
}

impl DeadValues {
    /// None if no phi or block argument on a cycle of blocks is dead.
    pub fn of(code: &Code) -> Option<DeadValues> {
        let carried = Some(carried_values(code)).filter(|carried| !carried.is_empty())?;
        let demands = Some(Demands::new(&code.tree)).filter(|demands| !demands.soon_reach(&carried))?;
        DeadValues::among(&Liveness::new(demands), carried)
    }

    fn among(liveness: &Liveness, mut carried: Vec<ValueId>) -> Option<DeadValues> {
        carried.retain(|&value| liveness.is_dead(value));
        carried.sort_unstable();
        (!carried.is_empty()).then(|| {
            let edges = liveness.tree.value_ids().filter(|&value| liveness.is_dead(value)).flat_map(|value| {
                let feeders = liveness.feeders(value).filter(|&(feeder, _)| liveness.is_dead(feeder));
                feeders.map(move |(feeder, _)| (feeder, value))
            });
            DeadValues { graph: ValueGraph::new(liveness.tree, &edges.collect::<Vec<_>>()), carried }
        })
    }

    pub fn cycles(&self) -> impl Iterator<Item = DeadCycle> {
        let cycles = self.graph.components.cyclic();
        let cycles =
            cycles.map(|members| DeadCycle { values: members.iter().map(|&it| self.graph.value(it)).collect() });
        cycles.filter(|cycle| cycle.values.iter().any(|value| self.carried.binary_search(value).is_ok()))
    }

    /// A cycle's values and all that use them, which must be deleted together; in the order of the text.
    pub fn with_users(&self, cycle: &DeadCycle) -> Vec<ValueId> {
        self.fed_by(&cycle.values).collect()
    }

    fn fed_by(&self, values: &[ValueId]) -> impl Iterator<Item = ValueId> {
        let graph = &self.graph;
        let reached = graph.dependences(values.iter().filter_map(|&value| graph.node(value)));
        graph.graph.nodes().filter(move |&node| reached[node as usize].is_some()).map(|node| graph.value(node))
    }
}

fn is_entry(flow: &Flow, node: Node) -> bool {
    flow.cycles.innermost(node).is_some_and(|cycle| flow.cycles.is_entry(cycle, node))
}

/// The phis and arguments of the entries of cycles. Every cycle of values in reachable code has one.
fn carried_values(code: &Code) -> Vec<ValueId> {
    let tree = &code.tree;
    let mut carried = Vec::new();
    for flow in code.flows().filter(|flow| flow.is_sound && !flow.cycles.is_empty()) {
        for block in flow.graph.nodes().filter(|&node| is_entry(flow, node)).map(|node| flow.block(tree, node)) {
            let phis = tree.ops_of(block).filter(|&op| tree[op].opcode == Opcode::Phi);
            carried.extend(phis.flat_map(|phi| tree.results(phi)).chain(tree.arguments(block)));
        }
    }
    carried
}

/// The result of such a phi, or what all the successors take of a branch to such an entry.
fn carried_by(code: &Code, op: OpId) -> impl Iterator<Item = ValueId> {
    let tree = &code.tree;
    let is_phi = tree[op].opcode == Opcode::Phi && code.place_in_flow(op).is_some_and(|(flow, at)| is_entry(flow, at));
    let names = if tree.language.has_dialects() { tree.names_of(op) } else { &[] };
    let successors = names.iter().filter(|name| name.role == Role::Successor).filter_map(|name| name.block());
    let enters = |to: BlockId| code.place_in_flow(op).is_some_and(|(flow, _)| is_entry(flow, tree[to].index));
    let successors = successors.clone().any(enters).then_some(successors).into_iter().flatten();
    is_phi.then(|| tree.results(op)).into_iter().flatten().chain(successors.flat_map(|to| tree.arguments(to)))
}

/// One way to an effect for each carried value that is live, and all that the others feed.
fn support(code: &Code, starts: &[OpId]) -> Option<Support> {
    let (tree, liveness) = (&code.tree, Liveness::new(Demands::new(&code.tree)));
    let carried: Vec<ValueId> = starts.iter().flat_map(|&op| carried_by(code, op)).collect();
    let (mut ops, mut seen) = (Vec::new(), HashSet::default());
    for &value in &carried {
        let way = std::iter::successors(Some(value), |&value| liveness.reason(value)?.feeds);
        ops.extend(way.take_while(|&value| seen.insert(value)).filter_map(|value| Some(liveness.reason(value)?.op)));
    }
    let dead = DeadValues::among(&liveness, carried);
    let values: HashSet<ValueId> =
        dead.iter().flat_map(|dead| dead.fed_by(&dead.carried).chain(dead.carried.iter().copied())).collect();
    let named = tree.names.iter().filter(|name| name.value().is_some_and(|value| values.contains(&value)));
    ops.extend(named.map(|name| name.op));
    Some(Support { ops, values: values.into_iter().collect() })
}

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    let Some(dead) = DeadValues::of(code) else { return };
    for DeadCycle { values } in dead.cycles() {
        let is_sound = |block: BlockId| code.flow(tree[block].region).is_some_and(|flow| flow.is_sound);
        if !values::defining_block(tree, values[0]).is_some_and(|block| code.is_reachable(block) && is_sound(block)) {
            continue;
        }
        let names = wording::list(values.iter(), |&value| values::label(tree, value));
        let message = match values.len() {
            1 => format!("{names} goes round the loop, and nothing with an effect depends on it. Use it or delete it."),
            _ => {
                format!("{names} feed each other, and nothing with an effect depends on them. Use one or delete them.")
            }
        };
        relate_cycle(tree, findings.add(&RULE, values::anchor(tree, values[0]), message), &values[1..]);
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
            "
define void @poll(i1 %busy) {
start:
  br label %wait
wait:
  «%tries» = phi i32 [ 0, %start ], [ %more, %wait ]
~ %tries and %more feed each other, and nothing with an effect depends on them. Use one or delete them.
  ‹%more› = add i32 %tries, 1
~> %more is on the cycle
  br i1 %busy, label %wait, label %done
done:
  ret void
}",
        );
    }

    #[test]
    fn dead_values() {
        quiet(&RULE, &[("ret void", "store i32 %more, ptr null\n  ret void")]);
        quiet(&RULE, &[("br i1 %busy", "%go = icmp ult i32 %more, 9\n  br i1 %go")]);
        quiet(&RULE, &[("add i32 %tries, 1", "call i32 @llvm.acme(i32 %tries)")]);
        says(
            &RULE,
            &[("ret void", "#dbg_value(i32 %more, !{}, !{}, !{})\n  %twice = shl i32 %more, 1\n  ret void")],
            "%tries and %more",
        );
        let mlir = |exit: &str| {
            let text = format!(
                "func.func @f(%c: i1, %n: i32) {{\ncf.br ^loop(%n : i32)\n^loop(%i: i32):\n%j = arith.addi %i, %n : i32\n\
             cf.cond_br %c, ^loop(%j : i32), ^exit(%i : i32)\n^exit(%last: i32):\n{exit}\nreturn\n}}"
            );
            messages(&RULE, &text)
        };
        assert!(mlir("").contains("%i and %j feed each other"));
        assert_eq!(mlir("acme.print %last"), "");
        assert_eq!(mlir("acme.run {\nacme.yield\n} with %last"), "");
    }
}
