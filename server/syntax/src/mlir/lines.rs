//! What an op's name, or the start of its line, says about it.

use crate::builder::is_landmark;
use crate::language::Language;
use crate::lexer::{TokenKind, tokens};

/// Ops that hold a table of symbols and no code of their own. Their bodies are split into items.
pub(super) fn is_module_op(name: &str) -> bool {
    matches!(name, "module" | "builtin.module" | "gpu.module" | "spirv.module" | "firrtl.circuit")
}

/// Ops that are functions by the convention that all dialects follow.
pub fn is_function_op(name: &str) -> bool {
    name.ends_with(".func") || name == "func"
}

pub(super) fn is_global_op(name: &str) -> bool {
    name.ends_with(".global") || name.ends_with(".GlobalVariable") || name == "llvm.mlir.alias"
}

/// Ops whose first symbol is a function that they call.
pub(super) fn is_call_op(name: &str) -> bool {
    name.ends_with("call") || name.ends_with("Call") || name.ends_with(".invoke") || name.ends_with(".launch_func")
}

/// Ops that look like a definition, `name @symbol`, but only refer to one.
pub(super) fn only_refers(name: &str) -> bool {
    is_call_op(name) || matches!(name, "spirv.EntryPoint" | "spirv.ExecutionMode" | "spirv.ExecutionModeId")
}

/// The op that a line begins with, and the symbol that follows its keywords.
pub(super) fn op_and_symbol(head: &str) -> Option<(&str, Option<&str>)> {
    let mut tokens = tokens(head, Language::Mlir);
    let first = tokens.next()?;
    match first.kind {
        TokenKind::String => {
            let name = head[first.span].trim_matches('"');
            (tokens.next()?.kind == TokenKind::OpenParen).then_some((name, None))
        }
        TokenKind::Word => {
            let next = tokens.find(|token| !matches!(token.kind, TokenKind::Word | TokenKind::String));
            Some((&head[first.span], next.filter(|token| token.kind == TokenKind::At).map(|token| &head[token.span])))
        }
        _ => None,
    }
}

/// The name of the alias that a line defines.
pub(super) fn alias(head: &str) -> Option<&str> {
    let mut tokens = tokens(head, Language::Mlir);
    let name = tokens.next().filter(|token| matches!(token.kind, TokenKind::Hash | TokenKind::Bang))?;
    (tokens.next()?.kind == TokenKind::Equals).then(|| &head[name.span])
}

/// Whether a line begins an alias or a global, which may be of any size.
pub(super) fn begins_data(head: &str) -> bool {
    alias(head).is_some() || op_and_symbol(head).is_some_and(|(name, _)| is_global_op(name))
}

/// Whether a top-level line, from its first token on, begins an item.
///
/// Ops with results never do, so that the values of a module's graph region are analysed together; nor do PDL
/// patterns, which are compared with each other.
pub(crate) fn begins_item(head: &str) -> bool {
    if head.starts_with("{-#") {
        return true;
    }
    if head.starts_with(['#', '!']) {
        return alias(head).is_some_and(is_landmark);
    }
    let Some((name, symbol)) = op_and_symbol(head) else { return false };
    if is_global_op(name) {
        return is_landmark(symbol.unwrap_or(head));
    }
    let is_symbol = symbol.is_some() && name.contains('.') && !only_refers(name) && !name.starts_with("pdl.");
    is_symbol || is_function_op(name) || is_module_op(name) || name.ends_with(".module")
}
