pub mod drr;

use cyclens_db::{Finding, Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::wording;
use cyclens_patterns::pdl::PdlPatterns;
use cyclens_patterns::{Doubt, Link, Ring, RingFinder, Verdict};
use cyclens_syntax::{OpId, Tree};

pub static RULE: Rule = Rule {
    code: "rewrite-loop",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "Rewrite patterns, in TableGen or PDL, create in a cycle ops that they match again.",
    documentation: r#"The greedy driver applies patterns until none matches, so patterns that undo each other, or one that matches its own
output, keep it going for ever: `--canonicalize` hangs on the declarative rewrite rules of a `.td` file, and
`mlir-opt --test-pdl-bytecode-pass` 19 and 22 on PDL. A ring that adds ops also takes all memory.

The rule runs a simulation of that driver with the patterns of one `.td` file and its includes, or of one PDL module.
A ring is marked only with an input on which the simulation does not stop; `cyclens patterns` prints it.

- **Shown by the simulation**, and marked as a warning: names of ops, benefits, repeated names, `either`, constant
  attributes and builtin types all let the ring go on, and no constraint, folder or rival pattern in C++ has a say.
- **Presumed of C++**, and marked as info: a pattern can fire once; a constraint that held on a value still holds on it;
  a value with no constraint may meet one; a `NativeCodeCall` round a created op returns it; no folder takes over. A
  ring that needs more of a constraint than that is *guarded*, and not marked.
- **Not seen**: patterns written in C++ or PDLL, what a folder or a `NativeCodeCall` creates, and other `.td` files whose
  patterns join the same set. Patterns that a dialect conversion runs are no loop, where the C++ beside the file shows it.

[TableGen](tablegen.md) has the details. In PDL, a pattern that swaps two operands is a ring by itself:

```mlir
pdl.pattern @swap : benefit(1) {
  %a = operand
  %b = operand
  %type = type
  %sum = operation "toy.add"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %sum {
    %swapped = operation "toy.add"(%b, %a : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %sum with %swapped
  }
}
```

**Fix:** pick one form as canonical and drop the pattern that leaves it, or add a constraint that the output fails.

**Measured** on 300 generated sets of patterns: 120 hang `mlir-opt` 22, all are marked, and 120 of the 124 marks hang
(97%)."#,
};

pub(crate) const REACH: Reach = Reach::from(|Code { tree, .. }, op| tree.op_name(op) == "pdl.pattern");

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    if !tree.language.has_dialects() {
        return;
    }
    let owners = tree.regions.iter().filter_map(|region| region.parent);
    let mut patterns: Vec<OpId> = owners.filter(|&op| tree.op_name(op) == "pdl.pattern" && !tree[op].damaged).collect();
    patterns.sort_by_key(|&op| tree.region_of(op));
    patterns.dedup();
    for siblings in patterns.chunk_by(|&a, &b| tree.region_of(a) == tree.region_of(b)) {
        let patterns = PdlPatterns::read(tree, siblings);
        let rings = RingFinder::default().rings(&patterns.set);
        rings
            .iter()
            .filter(|ring| ring.verdict != Verdict::Guarded)
            .for_each(|ring| report(tree, &patterns, ring, findings));
    }
}

fn severity(ring: &Ring) -> Severity {
    if ring.verdict == Verdict::Loops { Severity::Warning } else { Severity::Info }
}

fn advice(ring: &Ring) -> String {
    format!(
        "Add a constraint that the output fails, or drop {}.",
        if ring.links.len() == 1 { "the pattern" } else { "a pattern" }
    )
}

fn report(tree: &Tree, patterns: &PdlPatterns, ring: &Ring, findings: &mut Findings) {
    let (set, links) = (&patterns.set, &ring.links[..]);
    let name =
        |link: Link| set.patterns[link.pattern].name.as_ref().map(|name| format!("@{}", wording::shortened(name)));
    let root = |link: Link| {
        set.root(link.pattern).map_or("any op".into(), |op| format!("\"{}\"", wording::shortened(&op.label)))
    };
    let step = |link: Link| name(link).map_or_else(|| root(link), |name| format!("{name} on {}", root(link)));
    let what = match links {
        &[link] => format!("This pattern matches {}, and creates an op that it matches again", root(link)),
        _ => format!("Each of these patterns creates what the next one matches: {}", wording::ring(links, step)),
    };
    // Nothing says in which order PDL's patterns of one benefit are tried, so a tie is no excuse.
    let is_sure = ring.doubts.iter().all(|doubt| matches!(doubt, Doubt::Tie(_)));
    let condition = if is_sure { "" } else { ", if native constraints let it go on" };
    let message = format!("{what}. The greedy driver of MLIR 19 and 22 never stops{condition}. {}", advice(ring));
    let finding = findings.add(&RULE, tree.op_anchor(patterns.ops[links[0].pattern]), message);
    finding.severity = if is_sure { RULE.severity } else { severity(ring) };
    for (&link, &next) in links.iter().zip(links.iter().cycle().skip(1)).take(<Finding>::MOST_RELATED) {
        let matcher = name(next).unwrap_or_else(|| format!("the pattern on {}", root(next)));
        if let Some(created) = patterns.created(link) {
            finding.related(tree.op_anchor(created), format!("{matcher} matches the op created here"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::example;
    use crate::testing::fixtures::{check, messages, quiet, variant};

    #[test]
    fn what_it_says() {
        check(
            &RULE,
            r#"
//
«pdl.pattern» @swap : benefit(1) {
~ This pattern matches "toy.add", and creates an op that it matches again. The greedy driver of MLIR 19 and 22 never
~   stops. Add a constraint that the output fails, or drop the pattern.
  %a = operand
  %b = operand
  %type = type
  %sum = operation "toy.add"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %sum {
    ‹%swapped = operation› "toy.add"(%b, %a : !pdl.value, !pdl.value) -> (%type : !pdl.type)
~> @swap matches the op created here
    replace %sum with %swapped
  }
}"#,
        );
    }

    #[test]
    fn patterns() {
        let created = "%swapped = operation \"toy.add\"";
        let renamed = (created, "%swapped = operation \"toy.sum\"");
        quiet(&RULE, &[renamed]);
        quiet(&RULE, &[("  rewrite", "  apply_native_constraint \"unsorted\"(%sum : !pdl.operation)\n  rewrite")]);
        quiet(&RULE, &[("(%b, %a : !pdl.value, ", "(%b : ")]);
        let inner =
            "%inner = operation \"toy.neg\"(%a : !pdl.value) -> (%type : !pdl.type)\n%b = result 0 of %inner\n%sum =";
        quiet(&RULE, &[("%b = operand", ""), ("%sum =", inner)]);

        let back = variant(&RULE, &[("@swap", "@back"), ("%sum = operation \"toy.add", "%sum = operation \"toy.sum")]);
        let both = variant(&RULE, &[renamed]) + &back;
        assert!(messages(&RULE, &both).contains("@swap on \"toy.add\" → @back on \"toy.sum\" → @swap on \"toy.add\""));
        assert_eq!(messages(&RULE, &format!("module {{\n{}}}\nmodule {{\n{back}}}", variant(&RULE, &[renamed]))), "");
        let forestalls = variant(&RULE, &[("@swap : benefit(1)", "@first : benefit(2)"), renamed]);
        assert_eq!(messages(&RULE, &(example(&RULE) + &forestalls)), "");
    }
}
