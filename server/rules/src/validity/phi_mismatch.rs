use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::wording;
use cyclens_syntax::llvm::{Operand, OperandKind};
use cyclens_syntax::{BlockId, Name, OpId, Opcode, Role, Tree};

pub static RULE: Rule = Rule {
    code: "phi-mismatch",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "A phi's entries are not its block's predecessors, or it is not at the top of its block.",
    documentation: r#"LLVM's verifier wants one entry for each edge into the block, so two if one branch goes there twice, and both with
the same value.

```llvm
define i32 @pick(i1 %which) {
start:
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %picked = phi i32 [ 1, %other ]
  ret i32 %picked
}
```

**Fix:** add or delete the entries that the message names."#,
};

/// Naming the missing edges of many short phis, in a block with many edges, would be quadratic.
const MOST_COMPARED: usize = 64;

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    let mut incoming = Vec::new();
    for op in tree.ops_with(|opcode| opcode == Opcode::Phi).filter(|&op| !tree[op].damaged) {
        let block = tree[op].block;
        let before = tree.ops[tree[block].ops.start.index()..op.index()].last();
        if before.is_some_and(|before| !matches!(before.opcode, Opcode::Phi | Opcode::Unknown | Opcode::DebugRecord)) {
            let message =
                "This phi comes after another instruction, but phis must be first in their block. Move it up.";
            findings.add(&RULE, tree.op_anchor(op), message);
            continue;
        }
        let flow = code.flow(tree[block].region);
        let names = || tree.names_of(op).iter().filter(|name| name.role == Role::Incoming);
        if flow.is_some_and(|flow| !flow.is_sound) || names().any(|name| name.block().is_none() || name.uncertain) {
            continue;
        }
        incoming.clear();
        incoming.extend(names().filter_map(Name::block).map(|from| tree[from].index));
        incoming.sort_unstable();
        // Predecessors are in the order of their blocks, so they are sorted too.
        let predecessors = flow.map_or(&[][..], |flow| flow.graph.predecessors(tree[block].index));
        if predecessors.len() > 4 * incoming.len() + MOST_COMPARED {
            let (entries, edges) = (incoming.len(), predecessors.len());
            let message =
                format!("This phi has entries for only {entries} of the {edges} edges into {}.", label(code, block));
            findings.add(&RULE, tree.op_anchor(op), message + " It needs one for each.");
        } else if incoming != predecessors {
            report_entries(code, op, &incoming, predecessors, findings);
        } else if incoming.windows(2).any(|pair| pair[0] == pair[1]) {
            check_repeated_entries(code, op, findings);
        }
    }
}

fn report_entries(code: &Code, op: OpId, incoming: &[Node], predecessors: &[Node], findings: &mut Findings) {
    let tree = &code.tree;
    let blocks = tree.blocks_of(tree.region_of(op));
    // An excerpt lacks some of the blocks.
    let block = |&node: &Node| blocks[blocks.partition_point(|&block| tree[block].index < node)];
    let list = |nodes: &[Node]| wording::list(nodes.iter(), |node| label(code, block(node)));
    let (missing, extra) = (surplus(predecessors, incoming), surplus(incoming, predecessors));
    let faults = [
        (!missing.is_empty()).then(|| format!("lacks an entry for the edge from {}", list(&missing))),
        (!extra.is_empty()).then(|| format!("has an entry with no edge from {}", list(&extra))),
    ];
    let faults: Vec<String> = faults.into_iter().flatten().collect();
    let message = format!(
        "This phi {}. It needs one entry for each edge into {}.",
        faults.join(", and "),
        label(code, tree[op].block)
    );
    let finding = findings.add(&RULE, tree.op_anchor(op), message);
    for branch in missing.iter().take(8).filter_map(|node| tree.last_op(block(node))) {
        finding.related(tree.op_anchor(branch), "this branch has no entry");
    }
}

/// What the sorted `all` holds more often than the sorted `others` does.
fn surplus(all: &[Node], others: &[Node]) -> Vec<Node> {
    let count = |node| others.partition_point(|&other| other <= node) - others.partition_point(|&other| other < node);
    all.chunk_by(|a, b| a == b).filter(|run| run.len() > count(run[0])).map(|run| run[0]).collect()
}

fn check_repeated_entries(code: &Code, op: OpId, findings: &mut Findings) {
    let tree = &code.tree;
    let Some(phi) = tree.instruction(op) else { return };
    let mut entries: Vec<_> = phi.incoming().filter_map(|pair| Some((pair.block?, pair.value))).collect();
    entries.sort_by_key(|&(block, _)| block);
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0 && differ(tree, pair[0].1, pair[1].1)) {
        let message =
            format!("This phi has different values for the edges from {}. Make them the same.", label(code, pair[0].0));
        findings.add(&RULE, tree.op_anchor(op), message);
    }
}

/// Constants have many spellings, so two of them differ for sure only as integers.
fn differ(tree: &Tree, a: &Operand, b: &Operand) -> bool {
    let bits =
        |it: &Operand| Some(it.integer(&tree.text)? << 128u32.checked_sub(it.ty.id.width()?).filter(|&by| by < 128)?);
    match (a.kind == OperandKind::Local, b.kind == OperandKind::Local) {
        (true, true) => a.value(tree).zip(b.value(tree)).is_some_and(|(a, b)| a != b),
        (false, false) => bits(a).zip(bits(b)).is_some_and(|(a, b)| a != b),
        _ => true,
    }
}

fn label(code: &Code, block: BlockId) -> String {
    wording::shortened(&code.tree.block_reference(block)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, check_codes};

    #[test]
    fn each_edge_has_one_entry() {
        check_codes(
            "
define void @f(i1 %c, i32 %n) {
a:
  br i1 %c, label %b, label %j
b:
  br i1 %c, label %j, label %j
j:
  %p = phi [2 x i32] [ poison, %b ], [ poison, %a ], [ poison, %b ]
  ret void
}",
        );
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
a:
  br i1 %c, label %b, label %j
b:
  ‹br› i1 %c, label %j, label %j
~> this branch has no entry
j:
  «%p = phi» i32 [ 0, %a ], [ 1, %b ], [ 1, %j ]
~ This phi lacks an entry for the edge from %b, and has an entry with no edge from %j. It needs one entry for each
~   edge into %j.
  ret void
}",
        );
    }

    #[test]
    fn edges_from_one_block_carry_one_value() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
a:
  br i1 %c, label %b, label %j
b:
  br i1 %c, label %j, label %j
j:
  «%p = phi» i32 [ 0, %a ], [ %n, %b ], [ 1, %b ]
~ This phi has different values for the edges from %b. Make them the same.
  ret void
}",
        );
    }

    #[test]
    fn integers_are_compared_as_their_type_holds_them() {
        check(
            &RULE,
            "
define void @f(i1 %c) {
a:
  br i1 %c, label %j, label %j
j:
  %same = phi i8 [ -1, %a ], [ 255, %a ]
  «%other = phi» i8 [ 1, %a ], [ 2, %a ]
~ This phi has different values for the edges from %a. Make them the same.
  ret void
}",
        );
    }

    #[test]
    fn phis_come_first() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
a:
  br i1 %c, label %b, label %j
b:
  br i1 %c, label %j, label %j
j:
  fence acquire
  «%p = phi» i32 [ 0, %a ], [ 1, %b ], [ 1, %b ]
~ This phi comes after another instruction, but phis must be first in their block. Move it up.
  ret void
}",
        );
    }

    #[test]
    fn many_missing_entries_are_only_counted() {
        let cases: String = (0..99).map(|case| format!(" i32 {case}, label %j")).collect();
        let fixture = "
define void @f(i1 %c, i32 %n) {
a:
  switch i32 %n, label %j [CASES ]
j:
  «%p = phi» i32 [ 0, %a ]
~ This phi has entries for only 1 of the 100 edges into %j. It needs one for each.
  ret void
}";
        check(&RULE, &fixture.replace("CASES", &cases));
    }
}
