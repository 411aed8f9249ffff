//! An op's operands with their types, what it calls, and the values that its header binds.

use super::operation::Operation;
use super::types::{FunctionType, take_type};
use crate::lexer::TokenKind;
use crate::mlir::lines::is_call_op;
use crate::model::{NameId, NameKind, Role, ValueId};
use crate::phrase::{Phrase, Piece};
use crate::text::Span;
use crate::tree::Tree;

/// A value as an op names it.
#[derive(Clone, Copy, Debug)]
pub struct TypedValue<'a> {
    /// `%a`, or `%a#1`.
    pub span: Span,
    /// None for a name with no definition.
    pub value: Option<ValueId>,
    /// The type that the op writes for it.
    pub type_phrase: Option<Phrase<'a>>,
}

#[derive(Clone, Debug)]
pub struct CallView<'a> {
    /// A symbol, or the value of an indirect call.
    pub callee: NameId,
    pub arguments: Vec<TypedValue<'a>>,
}

/// `%sum = %zero` in an op's header: an argument of its region, and what that starts as.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    pub name: NameId,
    /// The word before the brackets that it stands in, such as `iter_args`. Empty if there is none.
    pub clause: &'a str,
    /// Up to the end of its element, so that an induction variable has all of `%lower to %upper step %step`.
    pub initial: Phrase<'a>,
    /// The value that `initial` starts with.
    pub initial_value: Option<ValueId>,
}

impl<'a> TypedValue<'a> {
    /// The 1 of `%a#1`.
    pub fn result_number(&self, tree: &Tree) -> Option<u32> {
        tree[self.span].rsplit_once('#')?.1.parse().ok()
    }

    /// The elements of a list, each with the type at its place.
    pub(super) fn zip(tree: &Tree, values: Phrase<'a>, types: &[Phrase<'a>]) -> Vec<TypedValue<'a>> {
        let typed = |(index, value): (usize, Phrase)| TypedValue {
            span: value.span,
            value: value_at(tree, value),
            type_phrase: types.get(index).copied(),
        };
        values.list().enumerate().map(typed).collect()
    }
}

/// The name that starts at an offset.
pub(super) fn name_from(tree: &Tree, offset: u32) -> Option<NameId> {
    tree.name_at(offset).filter(|&name| tree[name].span.start == offset)
}

pub(super) fn value_at(tree: &Tree, phrase: Phrase) -> Option<ValueId> {
    tree[name_from(tree, phrase.span.start)?].value()
}

impl<'a> Operation<'a> {
    /// The values that its head uses, in order. Types are those of a function type, of `(%a, %b : i32, f32)`, and
    /// the trailing ones of an op with no results, as long as there is one for each value.
    pub fn operands(self) -> Vec<TypedValue<'a>> {
        let mut operands = self.untyped_operands();
        let mut give = |within: Span, types: Vec<Phrase<'a>>| {
            let place = |offset| operands.partition_point(|operand| operand.span.start < offset);
            let range = place(within.start)..place(within.end);
            if range.len() == types.len() {
                operands[range].iter_mut().zip(types).for_each(|(operand, it)| operand.type_phrase = Some(it));
            }
        };
        let head = self.head();
        match (self.function_type(), self.trailing_types()) {
            (Some(function), _) => give(head.span, function.inputs),
            (None, Some(types)) if self.tree.results(self.id).next().is_none() && !self.tree[self.id].has_regions => {
                give(head.span, type_list(types).unwrap_or_default())
            }
            _ => {}
        }
        for brackets in head.pieces().filter(|piece| piece.kind == TokenKind::OpenParen) {
            let Some((values, types)) = brackets.inside().split_once(TokenKind::Colon) else { continue };
            match type_list(types) {
                Some(types) => give(values.span, types),
                None => brackets
                    .inside()
                    .list()
                    .filter_map(|it| it.split_once(TokenKind::Colon))
                    .for_each(|(value, types)| give(value.span, type_list(types).unwrap_or_default())),
            }
        }
        operands
    }

    /// The values that it defines, each with how many results it stands for: 2 for `%a:2`.
    pub fn results(self) -> impl Iterator<Item = (ValueId, u32)> + use<'a> {
        let Operation { tree, id } = self;
        tree.results(id).map(move |value| {
            let after_name = tree[value].name.map(|name| tree.phrase(tree[id].span).after(tree[name].span.end));
            let mut words = after_name.into_iter().flat_map(Phrase::words);
            let count = words.next().filter(|&word| word == ":").and_then(|_| words.next()?.parse().ok());
            (value, count.unwrap_or(1))
        })
    }

    fn untyped_operands(self) -> Vec<TypedValue<'a>> {
        let uses = self.tree.names_of(self.id).iter().filter(|it| it.kind == NameKind::Value && it.role == Role::Use);
        let op = self.tree.phrase(self.tree[self.id].span);
        uses.map(|name| {
            let number = op.after(name.span.end).tokens().next().filter(|next| next.kind == TokenKind::Hash);
            let number = number.filter(|next| self.tree[next.span][1..].starts_with(|c: char| c.is_ascii_digit()));
            let span = number.map_or(name.span, |number| name.span.to(number.span));
            TypedValue { span, value: name.value(), type_phrase: None }
        })
        .collect()
    }

    /// What an op that calls names first, and the values that it passes.
    pub fn call(self) -> Option<CallView<'a>> {
        let mut names = self.tree[self.id].names.iter();
        let symbol = names.clone().find(|&name| self.tree[name].role == Role::Callee);
        let is_indirect = is_call_op(self.name()) || self.name().ends_with("call_indirect");
        let pointer = || names.find(|&name| self.tree[name].role == Role::Use).filter(|_| is_indirect);
        let callee = symbol.or_else(pointer)?;
        let mut arguments = self.operands();
        if self.is_generic() {
            arguments.retain(|argument| argument.span.start != self.tree[callee].span.start);
            return Some(CallView { callee, arguments });
        }
        let list = self.head().after(self.tree[callee].span.end).pieces().eat(TokenKind::OpenParen);
        if let Some(list) = list {
            let types = self.trailing_types().and_then(|types| types.list().last());
            let function = types.and_then(FunctionType::read);
            arguments = TypedValue::zip(self.tree, list.inside(), &function.map_or(Vec::new(), |it| it.inputs));
        }
        Some(CallView { callee, arguments })
    }

    /// Each `%name = ...` of its head, outermost or in one pair of brackets.
    pub fn bindings(self) -> Vec<Binding<'a>> {
        let mut bindings: Vec<Binding> = self.bindings_in(self.head(), "").collect();
        let mut previous: Option<Piece> = None;
        for piece in self.head().pieces() {
            if matches!(piece.kind, TokenKind::OpenParen | TokenKind::OpenSquare) {
                let clause = previous.filter(|it| it.kind == TokenKind::Word).map_or("", Piece::as_str);
                bindings.extend(self.bindings_in(piece.inside(), clause));
            }
            previous = Some(piece);
        }
        bindings.sort_by_key(|binding| binding.name);
        bindings
    }

    fn bindings_in(self, list: Phrase<'a>, clause: &'a str) -> impl Iterator<Item = Binding<'a>> {
        list.list().filter_map(move |element| {
            let (before, initial) = element.split_once(TokenKind::Equals)?;
            let name = before.pieces().filter(|piece| piece.kind == TokenKind::Percent).last()?;
            let name = name_from(self.tree, name.span.start)?;
            Some(Binding { name, clause, initial, initial_value: value_at(self.tree, initial) })
        })
    }
}

/// None unless every element is one whole type.
fn type_list(list: Phrase<'_>) -> Option<Vec<Phrase<'_>>> {
    list.list().map(|element| take_type(&mut element.pieces()).filter(|it| it.span == element.span)).collect()
}
