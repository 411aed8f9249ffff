use cyclens_db::{Findings, Rule, Severity};
use cyclens_edit::TextEdit;
use cyclens_ir::code::Code;
use cyclens_ir::wording;
use cyclens_syntax::llvm::{NEWEST_VERSION, UnknownWord};

use crate::fix::{Fix, Site};

pub static RULE: Rule = Rule {
    code: "unknown-word",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: false,
    summary: "No LLVM from 3.7 to 22 knows a word, and it is a slip away from one that fits there.",
    documentation: r#"This covers opcodes, flags, predicates, types, constants, attributes, linkage and calling conventions. A slip is one
letter left out, added, changed or swapped with the next; in a word of ten letters or more, two.

Any other unknown word passes, since it may be a keyword of a later LLVM or of a fork. An `llvmVersion` above 22 hides
this rule altogether.

```llvm
define i32 @next(i32 %n) {
  %sum = add nws i32 %n, 1
  ret i32 %sum
}
```

**Fix:** correct the spelling, which a quick fix offers."#,
};

pub(crate) fn check(code: &Code, findings: &mut Findings) {
    for word in unknown_words(code) {
        let (written, meant) = (&code.tree[word.span], corrections(code, word));
        if !meant.is_empty() {
            let meant: Vec<String> = meant.iter().map(|word| format!("`{word}`")).collect();
            let message =
                format!("LLVM has no word `{}`. Did you mean {}?", wording::shortened(written), meant.join(" or "));
            findings.add(&RULE, word.span, message).fixed_in(NEWEST_VERSION + 1);
        }
    }
}

pub(crate) fn offer<'a>(site: &Site<'a>) -> Vec<Fix<'a>> {
    let word = unknown_words(&site.code).find(|word| word.span == site.span);
    let meant = word.map_or(Vec::new(), |word| corrections(&site.code, word));
    let fix = |&word: &&str| {
        let edit = TextEdit { range: site.item.range(site.span), text: word.to_owned() };
        Fix {
            is_preferred: meant.len() == 1,
            ..site.edit(format!("Change `{}` to `{word}`", &site.code.tree[site.span]), edit)
        }
    };
    meant.iter().map(fix).collect()
}

fn unknown_words(code: &Code) -> impl Iterator<Item = UnknownWord> {
    code.tree.llvm.unknown_words.iter().chain(&code.typing().unknown_words).copied()
}

/// The closest words that fit in its place.
fn corrections(code: &Code, word: UnknownWord) -> Vec<&'static str> {
    const MOST_OFFERED: usize = 3;
    const LONG_WORD: usize = 10;
    let written = &code.tree[word.span];
    let close = |known: &'static str| {
        let most = if known.len() >= LONG_WORD { 2 } else { 1 };
        let distance = (known.len().abs_diff(written.len()) <= most).then(|| strsim::osa_distance(written, known))?;
        // New keywords mostly differ from old ones in a number, as widths and versions do.
        let letters = |word: &'static str| word.bytes().filter(|byte| !byte.is_ascii_digit());
        let differs_in_number = written.bytes().filter(|byte| !byte.is_ascii_digit()).eq(letters(known));
        // A changed letter is a rarer slip than a dropped, doubled or swapped one.
        let is_changed = written.bytes().any(|byte| !known.as_bytes().contains(&byte));
        (distance <= most && !differs_in_number).then_some(((distance, is_changed), known))
    };
    let found: Vec<_> = word.place.words().filter_map(close).collect();
    let best = found.iter().map(|&(rank, _)| rank).min();
    let mut closest = Vec::new();
    for (rank, known) in found {
        if Some(rank) == best && !closest.contains(&known) && closest.len() < MOST_OFFERED {
            closest.push(known);
        }
    }
    closest
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, is_shown_for};
    use crate::testing::{example, fixes};

    #[test]
    fn a_slip_is_reported_with_the_words_that_fit_its_place() {
        check(
            &RULE,
            "
@g = «privte» constant i32 0, «aling» 4
~ LLVM has no word `privte`. Did you mean `private`?
~ LLVM has no word `aling`. Did you mean `align`?
define «fasstcc» i1 @f(ptr «nonull» %p) #0 {
~ LLVM has no word `fasstcc`. Did you mean `fastcc`?
~ LLVM has no word `nonull`. Did you mean `nonnull`?
  %a = «laod» i32, ptr %p
~ LLVM has no word `laod`. Did you mean `load`?
  %b = load «flaot», ptr %p
~ LLVM has no word `flaot`. Did you mean `float`?
  %c = icmp «sl» ptr %p, null
~ LLVM has no word `sl`. Did you mean `slt` or `sle`?
  store ptr «nul», ptr %p
~ LLVM has no word `nul`. Did you mean `null`?
  «tial» call void @h()
~ LLVM has no word `tial`. Did you mean `tail`?
  ret i1 %c
}
declare void @h()
attributes #0 = { «alwysinlne» }
~ LLVM has no word `alwysinlne`. Did you mean `alwaysinline`?",
        );
    }

    #[test]
    fn a_slip_in_an_attributes_type_is_reported() {
        check(
            &RULE,
            "
declare void @g(ptr sret(«duble»), ptr byval(fp256), ptr captures(none))
~ LLVM has no word `duble`. Did you mean `double`?
define void @f(ptr byref([4 x «flaot»]) %p) {
~ LLVM has no word `flaot`. Did you mean `float`?
  call void @g(ptr sret({ double, «hlaf» }) %p, ptr byval(<vscale x 2 x ptr addrspace(1)>) %p, ptr %p)
~ LLVM has no word `hlaf`. Did you mean `half`?
  ret void
}",
        );
    }

    #[test]
    fn a_word_of_a_later_version_passes() {
        check(
            &RULE,
            "
define tomorrowcc i32 @f(ptr nosurprise %p, fp256 %w) flatten {
  %a = load elementwise i32, ptr %p
  %b = rotate i32 %a, 1
  %c = add saturating i32 %a, 1
  ret i32 %c
}",
        );
        assert!(is_shown_for(&RULE, &example(&RULE), 22) && !is_shown_for(&RULE, &example(&RULE), 23));
    }

    #[test]
    fn the_fix_writes_the_word() {
        fixes::check(
            "Change `lod` to `load`",
            "
 define i8 @f(ptr %p) {
-  %a = lod i8, ptr %p
+  %a = load i8, ptr %p
   ret i8 %a
 }",
        );
    }
}
