//! The indices of `getelementptr`, `extractvalue` and `insertvalue`.

use cyclens_syntax::llvm::{Operand, OperandKind, Type, TypeKind, TypeShape, WrittenType};

use super::assumptions::{Assumption, Steps};
use super::checker::{Checked, Checker, Class};
use super::mismatch::{Mismatch, Witness};
use super::parts::SpelledType;
use crate::wording;

impl<'a> Checker<'a> {
    /// Gives the type of the address.
    pub fn address(&self, source: WrittenType, operands: &[Operand]) -> Checked<Type> {
        let Some((base, indices)) = operands.split_first() else { return Ok(Type::UNKNOWN) };
        let mut result = self.require(base.ty, Class::POINTERS, " as its base")?;
        for index in indices {
            let ty = self.require(index.ty, Class::INTEGERS, " as indices")?;
            if let (Some(lanes), Some(_)) = (result.lanes(), ty.lanes()) {
                self.require_same(
                    index.ty,
                    SpelledType::implied(ty.with_lanes(Some(lanes))),
                    "This vector of indices",
                    "",
                )?;
            }
            result = if ty.is_known() { result.with_lanes(result.lanes().or(ty.lanes())) } else { Type::UNKNOWN };
        }
        // The first index steps over whole objects.
        self.walk_address(self.part(source), indices.get(1..).unwrap_or_default()).map(|()| result)
    }

    fn walk_address(&self, mut whole: SpelledType<'a>, indices: &[Operand]) -> Checked {
        for (taken, index) in indices.iter().enumerate() {
            if whole.id.kind() == TypeKind::Named && self.environment.is_none() {
                let steps = Steps::new(indices[taken..].iter().map(|index| self.field_number(index)));
                self.assume(steps.map_or(Assumption::Undecided, |steps| Assumption::Path(whole.id, steps)));
                return Ok(());
            }
            let body = self.body(whole);
            whole = match body.shape().as_deref() {
                Some(TypeShape::Array { element, .. }) => body.sibling(*element),
                Some(TypeShape::Struct { fields, .. }) => match self.field_number(index) {
                    Some(field) => body.sibling(self.field(whole, fields, field, index)?),
                    None if self.may_be_field_number(index) => return Ok(()),
                    None => return Err(self.no_field_number(whole, index).into()),
                },
                _ if body.id.lanes().is_some() => SpelledType::implied(body.id.scalar()),
                _ if !body.id.is_known() => return Ok(()),
                _ => return Err(self.no_parts(whole, index).into()),
            };
        }
        Ok(())
    }

    fn field_number(&self, index: &Operand) -> Option<u64> {
        index.integer(&self.tree.text).filter(|_| index.ty.id == Type::I32).map(|number| u64::from(number as u32))
    }

    /// A vector that repeats one number, or a constant expression, which may fold to one.
    fn may_be_field_number(&self, index: &Operand) -> bool {
        let ty = self.resolved(index.ty);
        !ty.is_known() || ty.scalar() == Type::I32 && index.kind != OperandKind::Local
    }

    /// The member of an aggregate that the indices of `extractvalue` or `insertvalue` lead to.
    pub fn member(&self, aggregate: WrittenType, indices: &[Operand]) -> Checked<SpelledType<'a>> {
        let mut whole = self.part(aggregate);
        for index in indices {
            let (body, number) = (self.body(whole), self.field_number(index));
            whole = match (body.shape().as_deref(), number) {
                (Some(TypeShape::Struct { fields, .. }), Some(field)) => {
                    body.sibling(self.field(whole, fields, field, index)?)
                }
                (Some(&TypeShape::Array { length, element, .. }), Some(number)) if number < length => {
                    body.sibling(element)
                }
                (Some(&TypeShape::Array { length, .. }), Some(_)) => {
                    return Err(self.past_end(whole, length, index).into());
                }
                (_, None) => return Err(self.no_field_number(whole, index).into()),
                _ if !body.id.is_known() => return Ok(body),
                _ => return Err(self.no_parts(whole, index).into()),
            };
        }
        Ok(whole)
    }

    fn field(
        &self,
        whole: SpelledType<'a>,
        fields: &[WrittenType],
        field: u64,
        index: &Operand,
    ) -> Checked<WrittenType> {
        fields.get(field as usize).copied().ok_or_else(|| self.past_end(whole, fields.len() as u64, index).into())
    }

    fn past_end(&self, whole: SpelledType<'a>, length: u64, index: &Operand) -> Mismatch {
        let members = wording::count(length as usize, "member");
        let message = format!("{} has {members}, so none has the index {}.", whole.shown(), self.quoted(index.span));
        self.about(whole, self.mismatch(index.span, message))
    }

    fn no_field_number(&self, whole: SpelledType<'a>, index: &Operand) -> Mismatch {
        let given = self.quoted(index.typed_span());
        let message = format!("An index into {} must be an `i32` constant, not `{given}`.", whole.shown());
        self.about(whole, self.mismatch(index.typed_span(), message).or_write(index.ty.span, "i32"))
    }

    fn no_parts(&self, whole: SpelledType<'a>, index: &Operand) -> Mismatch {
        let message = format!("This index goes into {}, which is no struct or array.", whole.shown());
        self.about(whole, self.mismatch(index.typed_span(), message))
    }

    /// Points at a type's definition, if it is named.
    pub fn about(&self, ty: SpelledType<'a>, mismatch: Mismatch) -> Mismatch {
        match ty.id.name_key() {
            Some(key) => mismatch.witness(Witness::Definition(key), "the type's definition"),
            None => mismatch,
        }
    }
}
