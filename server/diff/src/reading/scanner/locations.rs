//! Passes over debug info. Its nodes all lead to the compile unit, so that one change there would show on every line.

use cyclens_syntax::{Language, Span, Token, TokenKind};

use super::Scanner;

impl<Tokens: Iterator<Item = Token>> Scanner<'_, Tokens> {
    /// Takes the location or the node of debug info that starts with a token, if one does.
    #[inline]
    pub(super) fn debug_info(&mut self, token: Token, text: &str) -> bool {
        let is_location = match (token.kind, self.tree.language) {
            (TokenKind::Bang, Language::Llvm) => matches!(text, "!dbg" | "!srcloc" | "!DILocation"),
            (TokenKind::Word, Language::Mir) => text == "debug-location",
            (TokenKind::Word, Language::Mlir) => {
                text == "loc" && self.tree.text[token.span.end as usize..].starts_with('(')
            }
            (TokenKind::Hash, Language::Mlir) => false,
            _ => return false,
        };
        let is_node = !is_location
            && (text.starts_with("!DI") || text.starts_with("#llvm.di_"))
            && !matches!(text, "!DIExpression" | "!DIArgList" | "#llvm.di_expression");
        if is_node {
            self.node(token, text);
        } else if is_location && !self.options.locations {
            self.location(token);
        } else {
            return false;
        }
        true
    }

    #[inline(never)]
    fn location(&mut self, first: Token) {
        let is_node = |it: &Token| it.kind == TokenKind::Bang;
        let node = self.next_if(is_node).unwrap_or(first);
        let end = self.brackets(|_, _| {}).unwrap_or(node.span.end);
        self.body.omitted.push(Span { start: self.end, end });
        (self.has_comma, self.end) = (false, end);
    }

    /// A node counts by its kind and its name.
    #[inline(never)]
    fn node(&mut self, kind: Token, text: &str) {
        let (tree, mut name, mut is_next) = (self.tree, "", false);
        let end = self.brackets(|depth, token| match &tree[token.span] {
            "name" | "name:" if depth == 1 => is_next = true,
            "=" => {}
            value if std::mem::take(&mut is_next) => name = value,
            _ => {}
        });
        self.text(text);
        self.text(name);
        self.end = end.unwrap_or(kind.span.end);
    }

    /// Takes a pair of brackets if one is next, and gives its end.
    fn brackets(&mut self, mut visit: impl FnMut(u32, Token)) -> Option<u32> {
        use TokenKind::*;
        let mut last = self.next_if(|it| matches!(it.kind, OpenParen | Less))?;
        let (opener, closer) = (last.kind, if last.kind == Less { Greater } else { CloseParen });
        let mut depth = 1;
        while let Some(token) = self.next_if(|_| depth > 0) {
            depth = depth + u32::from(token.kind == opener) - u32::from(token.kind == closer);
            visit(depth, token);
            last = token;
        }
        Some(last.span.end)
    }
}
