use cyclens_db::summary::Definition;
use cyclens_db::{Defined, Findings, ItemRef, ItemSpan, Module, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::wording;
use cyclens_syntax::{Clash, NameKind, names};

pub static RULE: Rule = Rule {
    code: "duplicate-name",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "A value, block, global, type, comdat, alias or metadata node has two definitions.",
    documentation: r#"In LLVM IR, values and blocks share one namespace, and a function may not be both declared and defined. In MLIR the
rule compares names within one region, and the functions, globals and modules of one module.

```llvm
define i32 @square(i32 %n) {
  %n = mul i32 2, 2
  ret i32 %n
}
```

**Fix:** rename or delete one of the two. For a numbered value or block, the function can be
renumbered instead."#,
};

const FIRST: &str = "the first definition";

pub(crate) fn check_locals(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    for &Clash { first, second } in tree.clashes.iter().filter(|clash| !tree[tree[clash.second].op].damaged) {
        findings.add(&RULE, tree[second].span, message(tree.spelling(second))).related(tree[first].span, FIRST);
    }
}

pub(crate) fn check_definitions(module: Module, item: ItemRef, findings: &mut Findings<ItemSpan>) {
    // LLVM merges attribute groups and named metadata that are written twice.
    let is_exclusive = |it: &Definition| {
        it.is_top_level && !it.uncertain && !matches!(it.kind, NameKind::AttributeGroup | NameKind::NamedMetadata)
    };
    for second in module.definitions_in(item).filter(|it| module.canonical(it.id) != it.id) {
        let first = module.definition(module.canonical(second.id));
        if is_exclusive(first.definition) && is_exclusive(second.definition) && is_same_name(first, second) {
            findings
                .add(&RULE, module.place_of(second.id), message(&second.label()))
                .related(module.place_of(first.id), FIRST);
        }
    }
    if module.nodes().has_repeats() {
        for node in &item.summary.nodes.defined {
            let Some((first_item, index)) = module.nodes().first_of_repeated(node.number) else { continue };
            let first_item = module.item(first_item);
            let first = module.place(first_item, first_item.summary.nodes.defined[index].span(&first_item.text));
            let second = module.place(item, node.span(&item.text));
            if first != second {
                findings.add(&RULE, second, message(item.text_at(second.span))).related(first, FIRST);
            }
        }
    }
}

/// By their text, since a long name's key is a hash. `@""` is no name.
fn is_same_name(first: Defined, second: Defined) -> bool {
    let (name, number) = (first.bare_name(), names::number(first.spelling()));
    !name.is_empty() && name == second.bare_name() || number.is_some() && number == names::number(second.spelling())
}

fn message(spelling: &str) -> String {
    format!("{} is already defined. Rename or delete one of the two.", wording::shortened(spelling))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, check_codes};

    #[test]
    fn locals_globals_and_nodes_are_defined_once() {
        check(
            &RULE,
            r#"
define void ‹@f›(i1 %c, i32 %n) {
~> the first definition
‹a›:
~> the first definition
  «%a» = add i32 1, 2
~ %a is already defined. Rename or delete one of the two.
  ret void
}
declare void «@"f"»()
~ @"f" is already defined. Rename or delete one of the two.
‹!0› = !{}
~> the first definition
«!0» = !{}
~ !0 is already defined. Rename or delete one of the two.
!n = !{}
!n = !{}"#,
        );
    }

    #[test]
    fn each_region_has_its_own_names() {
        check(
            &RULE,
            "
func.func @f(%c: i1, %n: i32) {
  scf.if %c {
    %a = acme.x
  } else {
    %a = acme.x
  }
  %a = acme.x
  return
}",
        );
    }

    #[test]
    fn each_chunk_and_module_has_its_own_names() {
        check_codes(
            "
#map = affine_map<(i) -> (i)>
func.func private @f()
// -----
#map = affine_map<(i) -> (i)>
func.func private @f()",
        );
        check_codes(
            "
#map = affine_map<(i) -> (i)>
func.func private @f()
«#map» = affine_map<(i) -> (i)>
~ [duplicate-name]
func.func private «@f»()
~ [duplicate-name]",
        );
        check_codes(
            "
module @a {
  func.func private @f()
}
module @b {
  func.func private @f()
}",
        );
    }
}
