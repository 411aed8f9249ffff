pub(crate) mod fix;

use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::{CycleId, Node};
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;
use cyclens_ir::values::folding::{self, Fate};
use cyclens_ir::values::{self, ValueGraph, branches};
use cyclens_syntax::{NameId, OpId, Origin, Role, Tree, ValueId};
use foldhash::{HashMap, HashSet};

pub static RULE: Rule = Rule {
    code: "orphaned-loop",
    severity: Severity::Warning,
    is_faded: false,
    summary: "Folding a branch on a constant cuts a loop off, and leaves one of its values defined by itself.",
    documentation: r#"When the edge that a `cf` branch never takes is a loop's only way in, folding the branch leaves the header with one
predecessor: its latch. If the latch is a separate block that ends in `cf.br`, the canonicalizer merges the two, and
each argument of the header becomes the value that the latch passes for it. `mlir-opt --canonicalize` 19 and 22 then
hang if that value is the argument plus a constant, or any other op that [`self-reference`](#self-reference) lists; and
they crash, in most runs, if it is the argument itself and something else uses it.

The condition may be a constant, or a comparison or a few steps of arithmetic on constants. A loop is safe, and not
marked, if a block stands between the branch and the header, if the latch comes before the branch in the text, or if
the latch is skipped or merged away before its turn. Two related hangs are left out: a branch that is decided only by
an earlier branch on the same condition, and, in 19 alone, such a loop that is unreachable from the start.

```mlir
func.func @count(%start: i32, %stop: i1) {
  %skip = arith.constant true
  %one = arith.constant 1 : i32
  cf.cond_br %skip, ^done, ^test(%start : i32)
^test(%i: i32):
  cf.cond_br %stop, ^done, ^step
^step:
  %next = arith.addi %i, %one : i32
  cf.br ^test(%next : i32)
^done:
  return
}
```

**Fix:** branch straight to the successor that is taken and delete the loop, which the quick fix does.

**Measured** on 300 generated loops: 72 hang or crash `mlir-opt` 19 or 22, all are marked, and no other is."#,
};

pub struct OrphanedLoop {
    /// The branch on a constant.
    pub branch: OpId,
    /// The branch's mention of the successor that it takes.
    pub taken: NameId,
    pub cycle: CycleId,
    pub latch: Node,
    /// The argument of the header that comes to depend on itself.
    pub argument: ValueId,
    fate: Fate,
}

/// The edges that are left once every `cf` branch on a constant is folded.
struct Folded<'a> {
    tree: &'a Tree,
    flow: &'a Flow,
    /// For each block, the place of its successor if it has, or is left with, only one.
    sole_successors: Vec<Option<usize>>,
}

pub fn orphaned_loops(code: &Code, flow: &Flow) -> Vec<OrphanedLoop> {
    let tree = &code.tree;
    let is_entered_by_choice = |cycle| {
        let mut entering = flow.outside_predecessors(cycle, flow.cycles.header(cycle));
        entering.all(|from| matches!(branches::terminator_name(tree, flow, from), "cf.cond_br" | "cf.switch"))
    };
    if !tree.language.has_dialects() || !flow.cycles.ids().any(is_entered_by_choice) {
        return Vec::new();
    }
    let sole_successor = |&block| branches::sole_successor(tree, tree.last_op(block)?);
    let folded =
        Folded { tree, flow, sole_successors: tree.blocks_of(flow.region).iter().map(sole_successor).collect() };
    let mut cut_off: HashMap<Node, (CycleId, Node, Node)> =
        flow.cycles.ids().filter_map(|cycle| Some((flow.cycles.header(cycle), folded.cut_off(cycle)?))).collect();
    if cut_off.is_empty() {
        return Vec::new();
    }
    let forwards = branches::forwarding_blocks(tree, flow).unwrap_or_default();
    cut_off.retain(|_, &mut (cycle, _, latch)| !folded.loses_latch(cycle, latch, &forwards));

    let values = ValueGraph::new(tree, &folded.value_edges());
    let used_elsewhere = folded.used_outside_their_cycles(&values);
    let orphan = |carried: Vec<ValueId>| {
        let (argument, (cycle, guard, latch)) = carried.iter().find_map(|&value| match tree[value].origin {
            Origin::Argument(block) => Some((value, *cut_off.get(&tree[block].index)?)),
            _ => None,
        })?;
        // An op that changes nothing is still there at the merge if it comes after the latch.
        let is_late =
            |&value: &ValueId| values::defining_op(tree, value).is_some_and(|op| tree[tree[op].block].index > latch);
        let fate = match folding::fate(tree, &carried)? {
            Fate::Vanishes if carried.iter().any(is_late) => Fate::Spins,
            Fate::Vanishes if !carried.iter().any(|value| used_elsewhere.contains(value)) => return None,
            fate => fate,
        };
        cut_off.remove(&flow.cycles.header(cycle));
        let taken = flow.edges_from(guard).get(folded.sole_successors[guard as usize]?)?.name;
        Some(OrphanedLoop { branch: tree[taken].op, taken, cycle, latch, argument, fate })
    };
    values.cycles().filter_map(orphan).collect()
}

impl Folded<'_> {
    fn keeps_edge(&self, from: Node, to: Node) -> bool {
        let taken = self.sole_successors[from as usize].and_then(|place| self.flow.graph.successors(from).get(place));
        self.flow.search.reaches(from) && taken.is_none_or(|&taken| taken == to)
    }

    /// The block that a block is merged into: its only predecessor, if it is that one's only successor.
    fn merged_into(&self, node: Node) -> Option<Node> {
        let mut predecessors =
            self.flow.graph.predecessors(node).iter().copied().filter(|&from| self.keeps_edge(from, node));
        let from = predecessors.next()?;
        (from != node && self.sole_successors[from as usize].is_some() && predecessors.all(|other| other == from))
            .then_some(from)
    }

    /// The cycle, the block whose branch cuts it off, and its latch, if the header is then merged into the latch.
    fn cut_off(&self, cycle: CycleId) -> Option<(CycleId, Node, Node)> {
        let header = self.flow.cycles.header(cycle);
        let latch = self.merged_into(header).filter(|&from| self.flow.cycles.contains(cycle, from))?;
        let guard = self.flow.outside_predecessors(cycle, header).max()?;
        // The driver goes from the top, and does not come back to a latch that it has passed.
        (guard < latch).then_some((cycle, guard, latch))
    }

    /// Whether the latch is skipped, or the whole loop has become one block, by the time that the driver reaches it.
    fn loses_latch(&self, cycle: CycleId, latch: Node, forwards: &[bool]) -> bool {
        let is_merged_before = |&node: &Node| node <= latch && self.sole_successors[node as usize].is_some();
        let is_skipped = forwards.get(latch as usize) == Some(&true)
            && self.merged_into(latch).is_none()
            && self.flow.graph.predecessors(latch).iter().any(|&from| from < latch && self.keeps_edge(from, latch));
        is_skipped || self.flow.cycles.blocks(cycle).iter().all(is_merged_before)
    }

    /// The operands along which ops fold, and the values that replace the arguments of merged blocks.
    fn value_edges(&self) -> Vec<(ValueId, ValueId)> {
        let (tree, flow) = (self.tree, self.flow);
        let mut edges = Vec::new();
        for node in flow.graph.nodes().filter(|&node| flow.cycles.innermost(node).is_some()) {
            edges.extend(tree.ops_of(flow.block(tree, node)).flat_map(|op| folding::edges(tree, op)));
            if let Some(from) = self.merged_into(node) {
                let passed = branches::passed(tree, tree[flow.edges_from(from)[0].name].op);
                let taken = passed.filter(|it| Some(it.successor) == self.sole_successors[from as usize]);
                edges.extend(taken.map(|it| (it.value, it.argument)));
            }
        }
        edges
    }

    /// The values on cycles that have a use which neither folds away nor is merged away.
    fn used_outside_their_cycles(&self, values: &ValueGraph) -> HashSet<ValueId> {
        let tree = self.tree;
        let is_cyclic = |value| values.node(value).is_some_and(|node| values.components.is_cyclic(node));
        let stays =
            |op: OpId| branches::condition_count(tree, op).is_none() && !tree.results(op).next().is_some_and(is_cyclic);
        let uses = tree.names[tree[self.flow.region].names.indices()].iter().filter(|name| name.role == Role::Use);
        uses.filter_map(|name| name.value().filter(|&value| is_cyclic(value) && stays(name.op))).collect()
    }
}

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    let tree = &code.tree;
    for orphan in orphaned_loops(code, flow) {
        let header = flow.cycles.header(orphan.cycle);
        let (head, latch) = (code.label(flow, header), code.label(flow, orphan.latch));
        let argument = values::label(tree, orphan.argument);
        let effect = match orphan.fate {
            Fate::Spins => format!("so that the next {argument} is computed from itself, and hang folding it"),
            Fate::Vanishes | Fate::Dangles => {
                format!("so that {argument} is replaced by itself, and crash in most runs")
            }
        };
        let message = format!(
            "This branch is on a constant and never goes to {head}, which has no other way in. `mlir-opt \
             --canonicalize` 19 and 22 fold it, merge {head} into {latch} {effect}. Branch straight to {} and delete \
             the loop.",
            cyclens_ir::wording::shortened(tree.spelling(orphan.taken)),
        );
        let finding = findings.add(&RULE, tree.op_anchor(orphan.branch), message);
        finding.related(values::anchor(tree, orphan.argument), format!("{argument} goes round the loop at {head}"));
        let back_edge = tree[flow.edges_from(orphan.latch)[0].name].op;
        finding.related(tree.op_anchor(back_edge), format!("{latch} passes it back"));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, quiet, says};

    #[test]
    fn what_it_says() {
        check(
            &RULE,
            "
func.func @count(%start: i32, %stop: i1) {
  %skip = arith.constant true
  %one = arith.constant 1 : i32
  «cf.cond_br» %skip, ^done, ^test(%start : i32)
~ This branch is on a constant and never goes to ^test, which has no other way in. `mlir-opt --canonicalize` 19 and 22
~   fold it, merge ^test into ^step so that the next %i is computed from itself, and hang folding it. Branch straight
~   to ^done and delete the loop.
^test(‹%i›: i32):
~> %i goes round the loop at ^test
  cf.cond_br %stop, ^done, ^step
^step:
  %next = arith.addi %i, %one : i32
  ‹cf.br› ^test(%next : i32)
~> ^step passes it back
^done:
  return
}",
        );
    }

    #[test]
    fn orphans_by_any_constant() {
        let comparison = |predicate| {
            format!("%m = arith.constant -1 : i32\n%skip = arith.cmpi {predicate}, %m, %one : i32\ncf.cond")
        };
        let not_constant = ("%skip = arith.constant true", "");
        says(&RULE, &[not_constant, ("cf.cond_br %skip", &(comparison("slt") + "_br %skip"))], "hang");
        quiet(&RULE, &[not_constant, ("cf.cond_br %skip", &(comparison("ult") + "_br %skip"))]);
        quiet(&RULE, &[("true", "false")]);
        let branch = "cf.cond_br %skip, ^done, ^test(%start : i32)";
        says(
            &RULE,
            &[(branch, "cf.switch %one : i32, [default: ^test(%start : i32), -1: ^done, 1: ^done]")],
            "to ^done",
        );
        quiet(&RULE, &[(branch, "cf.switch %one : i32, [default: ^test(%start : i32), -1: ^done]")]);
    }

    #[test]
    fn orphans_by_what_the_latch_passes() {
        quiet(&RULE, &[("addi %i, %one", "addi %i, %start")]);
        quiet(&RULE, &[("cf.br ^test", "cf.cond_br %stop, ^done, ^test")]);
        quiet(&RULE, &[("^done, ^test(%start : i32)", "^done, ^before\n^before:\ncf.br ^test(%start : i32)")]);
        let latch = "^step:\n  %next = arith.addi %i, %one : i32\n  cf.br ^test(%next : i32)\n";
        let latch_first = "^step:\ncf.br ^test(%next : i32)\n^test(%i: i32):\n%next = arith.ori %i, %i : i32";
        says(&RULE, &[(latch, ""), ("^test(%i: i32):", latch_first)], "hang");
        let unchanged = ("^test(%next", "^test(%i");
        says(&RULE, &[unchanged, ("%next = arith.addi %i, %one", "acme.print %i")], "crash");
        quiet(&RULE, &[unchanged, ("%next = arith.addi %i, %one", "acme.print %one")]);
    }
}
