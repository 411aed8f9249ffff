pub(crate) mod fix;
mod llvm;
mod mlir;
mod orphan;

use cyclens_db::{Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::flow::Flow;
use cyclens_ir::{values, wording};
use cyclens_syntax::Language;
use orphan::{Effect, OrphanedLoop};

pub static RULE: Rule = Rule {
    code: "orphaned-loop",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "Folding a branch on a constant cuts a loop off, and leaves one of its values defined by itself.",
    documentation: r#"**In MLIR,** when the edge that a `cf` branch never takes is a loop's only way in, folding the branch leaves the header with one
predecessor: its latch. If the latch is a separate block that ends in `cf.br`, the canonicalizer merges the two, and
each argument of the header becomes the value that the latch passes for it. `mlir-opt --canonicalize` 19 and 22 then
hang if that value is the argument plus a constant, or any other op that [`self-reference`](#self-reference) lists; and
they crash, in most runs, if it is the argument itself and something else uses it. A cycle of
`llvm.insertvalue` hangs them if an `llvm.extractvalue` reads another field.

Through any other op that has no side effects, in any dialect, the finding is only an info: the value is defined by
itself all the same, and a pattern that follows the op's operands may never stop. An op is taken to have side effects if
it has a region, names a symbol, or is called something like `load`, `call` or `alloc`.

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

**In LLVM IR,** `opt -passes=jump-threading` folds a `br` or a `switch` on a constant and deletes the blocks before the
loop, but not the loop. A phi that is left with one value is replaced by it. 19 and 22 then hang if that makes a cycle of
`insertvalue`, and a branch depends on an `extractvalue` of a field that the cycle never inserts, unless that branch
ends a loop's header or stands above the way in. Arithmetic, `select`,
`freeze`, `getelementptr` and the vector instructions were tried in the same place, hang nothing, and are not marked.

**Fix:** branch straight to the successor that is taken and delete the loop, which the quick fix does.

**Measured** on generated loops:

| Loops | Of which hang or crash the tool | Those with a warning | Other warnings |
|---|---|---|---|
| 300 through `arith`, in `mlir-opt` 19 or 22 | 72 | 72 | 0 |
| 60 through other dialects, in `mlir-opt` 22 | 22 | 22 | 1 |
| 80 in LLVM IR, in `opt` 22 | 11 | 11 | 0 |"#,
};

pub(crate) const REACH: Reach = Reach::from(|code, op| match code.tree.language {
    Language::Llvm => llvm::carries_aggregate(code, op),
    Language::Mlir => mlir::chooses_to_enter_loop(code, op),
    Language::Mir => false,
});

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    let tree = &code.tree;
    let orphans = match tree.language {
        Language::Llvm => llvm::orphaned_loops(code, flow),
        Language::Mlir => mlir::orphaned_loops(code, flow),
        Language::Mir => Vec::new(),
    };
    for orphan in orphans {
        let (head, latch) = (code.label(flow, flow.cycles.header(orphan.cycle)), code.label(flow, orphan.latch));
        let carried = values::label(tree, orphan.carried);
        let taken = wording::shortened(tree.spelling(orphan.taken));
        let message =
            format!("{} Branch straight to {taken} and delete the loop.", effect(code, &orphan, &head, &latch));
        let finding = findings.add(&RULE, tree.op_anchor(tree[orphan.taken].op), message);
        finding.related(values::anchor(tree, orphan.carried), format!("{carried} goes round the loop at {head}"));
        let back_edge = tree[flow.edges_from(orphan.latch)[0].name].op;
        finding.related(tree.op_anchor(back_edge), format!("{latch} passes it back"));
        match orphan.effect {
            Effect::Unseen(_) => finding.severity = Severity::Info,
            Effect::EndlessSearch(op) => _ = finding.related(tree.op_anchor(op), "the loop never inserts this field"),
            Effect::Hang { .. } | Effect::Crash => {}
        }
    }
}

fn effect(code: &Code, orphan: &OrphanedLoop, head: &str, latch: &str) -> String {
    let carried = values::label(&code.tree, orphan.carried);
    let start = format!("This branch is on a constant and never goes to {head}, which has no other way in.");
    let merge = format!("{head} into {latch} so that");
    match orphan.effect {
        Effect::Hang { in_19: true } => format!(
            "{start} `mlir-opt --canonicalize` 19 and 22 fold it, merge {merge} the next {carried} is computed from \
             itself, and hang folding it."
        ),
        Effect::Hang { in_19: false } => format!(
            "{start} `mlir-opt --canonicalize` 22 folds it, merges {merge} the next {carried} is computed from itself, \
             and hangs folding it."
        ),
        Effect::Crash => format!(
            "{start} `mlir-opt --canonicalize` 19 and 22 fold it, merge {merge} {carried} is replaced by itself, and \
             crash in most runs."
        ),
        Effect::Unseen(op) => format!(
            "{start} `mlir-opt --canonicalize` folds it and merges {merge} the next {carried} is computed from itself, \
             through `{}`. No pass is known to fail on that, but a pattern that follows its operands may never stop.",
            wording::shortened(code.tree.op_name(op))
        ),
        Effect::EndlessSearch(_) => format!(
            "This branch is on a constant and never leads to {head}, which has no other way in. `opt \
             -passes=jump-threading` 19 and 22 fold it so that the next {carried} is an `insertvalue` into itself, and \
             hang looking for a field in it."
        ),
    }
}

#[cfg(test)]
mod tests {
    use cyclens_db::Severity;

    use super::RULE;
    use crate::testing::fixtures::{check, messages, quiet, says, variant};
    use crate::testing::{diagnostics, snapshot};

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
        quiet(&RULE, &[("cf.br ^test", "cf.cond_br %stop, ^done, ^test")]);
        quiet(&RULE, &[("^done, ^test(%start : i32)", "^done, ^before\n^before:\ncf.br ^test(%start : i32)")]);
        let latch = "^step:\n  %next = arith.addi %i, %one : i32\n  cf.br ^test(%next : i32)\n";
        let latch_first = "^step:\ncf.br ^test(%next : i32)\n^test(%i: i32):\n%next = arith.ori %i, %i : i32";
        says(&RULE, &[(latch, ""), ("^test(%i: i32):", latch_first)], "hang");
        let unchanged = ("^test(%next", "^test(%i");
        says(&RULE, &[unchanged, ("%next = arith.addi %i, %one", "acme.print %i")], "crash");
        quiet(&RULE, &[unchanged, ("%next = arith.addi %i, %one", "acme.print %one")]);
    }

    #[test]
    fn any_pure_op_is_an_info_unless_it_was_seen_to_hang() {
        let severity = |op: &str| {
            let found = diagnostics(&snapshot(&variant(&RULE, &[("arith.addi %i, %one : i32", op)])));
            found.iter().find(|it| it.rule == &RULE).map(|it| it.severity)
        };
        for op in ["index.add %i, %one", "index.maxs %one, %i", "spirv.Not %i : i32", "affine.apply #map(%i)"] {
            assert_eq!(severity(op), Some(Severity::Warning), "{op}");
        }
        for op in ["arith.addi %i, %start : i32", "index.sub %i, %one", "acme.rotate %i : i32"] {
            assert_eq!(severity(op), Some(Severity::Info), "{op}");
        }
        for op in ["func.call @count(%i, %stop) : (i32, i1) -> i32", "acme.load %i : i32", "acme.rotate %start : i32"] {
            assert_eq!(severity(op), None, "{op}");
        }
        says(&RULE, &[("arith.addi %i, %one : i32", "index.add %i, %one")], "`mlir-opt --canonicalize` 22 folds it");
        let reading =
            |field| format!("llvm.insertvalue %one, %i[0] : !pair\n%read = llvm.extractvalue %i[{field}] : !pair");
        assert_eq!([severity(&reading(1)), severity(&reading(0))], [Some(Severity::Warning), Some(Severity::Info)]);
    }

    #[test]
    fn jump_threading_orphans_a_chain_of_insertions() {
        let fixture = "
define void @f([2 x i1] %first, i1 %more) {
start:
  «br» i1 true, label %done, label %before
~ This branch is on a constant and never leads to %test, which has no other way in. `opt -passes=jump-threading` 19
~   and 22 fold it so that the next %flags is an `insertvalue` into itself, and hang looking for a field in it. Branch
~   straight to %done and delete the loop.
before:
  br label %test
test:
  ‹%flags› = phi [2 x i1] [ %first, %before ], [ %next, %step ]
~> %flags goes round the loop at %test
  ‹%stop = extractvalue› [2 x i1] %flags, 1
~> the loop never inserts this field
  br i1 %more, label %step, label %done
step:
  %next = insertvalue [2 x i1] %flags, i1 true, 0
  ‹br› i1 %stop, label %done, label %test
~> %step passes it back
done:
  ret void
}";
        check(&RULE, fixture);
        let lines = fixture.lines().filter(|line| !line.starts_with('~')).collect::<Vec<_>>();
        let text = lines.join("\n").replace(['«', '»', '‹', '›'], "");
        for (old, new) in [("br i1 true", "br i1 false"), ("true, 0", "true, 1"), ("br i1 %stop", "br i1 %more")] {
            assert_eq!(messages(&RULE, &text.replace(old, new)), "", "{new}");
        }
    }
}
