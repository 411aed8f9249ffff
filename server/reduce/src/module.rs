//! A whole text as trees, with what the cuts ask of it.

use std::collections::HashSet;
use std::ops::Range;

use cyclens_syntax::{NameKind, OpId, Span, SymbolKind, Text, Tree, read_item};

use crate::cuts::Edit;
use crate::form::Ir;

pub struct Module {
    pub ir: Ir,
    pub text: Text,
    pub items: Vec<Placed>,
}

/// An item's tree, and where its text starts.
pub struct Placed {
    pub start: usize,
    pub tree: Tree,
}

impl Module {
    pub fn read(text: &str, ir: Ir) -> Module {
        let text = Text::from(text.to_owned());
        let (mut items, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let tree = read_item(&text.slice(start..text.len()), ir.language());
            let end = start + tree.text.len();
            items.push(Placed { start, tree });
            start = end;
        }
        Module { ir, text, items }
    }

    /// Every function that has a body, with its name.
    pub fn functions(&self) -> impl Iterator<Item = (&Placed, OpId, String)> {
        self.items.iter().flat_map(|item| {
            let bodies = item.tree.symbols.iter().filter(|it| it.kind == SymbolKind::Function && it.is_defined);
            bodies.map(move |symbol| (item, symbol.op, item.tree.bare_name(symbol.name).into_owned()))
        })
    }

    /// The globals that something names, without their sigils.
    pub fn named_globals(&self) -> HashSet<String> {
        let mut named = HashSet::new();
        for Placed { tree, .. } in &self.items {
            let uses = tree.name_ids().filter(|&id| tree[id].kind == NameKind::Global && !tree[id].is_definition());
            named.extend(uses.map(|id| tree.bare_name(id).into_owned()));
        }
        named
    }

    /// From 1.
    pub fn line_of(&self, item: &Placed, span: Span) -> u32 {
        self.text[..item.range(span).start].matches('\n').count() as u32 + 1
    }
}

impl Placed {
    pub fn range(&self, span: Span) -> Range<usize> {
        self.start + span.start as usize..self.start + span.end as usize
    }

    pub fn replace(&self, span: Span, text: impl Into<String>) -> Edit {
        Edit { range: self.range(span), text: text.into() }
    }

    pub fn delete(&self, span: Span) -> Edit {
        self.replace(span, "")
    }

    /// Also takes the spaces before it.
    pub fn trim(&self, span: Span) -> Edit {
        let kept = self.tree.text[..span.start as usize].trim_end_matches([' ', '\t']).len();
        self.delete(Span { start: kept as u32, ..span })
    }

    /// The ops inside other ops, last first, so that users come before what they use.
    pub fn inner_ops(&self) -> impl Iterator<Item = OpId> {
        self.tree.op_ids().rev().filter(|&op| self.tree.parent_op(op).is_some())
    }

    /// The function round an op, and its name.
    pub fn function_of(&self, op: OpId) -> Option<(OpId, String)> {
        let symbol = &self.tree[self.tree[self.tree.region_of(op)].function?];
        Some((symbol.op, self.tree.bare_name(symbol.name).into_owned()))
    }
}
