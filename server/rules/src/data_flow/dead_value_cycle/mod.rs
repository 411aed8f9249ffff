pub(crate) mod fix;

use cyclens_db::{Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::values::{self, ValueGraph, branches};
use cyclens_ir::wording;
use cyclens_syntax::{BlockId, Language, OpId, Opcode, Origin, Role, Tree, ValueId};
use foldhash::HashMap;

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

/// The values of an item that nothing with an effect depends on.
pub struct DeadValues(ValueGraph);

/// Results of ops, and arguments of MLIR blocks, each of which feeds all the others.
pub struct DeadCycle {
    /// In the order of the text.
    pub values: Vec<ValueId>,
}

impl DeadValues {
    /// None if no phi or block argument on a cycle of blocks is dead.
    pub fn of(code: &Code) -> Option<DeadValues> {
        let tree = &code.tree;
        let carried = carried_values(code);
        if carried.is_empty() {
            return None;
        }
        let (mut work, inputs) = roots_and_inputs(tree);
        let feeders = |value: ValueId| {
            let operands = values::defining_op(tree, value).into_iter().flat_map(|op| tree.operands(op).flatten());
            let is_argument = matches!(tree[value].origin, Origin::Argument(_));
            operands.chain(is_argument.then(|| inputs.get(&value)).flatten().into_iter().flatten().copied())
        };
        let mut is_live = vec![false; tree.values.len()];
        while let Some(value) = work.pop() {
            if !std::mem::replace(&mut is_live[value.index()], true) && is_removable(tree, value) {
                work.extend(feeders(value).filter(|feeder| !is_live[feeder.index()]));
            }
        }
        let is_dead = |value: &ValueId| !is_live[value.index()] && is_removable(tree, *value);
        carried.iter().any(is_dead).then(|| {
            let dead = tree.value_ids().filter(is_dead);
            let edges = dead.flat_map(|value| feeders(value).filter(is_dead).map(move |feeder| (feeder, value)));
            DeadValues(ValueGraph::new(tree, &edges.collect::<Vec<_>>()))
        })
    }

    pub fn cycles(&self) -> impl Iterator<Item = DeadCycle> {
        let cycles = self.0.components.cyclic();
        cycles.map(|members| DeadCycle { values: members.iter().map(|&node| self.0.value(node)).collect() })
    }

    /// A cycle's values and all that use them, which must be deleted together; in the order of the text.
    pub fn with_users(&self, cycle: &DeadCycle) -> Vec<ValueId> {
        let reached = self.0.dependences(cycle.values.iter().filter_map(|&value| self.0.node(value)));
        self.0.graph.nodes().filter(|&node| reached[node as usize].is_some()).map(|node| self.0.value(node)).collect()
    }
}

/// The phis and arguments of the entries of cycles. Every cycle of values in reachable code has one.
fn carried_values(code: &Code) -> Vec<ValueId> {
    let tree = &code.tree;
    let mut carried = Vec::new();
    for flow in code.flows().filter(|flow| flow.is_sound) {
        let is_entry = |&node: &_| flow.cycles.innermost(node).is_some_and(|cycle| flow.cycles.is_entry(cycle, node));
        for block in flow.graph.nodes().filter(is_entry).map(|node| flow.block(tree, node)) {
            let phis = tree.ops_of(block).take_while(|&op| tree[op].opcode == Opcode::Phi);
            carried.extend(phis.flat_map(|phi| tree.results(phi)).chain(tree.arguments(block)));
        }
    }
    carried
}

/// The values that effects and control flow use, and for each block argument the values passed to it.
fn roots_and_inputs(tree: &Tree) -> (Vec<ValueId>, HashMap<ValueId, Vec<ValueId>>) {
    let (mut roots, mut inputs) = (Vec::new(), HashMap::<_, Vec<_>>::default());
    // A name after an op's region is in no op's head, so this goes by names.
    let uses = tree.names.chunk_by(|a, b| a.op == b.op).filter(|names| !is_pure(tree, names[0].op));
    for names in uses {
        let op = names[0].op;
        let conditions = branches::condition_count(tree, op).filter(|_| !tree[op].damaged);
        let operands = names.iter().filter(|name| matches!(name.role, Role::Use | Role::Callee));
        roots.extend(operands.filter_map(|name| name.value()).take(conditions.unwrap_or(usize::MAX)));
        if conditions.is_some() {
            branches::passed(tree, op).for_each(|it| inputs.entry(it.argument).or_default().push(it.value));
        }
    }
    (roots, inputs)
}

fn is_removable(tree: &Tree, value: ValueId) -> bool {
    match tree[value].origin {
        Origin::Result(op) => is_pure(tree, op),
        Origin::Argument(_) => true,
        Origin::Parameter(_) => false,
    }
}

#[inline]
fn is_pure(tree: &Tree, op: OpId) -> bool {
    use Opcode::*;
    let computes = |opcode: Opcode| {
        opcode.is_binary()
            || opcode.is_cast()
            || matches!(opcode, Phi | Select | Freeze | FNeg | GetElementPtr | ExtractValue | InsertValue)
            || matches!(opcode, ExtractElement | InsertElement | ShuffleVector)
    };
    let is_pure = match tree.language {
        Language::Llvm | Language::Mir => computes(tree[op].opcode),
        Language::Mlir => match tree.op_name(op).strip_prefix("llvm.") {
            Some(name) => Opcode::from_word(name).is_some_and(computes),
            None => ["arith.", "math.", "index.", "complex."].iter().any(|it| tree.op_name(op).starts_with(it)),
        },
    };
    is_pure && !tree[op].damaged && !tree[op].has_regions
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
