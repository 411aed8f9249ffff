use cyclens_db::{BraceFault, Findings, ItemSpan, Module, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_syntax::MAX_NESTING;

pub static RULE: Rule = Rule {
    code: "syntax-error",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "The text cannot be read.",
    documentation: r#"An error costs at most its own function: an unclosed brace or quote ends at the next function, and the rest of the
file is still read. Other rules keep quiet in the function that has the error.

Only what no version of LLVM and no MLIR dialect could accept is an error. In LLVM IR that includes a comma, a type or a
value that is left out or left over. An unknown keyword, attribute, instruction or op passes; `unknown-word` reports a
misspelt one. Nesting deeper than 1,000 brackets or regions is refused under this code.

```llvm
define i32 @twice(i32 %n) {
  %sum = add i32 %n,
  ret i32 %sum
}
```

**Fix:** complete what the message names."#,
};

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    for error in &code.tree.errors {
        findings.add(&RULE, error.span, error.message.as_str());
    }
}

/// Outside function bodies, only the check of types reads by the grammar.
pub(crate) fn check_entities(code: &Code, findings: &mut Findings) {
    for (span, message) in &code.typing().syntax_errors {
        findings.add(&RULE, *span, message.as_str());
    }
}

/// A module's braces pair up across items.
pub(crate) fn check_module_braces(module: Module, findings: &mut Findings<ItemSpan>) {
    for &fault in module.brace_faults() {
        let (item, brace, message) = match fault {
            BraceFault::Unclosed { item, brace } => (
                item,
                brace,
                "This `{` is never closed: a `}` is missing at the module's end, or in its last function.".to_owned(),
            ),
            BraceFault::Unopened { item, brace } => (
                item,
                brace,
                "This `}` closes nothing: there is one too many here, or a `{` is missing further up.".to_owned(),
            ),
            BraceFault::TooDeep { item, brace } => {
                (item, brace, format!("Nesting deeper than {MAX_NESTING} levels is past the limit of Cyclens."))
            }
        };
        let item = module.item(item);
        findings.add(&RULE, module.place(item, item.summary.module_braces[brace].span), message);
    }
}
