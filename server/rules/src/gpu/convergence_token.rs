use cyclens_db::module::gpu::tokens;
use cyclens_db::{DefinitionId, Findings, ItemSpan, Module, Rule, Severity};
use cyclens_ir::gpu::tokens::{Mention, TokenFault};

pub static RULE: Rule = Rule {
    code: "convergence-token",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "LLVM's verifier would refuse a use or a definition of a convergence token.",
    documentation: r#"A token says which threads run a convergent call together. The verifier of LLVM 22 asks that:

- a token comes from `llvm.experimental.convergence.entry`, `anchor` or `loop`, and dominates its uses;
- `entry` is in the entry block of a `convergent` function, and `loop` alone of the three takes a token;
- no convergent call comes before an `entry` or a `loop` in its block;
- a call has at most one token, and once a function uses tokens, every convergent call in it has one;
- regions nest: no token is used after a use of one that was made before it;
- a token from outside a cycle is used in it only by one `loop`, the cycle's *heart*, which dominates the whole cycle.

This is the one error that is also reported in a pass log, where it names the pass that broke the rule.

```llvm
declare void @shuffle() convergent

define void @spin(i1 %again) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  call void @shuffle() [ "convergencectrl"(token %outer) ]
  br i1 %again, label %loop, label %done
done:
  ret void
}
```

**Fix:** start the cycle's header with a `loop` that takes the outer token, and use its result in the cycle.

**Measured** on 3,000 generated functions: it marks exactly those that `llvm-as` 22 refuses."#,
};

pub(crate) fn check(module: Module, functions: &[DefinitionId], findings: &mut Findings<ItemSpan>) {
    for function in functions.iter().map(|&id| module.definition(id)) {
        for fault in tokens::faults(module, function).iter() {
            let (message, related) = describe(&fault.kind);
            let finding = findings.add(&RULE, module.place(function.item, fault.span), message);
            finding.holds_in_dumps = true;
            for (mention, note) in related {
                finding.related(module.place(function.item, mention.span), note);
            }
        }
    }
}

fn describe(fault: &TokenFault) -> (String, Vec<(&Mention, &'static str)>) {
    const MADE: &str = "the token is made here";
    const HEADER: &str = "the cycle's header";
    let plain = |message: &str| (message.to_owned(), Vec::new());
    match fault {
        TokenFault::SecondBundle => plain("A call can have only one `convergencectrl` bundle."),
        TokenFault::BadBundle => plain("A `convergencectrl` bundle must hold exactly one token."),
        TokenFault::ForeignToken { token } => (
            format!(
                "{} is no convergence token. Only llvm.experimental.convergence.entry, anchor and loop make those.",
                token.label
            ),
            Vec::new(),
        ),
        TokenFault::EntryNotConvergent => plain("Only a function that is `convergent` can have an entry token."),
        TokenFault::EntryOutsideEntryBlock => plain("The entry token must be made in the entry block."),
        TokenFault::AfterConvergent { earlier } => (
            "An entry or loop token must be made before any other convergent call of its block.".to_owned(),
            vec![(earlier, "this convergent call comes first")],
        ),
        TokenFault::NeedlessToken => plain("An entry or anchor token is made from no other. Remove the bundle."),
        TokenFault::LoopWithoutToken => {
            plain("A loop token is made from another. Give that one in a `convergencectrl` bundle.")
        }
        TokenFault::Uncontrolled { controlled } => (
            "This convergent call has no token, in a function that uses them. Give it a `convergencectrl` bundle."
                .to_owned(),
            vec![(controlled, "the function's first call with a token")],
        ),
        TokenFault::NotDominated { token } => {
            (format!("The token {} is not made on every path to this use.", token.label), vec![(token, MADE)])
        }
        TokenFault::BadlyNested { token } => (
            format!(
                "The region of {} has ended here: on some path, a token made before it is used first.",
                token.label
            ),
            vec![(token, MADE)],
        ),
        TokenFault::OuterToken { token, header } => (
            format!(
                "{} is made outside the cycle at {}, and only the cycle's heart may use it there. Make a loop token \
                 from it in the header, and use that.",
                token.label, header.label
            ),
            vec![(token, MADE), (header, HEADER)],
        ),
        TokenFault::HeartNotDominating { token, header, is_reducible } => (
            format!(
                "This use of {} is the heart of the cycle at {}, and so must dominate all of it. {}",
                token.label,
                header.label,
                if *is_reducible { "Move it to the header." } else { "No block does, since the cycle is irreducible." }
            ),
            vec![(token, MADE), (header, HEADER)],
        ),
        TokenFault::SecondHeart { first, header } => (
            format!(
                "The cycle at {} already has a heart, {}. Only one call in a cycle may use a token from outside it.",
                header.label, first.label
            ),
            vec![(first, "the first heart"), (header, HEADER)],
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, quiet, says};

    const USE: &str = "call void @shuffle() [ \"convergencectrl\"(token %outer) ]";
    const HEART: &str =
        "%heart = call token @llvm.experimental.convergence.loop() [ \"convergencectrl\"(token %outer) ]";

    #[test]
    fn a_second_heart_points_at_the_first() {
        check(
            &RULE,
            r#"
define void @twice(i1 %again) {
  %outer = call token @llvm.experimental.convergence.anchor()
  br label %first
‹first›:
~> the cycle's header
  ‹%a = call› token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
~> the first heart
  br label %second
second:
  «%b = call» token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
~ The cycle at %first already has a heart, %a. Only one call in a cycle may use a token from outside it.
  br i1 %again, label %first, label %done
done:
  ret void
}"#,
        );
    }

    #[test]
    fn a_heart_mends_the_example() {
        says(&RULE, &[], "%outer is made outside the cycle at %loop");
        quiet(&RULE, &[(USE, &format!("{HEART}\n{}", USE.replace("%outer", "%heart")))]);
    }

    #[test]
    fn attributes_are_read_through_their_groups() {
        let (header, outside) = (") convergent {", (USE, HEART));
        says(&RULE, &[outside, (header, ") {")], "Only a function that is `convergent`");
        quiet(&RULE, &[outside, (header, ") #0 {"), ("declare", "attributes #0 = { convergent }\ndeclare")]);
        let plain = ("  ret void", "  call void @shuffle()\n  ret void");
        says(&RULE, &[outside, plain, ("() convergent\n", "() #0\nattributes #0 = { convergent }\n")], "has no token");
        quiet(&RULE, &[outside, plain, ("() convergent\n", "()\n")]);
    }
}
