use cyclens_db::{Findings, Rule, Severity};
use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;
use cyclens_ir::wording;
use cyclens_syntax::{BlockId, Name, OpId, Opcode, Origin, Role, Tree};

pub static RULE: Rule = Rule {
    code: "use-not-dominated",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "A path from the entry reaches a use of a value without passing its definition.",
    documentation: r#"A phi uses each value at the end of the block that it comes from, and the result of an `invoke` exists only on its
normal edge. Unreachable code is exempt. An MLIR region of one block may be a graph region, which has no order, so it
is checked only where the region and both ops are of upstream dialects such as `func`, `arith`, `scf` and `llvm`.

```llvm
define i32 @maybe(i1 %which, i32 %n) {
start:
  br i1 %which, label %double, label %join
double:
  %twice = add i32 %n, %n
  br label %join
join:
  ret i32 %twice
}
```

**Fix:** move the definition up, or merge the paths with a phi or a block argument."#,
};

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    for (id, name, value) in tree.uses() {
        let value = &tree[value];
        let (block, definer) = match value.origin {
            Origin::Result(op) => (tree[op].block, Some(op)),
            Origin::Argument(block) => (block, None),
            Origin::Parameter(_) => continue,
        };
        let user = &tree[name.op];
        let is_plainly_after = user.block == block && definer.is_none_or(|op| tree[op].end <= name.op);
        if is_plainly_after && user.opcode != Opcode::Phi || user.damaged || name.uncertain || value.ambiguous {
            continue;
        }
        let incoming =
            tree.names.get(id.index() + 1).filter(|next| next.role == Role::Incoming && user.opcode == Opcode::Phi);
        if let Some(fault) = fault(code, name, incoming, block, definer) {
            let name_text = wording::shortened(&tree[name.span]);
            let definition = value.name.map(|name| tree[name].span).or(definer.map(|op| tree.op_anchor(op)));
            let finding = findings.add(&RULE, name.span, format!("{name_text} {fault}"));
            definition.map(|span| finding.related(span, "the definition"));
        }
    }
}

/// `block` and `definer` are those of the definition.
#[inline]
fn fault(
    code: &Code,
    name: &Name,
    incoming: Option<&Name>,
    block: BlockId,
    definer: Option<OpId>,
) -> Option<&'static str> {
    const NOT_ON_EVERY_PATH: &str = "is not defined on every path that reaches this use. Move its definition up, or merge \
                                     the paths with a phi or a block argument.";
    let tree = &code.tree;
    let region = tree[block].region;
    let user = tree.ancestors(name.op).find(|&op| tree.region_of(op) == region)?;
    let at = match incoming {
        Some(from) => from.block().filter(|_| !from.uncertain)?,
        None => tree[user].block,
    };
    let flow = code.flow(region);
    if flow.is_some_and(|flow| !flow.is_sound) || tree[user].opcode == Opcode::Phi && incoming.is_none() {
        return None;
    }
    let invoke = definer.filter(|&op| tree[op].opcode == Opcode::Invoke);
    let fault = match (flow, invoke) {
        (Some(flow), Some(_)) => {
            let edge = incoming.map(|_| tree[tree[user].block].index);
            (!follows_normal_edge(flow, tree[block].index, tree[at].index, edge))
                .then_some("is the result of an invoke, and exists only after its normal edge. Use it there.")
        }
        _ if at == block && incoming.is_none() => order_fault(tree, name, user, definer?),
        (Some(flow), None) if tree[block].index != 0 => {
            (!flow.dominators().dominates(tree[block].index, tree[at].index)).then_some(NOT_ON_EVERY_PATH)
        }
        _ => None,
    };
    let runs = |block: BlockId| code.flow(tree[block].region).is_none_or(|it| it.is_sound && code.is_reachable(block));
    fault.filter(|_| runs(at) && tree.ancestors(name.op).all(|op| runs(tree[op].block)))
}

fn order_fault(tree: &Tree, name: &Name, user: OpId, definer: OpId) -> Option<&'static str> {
    if definer < user || !is_ordered(tree, user, definer) {
        return None;
    }
    if definer > user {
        return Some("is used before its definition. Move the definition up.");
    }
    // Past its first line, what looks like more of an MLIR op may be the next one.
    let before = &tree.text[tree[definer].span.start as usize..name.span.start as usize];
    let is_sure = !tree.language.has_dialects()
        || name.op != user
        || !before.bytes().rev().take(400).any(|byte| matches!(byte, b'\n' | b'\r'));
    is_sure.then_some("is used by its own definition. Only a phi or a block argument can carry a value round a cycle.")
}

/// Whether the order of two ops in a block surely matters. Some tools put graphs of their own ops into `func.func`.
pub(crate) fn is_ordered(tree: &Tree, user: OpId, definer: OpId) -> bool {
    const ORDERED_DIALECTS: [&str; 12] =
        ["affine", "arith", "cf", "func", "gpu", "index", "llvm", "math", "memref", "scf", "tensor", "vector"];
    let is_known = |op| tree.op_name(op).split_once('.').is_none_or(|(dialect, _)| ORDERED_DIALECTS.contains(&dialect));
    let region = tree.region_of(user);
    tree[region].parent.is_some_and(|parent| {
        !tree.language.has_dialects()
            || tree.blocks_of(region).len() > 1
            || tree.op_name(parent).contains('.')
                && !tree.op_name(parent).ends_with("module")
                && [parent, user, definer].into_iter().all(is_known)
    })
}

/// Whether every path to the block `at` takes the first edge out of `invoke`. For a phi, `edge_to` is its own block.
fn follows_normal_edge(flow: &Flow, invoke: Node, at: Node, edge_to: Option<Node>) -> bool {
    let Some(&normal) = flow.graph.successors(invoke).first() else { return true };
    let dominators = flow.dominators();
    let is_only_way_in = || {
        let others =
            flow.graph.predecessors(normal).iter().filter(|&&from| from != invoke && flow.search.reaches(from));
        others.into_iter().all(|&from| dominators.dominates(normal, from))
    };
    at == invoke && edge_to == Some(normal) || dominators.dominates(normal, at) && is_only_way_in()
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, check_codes};

    #[test]
    fn a_definition_dominates_its_uses() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
a:
  ‹%early› = add i32 «%late», «%early»
~ %late is used before its definition. Move the definition up.
~ %early is used by its own definition. Only a phi or a block argument can carry a value round a cycle.
~> the definition
  ‹%late› = add i32 1, 2
~> the definition
  ‹%r› = invoke i32 @llvm.x() to label %b unwind label %j
~> the definition
b:
  ‹%in› = add i32 %r, 1
~> the definition
  br label %j
j:
  %p = phi i32 [ %in, %b ], [ «%r», %a ]
~ %r is the result of an invoke, and exists only after its normal edge. Use it there.
  %q = add i32 «%in», 1
~ %in is not defined on every path that reaches this use. Move its definition up, or merge the paths with a phi or a
~   block argument.
  ret void
}",
        );
    }

    #[test]
    fn debug_records_and_unreachable_code_need_no_dominance() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
  #dbg_value(i32 %x, !{}, !{}, !{})
  %x = add i32 1, 2
  ret void
z:
  %y = add i32 %y, 1
  ret void
}",
        );
    }

    #[test]
    fn a_region_that_may_be_a_graph_has_no_order() {
        check_codes(
            "
func.func @f(%c: i1, %n: i32) {
  %a = arith.addi «%b», «%b» : i32
~ [use-not-dominated]
~ [use-not-dominated]
  %b = arith.addi %n, %n : i32
}",
        );
        check_codes(
            "
hw.module @m(in %n: i32) {
  %a = arith.addi %b, %b : i32
  %b = arith.addi %n, %n : i32
}",
        );
    }
}
