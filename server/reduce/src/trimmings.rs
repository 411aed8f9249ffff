//! Cuts of what decorates the code: comments, locations, metadata, attribute groups, linkage. One cut for each kind.

use std::collections::BTreeMap;

use cyclens_syntax::llvm::Function;
use cyclens_syntax::{NameKind, Opcode, Phrase, SymbolKind, TokenKind};

use crate::cuts::{Cuts, Edit};
use crate::form::Ir;
use crate::module::{Module, Placed};

/// A module has hundreds of attribute groups, until its functions are gone.
const MOST_GROUPS: usize = 24;

pub fn trimmings(module: &Module) -> Cuts<'_> {
    let mut kinds: BTreeMap<&str, Vec<Edit>> = BTreeMap::new();
    for item in &module.items {
        let mut add = |kind, edit| {
            let is_room = kinds.len() < MOST_GROUPS || kinds.contains_key(kind) || !str::starts_with(kind, '#');
            kinds.entry(if is_room { kind } else { "#" }).or_default().push(edit)
        };
        let phrase = Phrase::whole(&item.tree.text, item.tree.language);
        phrase.comments().for_each(|comment| add("comments", item.trim(comment)));
        match module.ir {
            Ir::Llvm => of_llvm(item, &mut add),
            Ir::Mlir => of_mlir(item, phrase, &mut add),
        }
    }
    Cuts::independent(kinds.into_values().collect())
}

fn of_llvm<'a>(item: &'a Placed, add: &mut impl FnMut(&'a str, Edit)) {
    let tree = &item.tree;
    for op in item.inner_ops() {
        if tree[op].opcode == Opcode::DebugRecord {
            add("!dbg", item.delete(tree[op].span));
        }
        for attachment in tree.instruction(op).into_iter().flat_map(|it| it.attachments()) {
            let mut span = attachment.kind.to(attachment.node);
            span.start = tree.text[..span.start as usize].rfind(',').map_or(span.start, |comma| comma as u32);
            add(&tree[attachment.kind], item.delete(span));
        }
    }
    for symbol in tree.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
        let Ok(function) = Function::read(&tree.text, symbol.header) else { continue };
        function.linkage.into_iter().for_each(|linkage| add("linkage", item.trim(linkage)));
        for attachment in function.properties.attachments {
            add(&tree[attachment.kind], item.trim(attachment.kind.to(attachment.node)));
        }
        for parameter in function.parameters.iter().filter(|parameter| !parameter.attributes.is_empty()) {
            add("parameters' attributes", item.trim(parameter.attributes));
        }
    }
    for name in tree.names.iter().filter(|name| name.kind == NameKind::AttributeGroup && !name.is_definition()) {
        add(&tree[name.span], item.trim(name.span));
    }
}

fn of_mlir<'a>(item: &'a Placed, phrase: Phrase<'a>, add: &mut impl FnMut(&'a str, Edit)) {
    let (mut previous, mut done) = (TokenKind::End, 0);
    for token in phrase.tokens() {
        if token.kind == TokenKind::Trailer {
            add("resources", item.delete(token.span));
        } else if &item.tree[token.span] == "loc" && previous != TokenKind::Equals && token.span.start >= done {
            // After `=` it is the value of an alias or an attribute.
            if let Some(brackets) = phrase.after(token.span.end).pieces().eat(TokenKind::OpenParen) {
                add("locations", item.trim(token.span.to(brackets.span)));
                done = brackets.span.end;
            }
        }
        previous = token.kind;
    }
}
