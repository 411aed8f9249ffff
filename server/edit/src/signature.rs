//! What an MLIR edge passes and what a block takes, as they are written.

use cyclens_syntax::mlir::{BlockHeader, Destination, Operation, TypedValue};
use cyclens_syntax::{BlockId, NameId, OpId, Span, Tree};

use crate::patch::Patch;

/// `^next(%a, %b : i32, f32)` in a branch, or `^next(%a: i32, %b: f32)` as a label.
pub struct Signature {
    /// From the `^` to the `)`.
    pub span: Span,
    pub values: Vec<Span>,
    pub types: Vec<Span>,
    /// In a label, each argument with its type and location.
    pub arguments: Vec<Span>,
}

impl Signature {
    /// None for a branch in generic form, whose operands are elsewhere.
    pub fn of_edges(tree: &Tree, branch: OpId) -> Option<Vec<(NameId, Signature)>> {
        let destinations = Some(Operation::new(tree, branch)).filter(|op| !op.is_generic())?.branch()?.destinations;
        let signature = |to: Destination| {
            let (values, types) = spans(&to.arguments)?;
            Some((to.name, Signature { span: to.span, values, types, arguments: Vec::new() }))
        };
        destinations.into_iter().map(signature).collect()
    }

    pub fn of_label(tree: &Tree, block: BlockId) -> Option<Signature> {
        let BlockHeader { span, arguments, .. } = BlockHeader::of(tree, block)?;
        Some(Signature {
            span,
            values: arguments.iter().map(|it| it.name).collect::<Option<_>>()?,
            types: arguments.iter().map(|it| it.type_phrase.span).collect(),
            arguments: arguments.iter().map(|it| it.span).collect(),
        })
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
pub fn successor(label: &str, values: &[&str], types: &[&str]) -> String {
    if values.is_empty() { label.to_owned() } else { format!("{label}({} : {})", values.join(", "), types.join(", ")) }
}

/// Where some values are, and where their types. None if one has no type.
pub(crate) fn spans<'a>(values: impl IntoIterator<Item = &'a TypedValue<'a>>) -> Option<(Vec<Span>, Vec<Span>)> {
    values.into_iter().map(|value| Some((value.span, value.type_phrase?.span))).collect()
}
