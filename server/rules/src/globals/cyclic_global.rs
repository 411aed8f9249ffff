use cyclens_db::summary::Reference;
use cyclens_db::{Finding, Findings, ItemSpan, Module, Rule, Severity};
use cyclens_graph::{Components, shortest_path};
use cyclens_ir::gpu::target::Target;
use cyclens_ir::wording;
use cyclens_syntax::Role;

pub static RULE: Rule = Rule {
    code: "cyclic-global",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "Initializers, aliasees, personalities or prefix data name each other in a cycle.",
    documentation: r#"This is valid IR, and common: an empty circular list points at itself. But `llvm-split -split-by-category` 22 follows
such references with no record of where it has been, and never finishes. So the finding is a warning in a module with a
kernel or a GPU triple, and a hint elsewhere. Function bodies and metadata make no edge.

```llvm
@list = global ptr @list

define spir_kernel void @run() {
  ret void
}
```

**Fix:** set the pointer at run time instead, or split with `cyclens split`, which handles the cycle."#,
};

fn is_constant_use(reference: &Reference) -> bool {
    !reference.in_body && reference.role != Role::Mention
}

pub(crate) fn check(module: Module, findings: &mut Findings<ItemSpan>) {
    if !module.snapshot.language.has_llvm_globals() || module.links(is_constant_use).next().is_none() {
        return;
    }
    let graph = module.graph(is_constant_use);
    let components = Components::new(&graph);
    let is_for_gpu = module.items().any(|item| item.summary.signs.stated.is_some_and(Target::is_gpu))
        || !module.kernels().is_empty();
    for members in components.cyclic() {
        let first = members[0];
        let Some(ring) = shortest_path(&graph, first, first, |node| components.of(node) == components.of(first)) else {
            continue;
        };
        let label = |id| module.definition(id).label();
        let message = format!(
            "{} refers to itself{}. `llvm-split -split-by-category` 22 hangs on such a cycle. Set the pointer at run \
             time, or split with `cyclens split`.",
            label(first),
            if ring.len() > 2 { format!(": {}", wording::path(&ring, label)) } else { String::new() }
        );
        let finding = findings.add(&RULE, module.place_of(first), message);
        finding.severity = if is_for_gpu { Severity::Warning } else { Severity::Hint };
        for step in ring.windows(2).take(<Finding>::MOST_RELATED) {
            if let Some(place) = module.link_between(step[0], step[1], is_constant_use) {
                finding.related(place, format!("{} names {}", label(step[0]), label(step[1])));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use cyclens_db::Severity;

    use super::RULE;
    use crate::testing::fixtures::check;
    use crate::testing::{diagnostics, snapshot};

    #[test]
    fn a_body_makes_no_edge() {
        check(
            &RULE,
            "
«@a» = global ptr ‹@b›
~ @a refers to itself: @a → @b → @a. `llvm-split -split-by-category` 22 hangs on such a cycle. Set the pointer at
~   run time, or split with `cyclens split`.
~> @a names @b
@b = alias i8, ptr ‹@a›
~> @b names @a
@c = global ptr @f
define ptr @f() {
  ret ptr @c
}",
        );
    }

    #[test]
    fn it_warns_only_for_gpus() {
        let severity = |start: &str| diagnostics(&snapshot(&format!("{start}\n@a = global ptr @a\n")))[0].severity;
        assert_eq!(severity("target triple = \"x86_64-linux\""), Severity::Hint);
        assert_eq!(severity("target triple = \"nvptx64-nvidia-cuda\""), Severity::Warning);
        assert_eq!(severity("define cc 91 void @k() { ret void }"), Severity::Warning);
        assert_eq!(
            severity("define void @k() { ret void }\n!nvvm.annotations = !{!0}\n!0 = !{ptr @k, !\"kernel\", i32 1}"),
            Severity::Warning
        );
    }
}
