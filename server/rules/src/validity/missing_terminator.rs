use cyclens_db::{Findings, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::flow::lacks_terminator;
use cyclens_ir::wording;

pub static RULE: Rule = Rule {
    code: "missing-terminator",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "A block does not end in a terminator.",
    documentation: r#"Control never falls through from one block to the next. Only its dialect knows whether an MLIR op is a terminator, so
there the rule reports just an empty block in a region of several.

```llvm
define void @store(ptr %cell) {
start:
  store i32 0, ptr %cell
done:
  ret void
}
```

**Fix:** end the block with a branch, a return or `unreachable`."#,
};

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    let tree = &code.tree;
    for region in tree.region_ids().filter(|&region| tree[region].parent.is_some_and(|op| !tree[op].damaged)) {
        let blocks = tree.blocks_of(region);
        if tree.language.has_dialects() && blocks.len() == 1 {
            continue;
        }
        for &block in blocks.iter().filter(|&&block| lacks_terminator(tree, block)) {
            let name = tree.block_reference(block);
            let message = format!(
                "Block {} does not end in a terminator, and control never falls through. End it with a branch or a return.",
                wording::shortened(&name)
            );
            match tree.last_op(block) {
                Some(last) => {
                    findings.add(&RULE, tree.op_anchor(last), message).related(tree.block_anchor(block), "the block")
                }
                None => findings.add(&RULE, tree.block_anchor(block), message),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, check_codes};

    #[test]
    fn an_unknown_instruction_may_end_a_block() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
‹a›:
~> the block
  «%x = add» i32 1, 2
~ Block %a does not end in a terminator, and control never falls through. End it with a branch or a return.
«b»:
~ Block %b does not end in a terminator, and control never falls through. End it with a branch or a return.
d:
  novel.br label %b
}",
        );
    }

    #[test]
    fn an_mlir_block_lacks_one_only_if_it_is_empty() {
        check_codes(
            "
func.func @f(%c: i1, %n: i32) {
  cf.br ^a
«^a»:
~ [missing-terminator]
^b:
  return
}",
        );
    }
}
