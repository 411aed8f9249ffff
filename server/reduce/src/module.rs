//! A whole text as trees, with what the reductions ask of it.

use std::sync::OnceLock;

use cyclens_syntax::{Language, NameKind, OpId, Role, Span, SymbolKind, Text, Tree, read_item};
use foldhash::HashSet;

use crate::candidate::Candidate;
use crate::code::values::Values;
use crate::form::{Form, Ir};

pub struct Module {
    pub form: Form,
    pub text: Text,
    /// Empty for [`Form::Lines`].
    pub items: Vec<Item>,
    /// For each line, the original's.
    pub(crate) lines: Vec<u32>,
    /// The function that the fault is probably in.
    pub(crate) suspect_function: Option<String>,
    /// Where the ops start that it is probably in.
    pub(crate) suspect_offsets: Vec<usize>,
    /// Whether it has a declaration, a type or the like that nothing names.
    pub(crate) has_unused: OnceLock<bool>,
    called: OnceLock<HashSet<String>>,
}

/// An item's tree, and where its text starts.
pub struct Item {
    pub start: usize,
    pub tree: Tree,
    values: OnceLock<Values>,
}

impl Module {
    pub fn read(text: &str, ir: Ir) -> Module {
        Module::of(Candidate::original(text), Form::Ir(ir))
    }

    pub(crate) fn of(Candidate { text, lines }: Candidate, form: Form) -> Module {
        let (text, mut items, mut start) = (Text::from(text), Vec::new(), 0);
        while let Form::Ir(ir) = form
            && start < text.len()
        {
            let tree = read_item(&text.slice(start..text.len()), ir.language());
            let end = start + tree.text.len();
            items.push(Item { start, tree, values: OnceLock::new() });
            start = end;
        }
        let (suspect_function, suspect_offsets, has_unused, called) = Default::default();
        Module { form, text, items, lines, suspect_function, suspect_offsets, has_unused, called }
    }

    pub(crate) fn candidate(&self) -> Candidate {
        Candidate { text: self.text.to_string(), lines: self.lines.clone() }
    }

    /// Every function that has a body, with its name.
    pub fn functions(&self) -> impl Iterator<Item = (&Item, OpId, String)> {
        self.items.iter().flat_map(|item| {
            let bodies = item.tree.symbols.iter().filter(|it| it.kind == SymbolKind::Function && it.is_defined);
            bodies.map(move |symbol| (item, symbol.op, item.tree.bare_name(symbol.name).into_owned()))
        })
    }

    /// Whether some op relies on a function's type. In MLIR any that names it may.
    pub(crate) fn is_called(&self, function: &str) -> bool {
        let called = self.called.get_or_init(|| {
            let mut called = HashSet::default();
            for Item { tree, .. } in &self.items {
                let relies = |role| role == Role::Callee || tree.language == Language::Mlir && role != Role::Definition;
                let uses = tree.name_ids().filter(|&id| tree[id].kind == NameKind::Global && relies(tree[id].role));
                called.extend(uses.map(|id| tree.bare_name(id).into_owned()));
            }
            called
        });
        called.contains(function)
    }

    /// From 1.
    pub fn line_of(&self, item: &Item, span: Span) -> u32 {
        self.text[..item.place(span).start as usize].matches('\n').count() as u32 + 1
    }
}

impl Item {
    /// A span of the item as one of the whole text.
    pub fn place(&self, span: Span) -> Span {
        Span { start: self.start as u32 + span.start, end: self.start as u32 + span.end }
    }

    /// The ops inside other ops, last first.
    pub fn inner_ops(&self) -> impl Iterator<Item = OpId> {
        self.tree.op_ids().rev().filter(|&op| self.tree.parent_op(op).is_some())
    }

    pub(crate) fn values(&self) -> &Values {
        self.values.get_or_init(|| Values::new(&self.tree))
    }
}
