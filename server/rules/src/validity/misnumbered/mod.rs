pub(crate) mod fix;

use cyclens_db::{Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_syntax::LowNumber;
use foldhash::HashSet;

pub static RULE: Rule = Rule {
    code: "misnumbered",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "A numbered value or block has a number that is too low.",
    documentation: r#"Numbers must rise through an LLVM function, and an unnamed parameter, block or result takes the next one without
showing it. LLVM 22 accepts gaps, so they are not reported, although older versions refuse them.

```llvm
define i32 @next(i32 %0) {
  %1 = add i32 %0, 1    ; the entry block is %1
  ret i32 %1
}
```

**Fix:** renumber the function, which the quick fix does, or give the value a name."#,
};

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    let duplicates: HashSet<_> = tree.clashes.iter().map(|clash| clash.second).collect();
    for &LowNumber { name, next_free } in &tree.low_numbers {
        if !tree[tree[name].op].damaged && !duplicates.contains(&name) {
            let message = format!(
                "%{} is numbered too low: the next free number here is %{next_free}, counting unnamed parameters, \
                 blocks and results. Renumber the function, or use a name.",
                tree.bare_name(name)
            );
            findings.add(&RULE, tree[name].span, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, check_codes};

    #[test]
    fn numbers_may_skip_but_not_fall() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
  add i32 1, 2
  «%1» = add i32 1, 2
~ %1 is numbered too low: the next free number here is %2, counting unnamed parameters, blocks and results. Renumber
~   the function, or use a name.
  ret void
}",
        );
        check_codes(
            "
define void @f(i1 %c, i32 %n) {
  call void @f(i1 %c, i32 0)
  %1 = add i32 1, 2
  %7 = add i32 %1, 2
  br label %8
  ret void
}",
        );
    }

    #[test]
    fn an_unknown_instruction_may_take_a_number() {
        check_codes(
            "
define void @f(i1 %c, i32 %n) {
  novel i32 %n
  %1 = add i32 %2, 2
  ret void
}",
        );
    }
}
