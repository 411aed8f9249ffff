//! The stretches of an item in which its comments silence findings.

pub(crate) mod fix;

use cyclens_db::query::{ItemQuery, TextQuery};
use cyclens_db::{ItemRef, Rule, Severity};
use cyclens_ir::code::Code;
use cyclens_syntax::{DirectiveKind, Language, OpId, Span, Tree, expects_failure};

use crate::validity::syntax_error;

struct Silences {
    /// Where each rule is allowed, by its code. Sorted, and merged where they overlap.
    allowed: Box<[(Box<str>, Span)]>,
    /// The codes allowed before any code in the item. In a file's first item they hold for the whole file.
    leading: Box<[Box<str>]>,
}

/// Stands for the code of any error, where an `expected-error` announces one.
const ANNOUNCED: &str = "";

/// Whether a comment silences a finding that starts at an offset of an item.
pub(crate) fn is_silenced(item: ItemRef, rule: &Rule, offset: u32) -> bool {
    let first = item.snapshot.item(0);
    first.has_directives && first.query::<Silences>().leading.iter().any(|code| **code == *rule.code)
        || item.has_directives && item.query::<Silences>().covers(rule, offset)
}

/// Whether an item is in a test that a tool is to refuse. Its `RUN:` lines are at the top, at the end or beside the item.
pub fn is_meant_to_fail(item: ItemRef) -> bool {
    let (first, last) = (item.snapshot.item(0), item.snapshot.item_at(item.snapshot.text_len()));
    [first, item]
        .into_iter()
        .chain(last)
        .any(|item| item.text.may_contain("RUN:") && *item.query_text::<ExpectsFailure>())
}

struct ExpectsFailure;

impl TextQuery for ExpectsFailure {
    type Output = bool;

    fn compute(text: &str, language: Language) -> bool {
        expects_failure(text, language)
    }
}

impl ItemQuery for Silences {
    type Output = Silences;

    fn compute(Code { tree, .. }: &Code) -> Silences {
        let (mut allowed, mut leading) = (Vec::new(), Vec::new());
        for directive in &tree.directives {
            match directive.kind {
                DirectiveKind::Allow { codes, trailing } => {
                    let codes =
                        tree[codes].split(',').map(str::trim).filter(|code| !code.is_empty()).map(Box::<str>::from);
                    let Span { start, end } = directive.span;
                    if let Some(target) = if trailing { enclosing(tree, start) } else { following(tree, end) } {
                        allowed.extend(codes.clone().map(|code| (code, target)));
                    }
                    if tree.ops.first().is_none_or(|op| end <= op.span.start) {
                        leading.extend(codes);
                    }
                }
                DirectiveKind::ExpectedError { line } => {
                    // MLIR may notice a syntax error some lines after we do.
                    let anywhere = (syntax_error::RULE.code.into(), Span::new(0, tree.text.len()));
                    allowed.extend([(ANNOUNCED.into(), announced_stretch(tree, line)), anywhere]);
                }
            }
        }
        allowed.sort_unstable();
        allowed.dedup_by(|(code, span), (earlier_code, earlier)| {
            let overlaps = code == earlier_code && span.start <= earlier.end;
            earlier.end = if overlaps { earlier.end.max(span.end) } else { earlier.end };
            overlaps
        });
        leading.sort_unstable();
        leading.dedup();
        Silences { allowed: allowed.into(), leading: leading.into() }
    }
}

impl Silences {
    fn covers(&self, rule: &Rule, offset: u32) -> bool {
        let is_allowed = |wanted: &str| {
            let up_to = self.allowed.partition_point(|(code, span)| (&**code, span.start) <= (wanted, offset));
            self.allowed[..up_to].last().is_some_and(|(code, span)| **code == *wanted && span.touches(offset))
        };
        is_allowed(rule.code) || rule.severity == Severity::Error && is_allowed(ANNOUNCED)
    }
}

/// The next block, function or global.
fn following(tree: &Tree, offset: u32) -> Option<Span> {
    let block = tree.blocks.get(tree.blocks.partition_point(|block| block.span.start < offset));
    let block = block.filter(|block| tree[block.region].parent.is_some()).map(|block| block.span);
    let symbol = tree.symbols.get(tree.symbols.partition_point(|symbol| symbol.header.start < offset));
    let op =
        Some(tree.ops.partition_point(|op| op.span.start < offset)).filter(|&op| op < tree.ops.len()).map(OpId::new);
    let ops = op.filter(|&op| tree.parent_op(op).is_none()).into_iter().chain(symbol.map(|symbol| symbol.op));
    ops.map(|op| tree[op].span).chain(block).min_by_key(|span| span.start)
}

/// What a comment at the end of a line is about: the function or global that the line begins, or else its block.
fn enclosing(tree: &Tree, offset: u32) -> Option<Span> {
    let line = cyclens_syntax::line_start(&tree.text, offset as usize) as u32;
    following(tree, line).filter(|next| next.start < offset).or_else(|| Some(tree[tree.block_at(offset)?].span))
}

/// The line, and the whole of the ops on it: MLIR reports at an op's start what we report at an operand.
fn announced_stretch(tree: &Tree, line: Span) -> Span {
    let next = tree.ops.partition_point(|op| op.span.start < line.start);
    let reaching_in = tree.ops[..next].last().filter(|op| !op.has_regions && op.span.end > line.start);
    let starting = tree.ops[next..].iter().take_while(|op| op.span.start <= line.end);
    let ops = reaching_in.into_iter().chain(starting);
    ops.fold(line, |all, op| Span { start: all.start.min(op.span.start), end: all.end.max(op.span.end) })
}

#[cfg(test)]
mod tests {
    use cyclens_db::Severity;

    use crate::testing::fixtures::check_codes;
    use crate::testing::{diagnostics, snapshot};

    #[test]
    fn a_comment_that_stands_first_covers_the_file() {
        check_codes(
            "
; cyclens: allow(unreachable-block, endless-cycle)
define void @f() {
  br label %l
l:
  br label %l
}
define void @g() {
  br label %l
l:
  br label %l
}",
        );
    }

    #[test]
    fn a_comment_covers_the_next_function_or_global() {
        check_codes(
            "
define void @f() {
  br label %l
«l»:
~ [endless-cycle]
  br label %l
}
; cyclens: allow(unreachable-block, endless-cycle)
define void @g() {
  br label %l
l:
  br label %l
}
define void @h() {
  br label %l
«l»:
~ [endless-cycle]
  br label %l
}",
        );
        check_codes(
            "
«@a» = global ptr @a
~ [cyclic-global]
; cyclens: allow(cyclic-global)
@b = global ptr @b",
        );
    }

    #[test]
    fn a_comment_covers_the_block_below_or_beside_it() {
        let function =
            |name, label: &str| format!("define void @{name}() {{\n  br label %l\n{label}\n  br label %l\n}}\n");
        let comment = "; cyclens: allow(unreachable-block, endless-cycle)";
        for label in [format!("{comment}\nl:"), format!("l: {comment}")] {
            check_codes(&(function("f", &label) + &function("g", "«l»:\n~ [endless-cycle]")));
        }
    }

    #[test]
    fn errors_are_hints_in_a_test_that_is_meant_to_fail() {
        let broken = "define void @first() {\n  ret void\n}\ndefine i32 @f() {\n  ret i64 %x\n}\n";
        let severities = |text: String| Vec::from_iter(diagnostics(&snapshot(&text)).iter().map(|it| it.severity));
        for script in [
            "not llvm-as %s 2>&1 | FileCheck %s",
            "not %acme-opt %s",
            "split-file %s %t && llc %t/b.ll && not opt %t/a.ll",
            "not \\\n; RUN: opt %s",
            "llvm-as -disable-verify %s -o %t\n; RUN: not opt %t",
        ] {
            assert_eq!(severities(format!("; RUN: {script}\n{broken}")), [Severity::Hint; 2]);
            assert_eq!(severities(format!("{broken}; RUN: {script}")), [Severity::Hint; 2]);
        }
        for script in [
            "opt -S %s | not llc",
            "not grep add %s",
            "opt %s | FileCheck --implicit-check-not add",
            "not --crash llc %s",
            "llc < %s -o %t\n; RUN: not llvm-objdump %t",
        ] {
            assert_eq!(severities(format!("; RUN: {script}\n{broken}")), [Severity::Error; 2]);
        }
    }

    #[test]
    fn an_announced_error_is_not_reported() {
        check_codes(
            "
func.func @f(%c: i1, %n: i32) {
  // expected-error @+1 {{undeclared}}
  acme.use %a
  acme.use «%b»
~ [undefined-name]
  acme.use %d // expected-error {{undeclared}}
}",
        );
        check_codes(
            "
func.func private @f()
func.func private @f()
// expected-error@above {{twice}}
func.func private @g()",
        );
    }
}
