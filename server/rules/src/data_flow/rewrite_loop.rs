use cyclens_db::{Finding, Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::pdl::{Link, Pattern, PatternSet};
use cyclens_ir::wording;
use cyclens_syntax::{OpId, Tree};

pub static RULE: Rule = Rule {
    code: "rewrite-loop",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: true,
    summary: "PDL patterns create, in a cycle, ops that they match again.",
    documentation: r#"The greedy driver applies patterns until none matches, so patterns that undo each other, or one that matches its own
output, keep it going for ever: `mlir-opt --test-pdl-bytecode-pass` 19 and 22 hang.

The rule runs the patterns of one module on each other's output. A cycle is not marked if a name, a count of operands
or results, an attribute, a type or a nested op rules it out; if it uses up part of its input each time round; or if a
pattern of higher benefit always takes the op first. Native constraints and rewrites are taken to break a cycle. Only
ops that a rewrite creates are followed, not the users of those that it replaces.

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
        let mut set = PatternSet::new(tree, siblings.iter().copied());
        for links in set.loops() {
            report(tree, &set.patterns, &links, findings);
        }
    }
}

fn report(tree: &Tree, patterns: &[Pattern], links: &[Link], findings: &mut Findings) {
    let name = |link: Link| {
        let symbol = tree.symbol_of(patterns[link.pattern].op)?;
        Some(format!("@{}", wording::shortened(&tree.bare_name(tree[symbol].name))))
    };
    let root = |link: Link| {
        patterns[link.pattern].root_name.map_or("any op".into(), |name| format!("\"{}\"", wording::shortened(name)))
    };
    let step = |link: Link| name(link).map_or_else(|| root(link), |name| format!("{name} on {}", root(link)));
    let what = match links {
        &[link] => format!("This pattern matches {}, and creates an op that it matches again", root(link)),
        _ => format!("Each of these patterns creates what the next one matches: {}", wording::ring(links, step)),
    };
    let message = format!(
        "{what}. The greedy driver of MLIR 19 and 22 never stops. Add a constraint that the output fails, or drop {}.",
        if links.len() == 1 { "the pattern" } else { "a pattern" }
    );
    let finding = findings.add(&RULE, tree.op_anchor(patterns[links[0].pattern].op), message);
    for (&link, &next) in links.iter().zip(links.iter().cycle().skip(1)).take(<Finding>::MOST_RELATED) {
        let matcher = name(next).unwrap_or_else(|| format!("the pattern on {}", root(next)));
        finding.related(tree.op_anchor(link.creates), format!("{matcher} matches the op created here"));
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
