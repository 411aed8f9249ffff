//! What an MLIR edge passes and what a block takes, as they are written.

use cyclens_syntax::{BlockId, NameId, OpId, Span, Token, TokenKind, Tree};

use super::patch::Patch;

pub(crate) fn is_generic(tree: &Tree, op: OpId) -> bool {
    tree.text[..tree[op].name.start as usize].ends_with('"')
}

/// `^next(%a, %b : i32, f32)` in a branch, or `^next(%a: i32, %b: f32)` as a label.
#[derive(Default)]
pub(crate) struct Signature {
    /// From the `^` to the `)`.
    pub span: Span,
    pub values: Vec<Span>,
    pub types: Vec<Span>,
    /// In a label, each argument with its type and location.
    pub arguments: Vec<Span>,
}

impl Signature {
    /// None for a branch in generic form, whose operands are elsewhere.
    pub fn of_edge(tree: &Tree, successor: NameId) -> Option<Signature> {
        let op = tree[successor].op;
        let (span, inside) = bracketed(tree, tree[successor].span, tree[op].span.end)?;
        let colon = inside.iter().position(|token| token.kind == TokenKind::Colon).unwrap_or(inside.len());
        let (values, types) = (elements(&inside[..colon])?, elements(inside.get(colon + 1..).unwrap_or_default())?);
        let is_whole = !is_generic(tree, op) && values.len() == types.len();
        is_whole.then_some(Signature { span, values, types, arguments: Vec::new() })
    }

    pub fn of_label(tree: &Tree, block: BlockId) -> Option<Signature> {
        let (span, inside) = bracketed(tree, tree[tree[block].label?].span, tree[block].span.end)?;
        let mut signature = Signature { span, ..Signature::default() };
        for argument in split(&inside) {
            let [name, Token { kind: TokenKind::Colon, .. }, rest @ ..] = argument else { return None };
            let location =
                rest.windows(2).position(|it| &tree[it[0].span] == "loc" && it[1].kind == TokenKind::OpenParen);
            signature.values.push(name.span);
            signature.types.push(extent(&rest[..location.unwrap_or(rest.len())])?);
            signature.arguments.push(extent(argument)?);
        }
        Some(signature)
    }

    /// Deletes some of the values, and the brackets if none stays. `name` is the block's.
    pub fn delete_values(&self, patch: &mut Patch, name: NameId, goes: impl Fn(usize) -> bool + Copy) {
        if (0..self.values.len()).all(goes) {
            patch.replace(Span { start: patch.tree[name].span.end, end: self.span.end }, "");
        } else if self.arguments.is_empty() {
            patch.delete_elements(&self.values, goes);
            patch.delete_elements(&self.types, goes);
        } else {
            patch.delete_elements(&self.arguments, goes);
        }
    }

    pub fn type_names<'a>(&self, tree: &'a Tree) -> Vec<&'a str> {
        self.types.iter().map(|&span| &tree[span]).collect()
    }
}

/// A successor as a branch writes it.
pub(crate) fn successor(label: &str, values: &[&str], types: &[&str]) -> String {
    if values.is_empty() { label.to_owned() } else { format!("{label}({} : {})", values.join(", "), types.join(", ")) }
}

/// A name with the round brackets that follow it, if any do, and the tokens in them.
pub(crate) fn bracketed(tree: &Tree, name: Span, limit: u32) -> Option<(Span, Vec<Token>)> {
    let mut tokens = tree.tokens(Span { start: name.end, end: limit.max(name.end) });
    if tokens.next().is_none_or(|token| token.kind != TokenKind::OpenParen) {
        return Some((name, Vec::new()));
    }
    let (mut inside, mut depth) = (Vec::new(), 0);
    for token in tokens {
        match token.kind {
            TokenKind::CloseParen if depth == 0 => return Some((name.to(token.span), inside)),
            TokenKind::CloseParen => depth -= 1,
            TokenKind::OpenParen => depth += 1,
            _ => {}
        }
        inside.push(token);
    }
    None
}

pub(crate) fn elements(tokens: &[Token]) -> Option<Vec<Span>> {
    split(tokens).into_iter().map(extent).collect()
}

/// Splits at the commas outside brackets. Inside other brackets `<` and `>` may compare, so they do not count there.
fn split(tokens: &[Token]) -> Vec<&[Token]> {
    let (mut brackets, mut angles) = (0, 0);
    let separates = |token: &Token| {
        match token.kind {
            TokenKind::OpenParen | TokenKind::OpenSquare | TokenKind::OpenBrace => brackets += 1,
            TokenKind::CloseParen | TokenKind::CloseSquare | TokenKind::CloseBrace => brackets -= 1,
            TokenKind::Less if brackets == 0 => angles += 1,
            TokenKind::Greater if brackets == 0 => angles -= 1,
            _ => {}
        }
        token.kind == TokenKind::Comma && brackets == 0 && angles == 0
    };
    if tokens.is_empty() { Vec::new() } else { tokens.split(separates).collect() }
}

fn extent(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.to(tokens.last()?.span))
}
