pub(crate) mod fix;
#[cfg(test)]
mod tests;

use cyclens_db::{Findings, ItemRef, ItemSpan, Module, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_ir::types::Witness;

pub static RULE: Rule = Rule {
    code: "type-mismatch",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "LLVM would refuse an instruction or a constant for its types, or MLIR a `cf` branch for its arguments.",
    documentation: r#"In LLVM IR this checks:

- each use of a value against its definition, and of a global against its address space;
- the operands of every instruction: casts, vector lengths, predicates, `ret`, phis, `select`, and the indices of
  `getelementptr`, `extractvalue` and `insertvalue`;
- constants and initializers against their types;
- a call against the function type written at it, and a call of an intrinsic against its declaration;
- that an alignment is a power of two.

All pointers of one address space are one type, as they are since LLVM 15, so typed and opaque pointers are both valid.
Nothing is said where a type is not known for certain, as after an unknown instruction, nor of every mismatch in a type
that takes over 4 KiB to write. Which attributes suit a type, and which types an intrinsic may be declared with, is left
to LLVM's verifier.

In MLIR it checks the number and the types of the values that `cf.br`, `cf.cond_br` and `cf.switch` pass to a block.
Types that may be two spellings of one, such as an alias and its value, pass.

```llvm
define i64 @widen(i32 %n) {
  %wide = zext i16 %n to i64
  ret i64 %wide
}
```

**Fix:** correct the type, the constant or the opcode. A quick fix does so where one edit mends it."#,
};

/// What an item shows alone.
pub(crate) fn check(code: &Code, findings: &mut Findings) {
    for mismatch in &code.typing().mismatches {
        let finding = findings.add(&RULE, mismatch.span, mismatch.message.as_str());
        if let Some((Witness::InItem(span), caption)) = mismatch.witness {
            finding.related(span, caption);
        }
    }
}

/// What takes a named type's or a global's definition.
pub(crate) fn check_in_module(module: Module, item: ItemRef, findings: &mut Findings<ItemSpan>) {
    for mismatch in module.further_mismatches(item).iter().flat_map(|all| all.iter()) {
        let finding = findings.add(&RULE, module.place(item, mismatch.span), mismatch.message.as_str());
        let Some((witness, caption)) = mismatch.witness else { continue };
        let place = match witness {
            Witness::InItem(span) => Some(module.place(item, span)),
            Witness::Definition(key) => module.find_key(key).map(|id| module.place_of(id)),
        };
        if let Some(place) = place {
            finding.related(place, caption);
        }
    }
}
