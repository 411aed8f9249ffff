use std::sync::Arc;

use cyclens_syntax::{Language, NameKind, Role, Span, names};
use foldhash::HashMap;

use crate::code::Code;
use crate::finding::{Findings, Place};
use crate::item::ItemRef;
use crate::module::Module;
use crate::summary::Reference;
use crate::{Rule, Severity, wording};

pub static RULE: Rule = Rule {
    code: "undefined-name",
    severity: Severity::Error,
    is_faded: false,
    summary: "A value, block, global, type, comdat, alias or metadata node has no definition.",
    documentation: r#"LLVM's and MLIR's parsers stop at the first such name; this rule reports them all.

Intrinsics need no declaration, and LLVM accepts an undefined attribute group. An MLIR `@symbol` is not checked,
since its op decides where it is looked up; nor is a value in the header of an unknown op with a region, which may be
a definition.

```llvm
define void @spin() {
start:
  br label %lopo
loop:
  br label %loop
}
```

**Fix:** correct the spelling, which a quick fix offers, or add the definition."#,
};

/// The names that must be defined in their own function.
pub(super) fn check_locals(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    let is_unresolved = |name: &&cyclens_syntax::Name| match name.kind {
        NameKind::Block => name.block().is_none() && name.role != Role::Address,
        NameKind::Value => name.value().is_none() && tree.language == Language::Llvm,
        _ => false,
    };
    for name in tree.names.iter().filter(is_unresolved) {
        if !name.uncertain && !name.is_definition() && !tree[name.op].damaged {
            findings.add(&RULE, name.span, message(name.kind, &tree[name.span], tree.language));
        }
    }
}

pub(super) fn check_references(module: Module, item: ItemRef, findings: &mut Findings<Place>) {
    let language = module.snapshot.language;
    // A lost definition can have a million uses, which then share their message.
    let mut messages: HashMap<&str, Arc<str>> = HashMap::default();
    let mut report = |kind, span: Span| {
        let spelling = item.text_at(span);
        let message = messages.entry(spelling).or_insert_with(|| message(kind, spelling, language).into());
        findings.add(&RULE, module.place(item, span), message.clone());
    };
    for (index, reference) in item.summary.references.iter().enumerate() {
        if needs_definition(reference, language) && module.resolve(item, index).is_none() {
            let is_intrinsic = reference.kind == NameKind::Global
                && names::bare(item.text_at(reference.span), language).starts_with("llvm.");
            if !is_intrinsic {
                report(reference.kind, reference.span);
            }
        }
    }
    let nodes = &item.summary.nodes;
    if nodes.highest_used >= module.nodes().gapless_below {
        for node in nodes.used.iter().filter(|node| !module.nodes().contains(node.number)) {
            report(NameKind::Node, node.span(&item.text));
        }
    }
}

fn needs_definition(reference: &Reference, language: Language) -> bool {
    !reference.uncertain
        && match reference.kind {
            NameKind::Global => language == Language::Llvm,
            kind => !matches!(kind, NameKind::AttributeGroup | NameKind::Block),
        }
}

fn message(kind: NameKind, spelling: &str, language: Language) -> String {
    let name = wording::shortened(spelling);
    let (what, place) = match (kind, language) {
        (NameKind::Block, Language::Llvm) => ("block", "in this function"),
        (NameKind::Block, Language::Mlir) => ("block", "in this region"),
        (NameKind::Value, Language::Llvm) => ("value", "in this function"),
        (NameKind::Value, Language::Mlir) => ("value", "in this region or one round it"),
        (NameKind::Type, _) => ("type", "in this module"),
        (NameKind::Comdat, _) => ("comdat", "in this module"),
        (NameKind::Node, Language::Llvm) => ("metadata node", "in this module"),
        (NameKind::Node | NameKind::Alias, _) => ("alias", "in this file"),
        _ => ("function or global", "in this module"),
    };
    format!("There is no {what} {name} {place}. Correct the name, or define it.")
}
