//! What a split reads from an item's text because its summary does not say it.

use std::borrow::Cow;

use cyclens_db::summary::Definition;
use cyclens_edit::declarations::parameter_list;
use cyclens_syntax::llvm::{self, AttributeGroup, AttributeKind, Function, Global, OperandKind, TypeShape};
use cyclens_syntax::{Language, Span, SymbolKind, names};

pub(crate) enum Attribute<'a> {
    /// `"name"="value"`.
    Pair(Cow<'a, str>, Cow<'a, str>),
    /// `#0`.
    Group(&'a str),
}

/// The string attributes and groups of a function, or of an attribute group.
pub(crate) fn attributes<'a>(text: &'a str, definition: &Definition) -> Vec<Attribute<'a>> {
    let list = match definition.symbol_kind {
        SymbolKind::Function => Function::read(text, definition.header).map(|function| function.attributes),
        _ => AttributeGroup::read(text, definition.header).map(|group| group.attributes),
    };
    let bare = |string| names::bare(string, Language::Llvm);
    let listed = llvm::attributes(text, list.unwrap_or_default()).filter_map(|attribute| match attribute.kind {
        AttributeKind::Group => Some(Attribute::Group(attribute.name)),
        AttributeKind::String => Some(Attribute::Pair(bare(attribute.name), bare(attribute.value?))),
        AttributeKind::Word => None,
    });
    listed.collect()
}

pub(crate) fn is_function_alias(text: &str, definition: &Definition) -> bool {
    definition.symbol_kind == SymbolKind::GlobalAlias
        && Global::read(text, definition.header).is_ok_and(|alias| parameter_list(text, &alias).is_some())
}

/// A variable whose initializer is written as an array.
pub(crate) struct Array {
    /// The N of `[N x type]`.
    pub length: Span,
    pub elements: Vec<Span>,
}

pub(crate) fn array(text: &str, definition: &Definition) -> Option<Array> {
    let variable = Global::read(text, definition.header).ok()?;
    let TypeShape::Array { length_span, .. } = variable.value_type.shape(text)? else { return None };
    let elements = variable.value.filter(|value| value.kind == OperandKind::Array)?.constant(text)?.parts;
    Some(Array { length: length_span, elements: elements.iter().map(|element| element.typed_span()).collect() })
}
