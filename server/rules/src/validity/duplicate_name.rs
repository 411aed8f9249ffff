use cyclens_syntax::{Clash, NameKind};

use crate::code::Code;
use crate::finding::{Findings, Place};
use crate::item::ItemRef;
use crate::module::Module;
use crate::summary::Definition;
use crate::{Rule, Severity, wording};

pub static RULE: Rule = Rule {
    code: "duplicate-name",
    severity: Severity::Error,
    is_faded: false,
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

pub(super) fn check_locals(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    for &Clash { first, second } in tree.clashes.iter().filter(|clash| !tree[tree[clash.second].op].damaged) {
        findings.add(&RULE, tree[second].span, message(tree.spelling(second))).related(tree[first].span, FIRST);
    }
}

pub(super) fn check_definitions(module: Module, item: ItemRef, findings: &mut Findings<Place>) {
    // LLVM merges attribute groups and named metadata that are written twice.
    let is_exclusive = |it: &Definition| {
        it.is_top_level && !it.uncertain && !matches!(it.kind, NameKind::AttributeGroup | NameKind::NamedMetadata)
    };
    for second in module.definitions_in(item).filter(|it| module.canonical(it.id) != it.id) {
        let first = module.definition(module.canonical(second.id));
        if is_exclusive(first.definition) && is_exclusive(second.definition) && !second.bare_name().is_empty() {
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

fn message(spelling: &str) -> String {
    format!("{} is already defined. Rename or delete one of the two.", wording::shortened(spelling))
}
