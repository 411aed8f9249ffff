//! Reading one item, and guessing where one starts.

mod closing;

use crate::builder::reuse::Earlier;
use crate::language::Language;
use crate::lexer::ByteSet;
use crate::llvm;
use crate::mir;
use crate::mlir;
use crate::text::{Text, line_head, next_line};
use crate::tree::Tree;

/// Reads the item that `text` starts with. The tree's own text is the part of `text` that belongs to it.
///
/// Reading that part alone gives the same tree. `language` is that of the whole text: a log of LLVM IR may hold
/// machine functions, and a `.mir` file LLVM IR.
pub fn read_item(text: &Text, language: Language) -> Tree {
    reread_item(text, language, None)
}

/// Gives the same tree as [`read_item`], and sooner if much of the item is as it was.
pub fn reread_item(text: &Text, language: Language, earlier: Option<Earlier>) -> Tree {
    /// Each attempt reads the item from its start.
    const MOST_ATTEMPTS: usize = 8;
    let read = |holds_until| match language {
        Language::Llvm => mir::dump::read_item(text).unwrap_or_else(|| llvm::read_item(text, holds_until, earlier)),
        Language::Mir => mir::read_item(text, earlier),
        Language::Mlir => mlir::read_item(text, holds_until, earlier),
    };
    let (mut tree, mut holds_until) = (read(0), 0);
    for _ in 1..MOST_ATTEMPTS {
        let Some(search) = closing::search(&tree, text) else { break };
        tree.horizon = tree.horizon.max(search.horizon);
        let Some(end) = search.closed_at.filter(|&end| end > holds_until) else { break };
        let mut longer = read(end);
        tree.horizon = tree.horizon.max(longer.horizon);
        // The bracket was a stray one if the op ends before it all the same.
        if longer.text.len() < end {
            break;
        }
        longer.horizon = tree.horizon;
        (tree, holds_until) = (longer, end);
    }
    tree
}

/// The first line start at or after `from` that is likely to begin an item: a place to start reading in parallel.
pub fn guess_item_start(text: &str, from: usize, language: Language) -> usize {
    let mut line = next_line(text, from);
    while line < text.len() {
        // Most lines are indented, and name a result.
        let indent = ByteSet::SPACE.run_end(text.as_bytes(), line) - line;
        let is_code = indent > 0 && text.as_bytes().get(line + indent) == Some(&b'%');
        let head = if is_code { "" } else { line_head(text, line).trim_start() };
        let likely = match language {
            _ if is_code => false,
            Language::Llvm => llvm::begins_item(head) || head.starts_with("# *** IR Dump "),
            Language::Mir => mir::begins_item(head),
            Language::Mlir => mlir::begins_item(head),
        };
        if likely {
            break;
        }
        line = next_line(text, line);
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_of_thousands_of_ops_is_read_whole_in_each_language() {
        let functions = [
            (Language::Llvm, "define void @f() {\n", "  call void @g()\n", "}\n"),
            (Language::Mlir, "func.func @f() {\n", "  x.op @g\n", "}\n"),
            (Language::Mlir, "x.é func.func @f() { ", "x.op @g ", ""),
            (Language::Mir, "---\nname: f\nbody: |\n  bb.0:\n", "    NOOP\n", "...\n"),
            (Language::Mir, "# Machine code for function f: NoPHIs\nbb.0:\n", "  NOOP\n", ""),
        ];
        for (language, head, op, tail) in functions {
            let count = |ops| read_item(&format!("{head}{}{tail}", op.repeat(ops)).into(), language).ops.len();
            assert_eq!(count(5001) - count(1), 5000, "{head}");
        }
    }

    #[test]
    fn what_is_not_ir_is_skipped_up_to_the_next_banner() {
        let bodies = ["\n; Preheader:\n  call void @f()\n", "head:\n  call void @f()\n", " \n-  ret void\n"];
        for body in bodies {
            let first = format!("; *** IR Dump After A on f ***\n{body}define void @quoted() {{\n");
            let tree = read_item(&Text::from(format!("{first}; *** IR Dump After B on f ***\n")), Language::Llvm);
            assert_eq!((&*tree.text, tree.ops.len(), tree.errors.len()), (&*first, 0, 0));
        }
    }

    #[test]
    fn a_stray_brace_in_a_later_dump_does_not_close_a_function() {
        let first = "define void @f() {\n  %a\n";
        let text = format!(
            "{first}; *** IR Dump After A on [module] ***\n%T = type {{}}\n@g = global i8 0\n@h = global i8 0 }}\n"
        );
        assert_eq!(&*read_item(&Text::from(text), Language::Llvm).text, first);
    }

    #[test]
    fn a_warning_that_quotes_mlir_defines_nothing() {
        let text = "// -----// IR Dump After A (a) //----- //\nfunc.func @f() {\n  return\n}\n\n\
                    /src/a.mlir:1:1: warning: it's odd\nfunc.func @g() {\n^\n";
        let tree = read_item(&Text::from(text.to_owned()), Language::Mlir);
        assert_eq!((&*tree.text, tree.symbols.len(), tree.errors.len()), (text, 1, 0));
    }
}
