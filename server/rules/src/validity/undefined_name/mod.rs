pub(crate) mod fix;

use std::sync::Arc;

use cyclens_db::summary::Reference;
use cyclens_db::{Findings, ItemRef, ItemSpan, Module, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::wording;
use cyclens_syntax::{Language, NameKind, Role, Span, names};
use foldhash::HashMap;

pub static RULE: Rule = Rule {
    code: "undefined-name",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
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
pub(crate) fn check_locals(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    let needs_local = |name: &&cyclens_syntax::Name| match name.kind {
        NameKind::Block => name.role != Role::Address,
        // A virtual register needs no definition.
        _ => !tree.language.is_machine_level() && !tree.language.has_top_level_code(),
    };
    for name in tree.names.iter().filter(|name| name.is_unlinked()).filter(needs_local) {
        if !name.uncertain && !name.is_definition() && !tree[name.op].damaged {
            findings.add(&RULE, name.span, message(name.kind, &tree[name.span], tree.language));
        }
    }
}

pub(crate) fn check_references(module: Module, item: ItemRef, findings: &mut Findings<ItemSpan>) {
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
            let spelling = item.text_at(reference.span);
            let is_intrinsic = || names::bare(spelling, language).starts_with("llvm.");
            // A global that is written `@""` takes the next number.
            let may_be_unnamed =
                || names::number(spelling).is_some() && module.find("@\"\"", NameKind::Global).is_some();
            if reference.kind != NameKind::Global || !is_intrinsic() && !may_be_unnamed() {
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
            NameKind::Global => language.has_llvm_globals(),
            kind => !matches!(kind, NameKind::AttributeGroup | NameKind::Block),
        }
}

fn message(kind: NameKind, spelling: &str, language: Language) -> String {
    let name = wording::shortened(spelling);
    let (what, place) = match (kind, language) {
        (NameKind::Block, Language::Llvm | Language::Mir) => ("block", "in this function"),
        (NameKind::Block, Language::Mlir) => ("block", "in this region"),
        (NameKind::Value, Language::Llvm | Language::Mir) => ("value", "in this function"),
        (NameKind::Value, Language::Mlir) => ("value", "in this region or one round it"),
        (NameKind::Type, _) => ("type", "in this module"),
        (NameKind::Comdat, _) => ("comdat", "in this module"),
        (NameKind::Node, Language::Llvm | Language::Mir) => ("metadata node", "in this module"),
        (NameKind::Node | NameKind::Alias, _) => ("alias", "in this file"),
        _ => ("function or global", "in this module"),
    };
    format!("There is no {what} {name} {place}. Correct the name, or define it.")
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, check_codes};

    #[test]
    fn names_of_every_kind_are_reported_at_once() {
        check(
            &RULE,
            "
@g = global «%T» zeroinitializer, comdat(«$c»), !note «!9»
~ There is no type %T in this module. Correct the name, or define it.
~ There is no comdat $c in this module. Correct the name, or define it.
~ There is no metadata node !9 in this module. Correct the name, or define it.
define void @f(i1 %c, i32 %n) {
  %a = add i32 «%b», 1
~ There is no value %b in this function. Correct the name, or define it.
  call void «@h»() #7
~ There is no function or global @h in this module. Correct the name, or define it.
  call void @llvm.trap()
  br label «%a»
~ There is no block %a in this function. Correct the name, or define it.
}",
        );
        check(
            &RULE,
            "
func.func @f(%c: i1, %n: i32) {
  %a = acme.op «%b» {map = «#map»} : «!ty»
~ There is no value %b in this region or one round it. Correct the name, or define it.
~ There is no alias #map in this file. Correct the name, or define it.
~ There is no alias !ty in this file. Correct the name, or define it.
  func.call @elsewhere() : () -> ()
  cf.br «^none»
~ There is no block ^none in this region. Correct the name, or define it.
}",
        );
    }

    #[test]
    fn a_block_is_a_value_only_where_the_type_is_label() {
        check_codes(
            "
define i32 @f() {
entry:
  br label %next
next:
  %from = phi label [ %next, %entry ]
  %also = phi novel label [ %next, %entry ], novel
  ret i32 «%next»
~ [undefined-name]
}",
        );
    }

    #[test]
    fn regions_in_a_list_have_their_own_values_and_blocks() {
        check_codes(
            r#"
func.func @f(%n: i32) {
  acme.stages [{
    %c = arith.constant 1 : i32
    acme.lock(%c)
  }, {
    acme.lock(«%c»)
~ [undefined-name]
    cf.br ^done
  ^done:
    acme.end
  }] {order = [{acme.first}, {"a.b" = 1}, {}]}
  return
}"#,
        );
    }

    #[test]
    fn an_op_with_no_dialect_may_define_a_value_in_the_middle_of_a_line() {
        check_codes(
            r#"
pdl.pattern : benefit(1) {
  %in = operand %root = operation(%in : !pdl.value) rewrite %root with "r"(«%out» : !pdl.value)
~ [undefined-name]
}"#,
        );
    }

    #[test]
    fn a_dialect_may_name_a_value_after_a_parameter() {
        check_codes(
            r#"
tfg.func @f(%in: tensor<i32>) {
  tfg.return(%in) [%in.ctl, «%out.ctl»] : tensor<i32>
~ [undefined-name]
}"#,
        );
    }

    #[test]
    fn an_alias_ends_with_its_chunk() {
        check_codes(
            "
#map = affine_map<(i) -> (i)>
func.func private @f()
// -----
func.func private @g(memref<4xf32, «#map»>)
~ [undefined-name]",
        );
    }

    #[test]
    fn flow_rules_keep_quiet_where_a_label_is_unknown() {
        check_codes(
            "
define void @f(i1 %c, i32 %n) {
s:
  br label «%lopo»
~ [undefined-name]
loop:
  br label %loop
}",
        );
    }
}
