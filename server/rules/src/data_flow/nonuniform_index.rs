use cyclens_db::{Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::values;
use cyclens_ir::values::resources::{self, Resources};

pub static RULE: Rule = Rule {
    code: "nonuniform-index",
    severity: Severity::Hint,
    is_faded: false,
    predicts_failure: false,
    summary: "A `NonUniformResourceIndex` marker reaches the index of a resource handle.",
    documentation: r#"A handle is lowered as non-uniform if the result of `llvm.dx.resource.nonuniformindex` or
`llvm.spv.resource.nonuniformindex` reaches its index through operands. One input of a phi is enough. The marker does
not pass from a store to a load, so unless a pass promotes that memory first, a handle without this hint is accessed as
if all lanes agreed on it. A binding of one resource is never non-uniform. The related locations, and the hover on the
handle, show the path.

```llvm
define void @shade(i32 %lane, i1 %own) {
start:
  %mine = call i32 @llvm.dx.resource.nonuniformindex(i32 %lane)
  br i1 %own, label %bind, label %share
share:
  br label %bind
bind:
  %slot = phi i32 [ %mine, %start ], [ 0, %share ]
  %texture = call target("dx.TypedBuffer", float, 0, 0, 0)
      @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 16, i32 %slot, ptr null)
  ret void
}
```

**Fix:** none is needed. If the index is the same in all lanes, drop the marker, since non-uniform access can be slower."#,
};

pub(crate) const REACH: Reach = Reach::from(|code, op| resources::intrinsic(&code.tree, op).is_some());

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    let Some(resources) = Resources::of(tree) else { return };
    for (handle, path) in resources.handles.iter().filter_map(|handle| Some((handle, resources.path_to(handle)?))) {
        let how = match path.steps[..] {
            [marker] => format!("{} is marked as such", values::label(tree, marker)),
            _ => format!("the marker reaches it by {}", path.describe(|value| values::label(tree, value))),
        };
        let message = format!("This handle's index is non-uniform: {how}. Lanes may use different resources here.");
        let finding = findings.add(&RULE, handle.index_span, message);
        finding.related(values::anchor(tree, path.steps[0]), "marked non-uniform here");
        for &step in &path.steps[1..] {
            let op = values::defining_op(tree, step).map_or("", |op| tree.op_name(op));
            finding.related(values::anchor(tree, step), format!("through the `{op}` {}", values::label(tree, step)));
        }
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
            r#"
define void @shade(i32 %lane, i1 %own) {
start:
  ‹%mine› = call i32 @llvm.dx.resource.nonuniformindex(i32 %lane)
~> marked non-uniform here
  br i1 %own, label %bind, label %share
share:
  br label %bind
bind:
  ‹%slot› = phi i32 [ %mine, %start ], [ 0, %share ]
~> through the `phi` %slot
  %texture = call target("dx.TypedBuffer", float, 0, 0, 0)
      @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 16, i32 «%slot», ptr null)
~ This handle's index is non-uniform: the marker reaches it by %mine → %slot. Lanes may use different resources
~   here.
  ret void
}"#,
        );
    }

    #[test]
    fn markers() {
        quiet(&RULE, &[("i32 16", "i32 1")]);
        quiet(&RULE, &[("[ %mine,", "[ %lane,")]);
        quiet(&RULE, &[("i32 16, i32 %slot", "i32 16, i32 3")]);
        let through_memory = "store i32 %mine, ptr null\n  %read = load i32, ptr null\n  br i1";
        quiet(&RULE, &[("br i1", through_memory), ("[ %mine,", "[ %read,")]);
        says(&RULE, &[("handlefrombinding", "handlefromimplicitbinding.tdx"), (".dx.", ".spv.")], "%mine → %slot");
        let steps: String = (0..40).map(|n| format!("%s{} = add i32 %s{n}, 1\n", n + 1)).collect();
        let far = [("%mine =", "%s0 ="), ("br i1", &(steps + "br i1")[..]), ("[ %mine", "[ %s40")];
        says(&RULE, &far, "%s0 → … → %s30 →");
    }
}
