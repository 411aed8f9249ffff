//! An operand against the type that is written for it: a name against its definition, a constant against its form.

use cyclens_syntax::llvm::{Lanes, Operand, OperandKind, Type, TypeKind, TypeShape, WrittenType};
use cyclens_syntax::names::Key;
use cyclens_syntax::names::key;
use cyclens_syntax::{Language, NameKind, Opcode, Origin, Span, ValueId};

use super::assumptions::Assumption;
use super::checker::{Checked, Checker, is_scalar};
use super::mismatch::{Mismatch, Witness};
use super::parts::SpelledType;
use crate::wording;

impl<'a> Checker<'a> {
    #[inline(always)]
    pub fn value_type(&self, value: ValueId) -> SpelledType<'a> {
        let unknown = SpelledType::implied(Type::UNKNOWN);
        match self.tree[value].origin {
            Origin::Result(op) => match self.tree.result_type(op) {
                ty if ty.id.is_known() => self.part(ty),
                _ => self.members.get(&op).copied().unwrap_or(unknown),
            },
            _ => {
                let parameter = self.parameters.get(value.index().wrapping_sub(self.first_parameter));
                parameter.map_or(unknown, |&ty| self.part(ty))
            }
        }
    }

    #[inline]
    pub fn operand(&self, operand: &Operand) -> Checked {
        match operand.kind {
            OperandKind::Local => self.local(operand),
            OperandKind::Integer if is_scalar(operand.ty.id, TypeKind::Integer) => Ok(()),
            _ => self.constant(operand),
        }
    }

    #[inline(always)]
    fn local(&self, operand: &Operand) -> Checked {
        let Some(name) = operand.name.map(|name| &self.tree[name]) else { return Ok(()) };
        match name.value() {
            Some(value) if self.value_type(value).id != operand.ty.id && !name.uncertain => {
                self.misused(operand, value)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn misused(&self, operand: &Operand, value: ValueId) -> Checked {
        let (defined, used) = (self.value_type(value), self.part(operand.ty));
        // A call's named type may be that of its callee.
        if !self.differ(defined, used) || self.body(defined).id.kind() == TypeKind::Function {
            return Ok(());
        }
        let message =
            format!("{} has type {}, but is used as {}.", self.quoted(operand.span), defined.shown(), used.shown());
        let definition = match self.tree[value] {
            cyclens_syntax::Value { name: Some(name), .. } => self.tree[name].span,
            cyclens_syntax::Value { origin: Origin::Result(op), .. } => self.tree.op_anchor(op),
            _ => defined.span,
        };
        let mismatch = self.mismatch(operand.span, message).witness(Witness::InItem(definition), "its definition");
        Err(retyped(mismatch, operand, defined).into())
    }

    fn constant(&self, operand: &Operand) -> Checked {
        use OperandKind::*;
        // These have every type that a value can have, and so need no name resolved.
        if matches!(operand.kind, Undef | Poison | Zero | Metadata | InlineAsm) {
            return Ok(());
        }
        let ty = self.resolved(operand.ty);
        let (fits, form) = match operand.kind {
            Array | Vector | Struct | PackedStruct | Bytes | Splat => return self.aggregate(operand),
            Expression(opcode) => return self.expression(operand, opcode),
            Global if is_scalar(ty, TypeKind::Pointer) => return self.global(operand, ty),
            Integer => (is_scalar(ty, TypeKind::Integer), "an integer"),
            Float => (is_scalar(ty, TypeKind::Float), "a floating-point number"),
            Bool => (ty == Type::I1, "an `i1`"),
            NoToken => (ty == Type::TOKEN, "a token"),
            _ => (is_scalar(ty, TypeKind::Pointer), "a pointer"),
        };
        if fits || !ty.is_known() { Ok(()) } else { Err(self.misfit(operand, ty, form).into()) }
    }

    #[cold]
    fn misfit(&self, operand: &Operand, ty: Type, form: &str) -> Mismatch {
        let (value, shown) = (self.quoted(operand.span), self.part(operand.ty).shown());
        let mismatch = self.mismatch(operand.span, format!("`{value}` is {form}, but its type is {shown}."));
        let number = match operand.kind {
            OperandKind::Null => Some(0),
            OperandKind::Float => {
                value.parse::<f64>().ok().filter(|it| it.fract() == 0.0 && it.abs() < 1e15).map(|it| it as i128)
            }
            _ => operand.integer(&self.tree.text),
        };
        let scalar = number.and_then(|number| match ty.kind() {
            TypeKind::Integer => Some(number.to_string()),
            // Beyond this, some floating-point type could not hold it exactly, and LLVM would refuse it.
            TypeKind::Float => (number.abs() <= 256 && ty.width() <= Some(64)).then(|| format!("{number}.0")),
            TypeKind::Pointer => (number == 0).then(|| "null".to_owned()),
            _ => None,
        });
        match (scalar, ty.lanes(), ty.scalar().spelling()) {
            (Some(scalar), None, _) => mismatch.or_write(operand.span, scalar),
            _ if number == Some(0) => mismatch.or_write(operand.span, "zeroinitializer"),
            (Some(scalar), _, Some(element)) => mismatch.or_write(operand.span, format!("splat ({element} {scalar})")),
            _ if operand.kind == OperandKind::Global => mismatch.or_write(operand.ty.span, "ptr"),
            _ => mismatch,
        }
    }

    fn global(&self, operand: &Operand, pointer: Type) -> Checked {
        let Some((key, defined)) = self.contradiction(operand.span, pointer) else { return Ok(()) };
        let (name, used) = (self.quoted(operand.span), self.part(operand.ty).shown());
        let mismatch =
            self.mismatch(operand.span, format!("{name} has type {}, but is used as {used}.", defined.shown()));
        Err(retyped(mismatch.witness(Witness::Definition(key), "its definition"), operand, defined).into())
    }

    /// The key and the declared type of a global, if that is not the one assumed.
    pub fn contradiction(&self, name: Span, assumed: Type) -> Option<(Key, SpelledType<'a>)> {
        let key = key(&self.tree[name], NameKind::Global, Language::Llvm);
        let assumption = Assumption::Global(key, assumed);
        let Some(environment) = self.environment else {
            self.assume(assumption);
            return None;
        };
        (!assumption.holds(environment)).then(|| Some((key, environment.declaration(key)?.into())))?
    }

    fn aggregate(&self, operand: &Operand) -> Checked {
        let (whole, text) = (self.part(operand.ty), &*self.tree.text);
        let body = self.body(whole);
        let shape = body.shape();
        let (length, element, fields) = match (operand.kind, shape.as_deref(), body.id.lanes()) {
            (OperandKind::Array | OperandKind::Bytes, Some(&TypeShape::Array { length, element, .. }), _) => {
                (length, Some(body.sibling(element)), &[][..])
            }
            (OperandKind::Vector, _, Some(Lanes { count, is_scalable: false })) => {
                (u64::from(count), Some(SpelledType::implied(body.id.scalar())), &[][..])
            }
            (OperandKind::Splat, _, Some(_)) => (1, Some(SpelledType::implied(body.id.scalar())), &[][..]),
            (
                kind @ (OperandKind::Struct | OperandKind::PackedStruct),
                Some(TypeShape::Struct { is_packed, fields }),
                _,
            ) if *is_packed == (kind == OperandKind::PackedStruct) => (fields.len() as u64, None, &fields[..]),
            _ if !body.id.is_known() => return Ok(()),
            _ => return Err(self.about(whole, self.wrong_form(operand)).into()),
        };
        let (mut count, mut result) = (0, Ok(()));
        let mut check = |part: Operand| {
            let wanted = element.or_else(|| fields.get(count).map(|&field| body.sibling(field)));
            if let (Ok(()), Some(wanted)) = (&result, wanted) {
                let is_same = self.require_same(part.ty, wanted, "This element", "the type that it must have");
                result = is_same.map_err(|it| self.about(whole, *it).into()).and_then(|()| self.operand(&part));
            }
            count += 1;
        };
        let count = match operand.byte_count(text) {
            Some(_) if element.is_some_and(|it| self.differ(it, SpelledType::implied(Type::integer(8)))) => {
                return Err(self.wrong_form(operand).into());
            }
            Some(bytes) => bytes,
            None if operand.each_part(text, &mut check).is_none() => return Ok(()),
            None => count as u64,
        };
        if count == length { result } else { Err(self.wrong_length(operand, body, length, count).into()) }
    }

    fn wrong_form(&self, operand: &Operand) -> Mismatch {
        let form = match operand.kind {
            OperandKind::Array => "an array",
            OperandKind::Bytes => "an array of `i8`",
            OperandKind::Struct => "a struct that is not packed",
            OperandKind::PackedStruct => "a packed struct",
            _ => "a vector",
        };
        self.mismatch(
            operand.span,
            format!("This constant is {form}, but its type is {}.", self.part(operand.ty).shown()),
        )
    }

    fn wrong_length(&self, operand: &Operand, body: SpelledType<'a>, length: u64, count: u64) -> Mismatch {
        let whole = self.part(operand.ty);
        let elements = wording::count(count as usize, "element");
        let message = format!("This constant has {elements}, but its type {} has {length}.", whole.shown());
        let mismatch = self.about(whole, self.mismatch(operand.span, message));
        let lanes = whole.id.lanes().map(|lanes| Lanes { count: count as u32, ..lanes });
        match (whole.shape().as_deref(), body.id.with_lanes(lanes).spelling()) {
            (Some(&TypeShape::Array { length_span, .. }), _) => mismatch.or_write(length_span, count.to_string()),
            (_, Some(vector)) if lanes.is_some() => mismatch.or_write(whole.span, vector),
            _ => mismatch,
        }
    }

    fn expression(&self, operand: &Operand, opcode: Opcode) -> Checked {
        let Some(constant) = operand.constant(&self.tree.text) else { return Ok(()) };
        constant.parts.iter().try_for_each(|part| self.operand(part))?;
        let result: WrittenType = match (constant.written_type, &constant.parts[..]) {
            (Some(to), [from]) if opcode.is_cast() => self.cast(opcode, constant.keyword, from.ty, to).map(|()| to)?,
            (Some(source), parts) => WrittenType { id: self.address(source, parts)?, span: Span::default() },
            (None, [left, right]) if opcode.is_binary() => {
                self.require_same(right.ty, self.part(left.ty), "The second operand", "the first operand's type")?;
                if matches!(opcode, Opcode::ICmp | Opcode::FCmp) { WrittenType::default() } else { left.ty }
            }
            _ => return Ok(()),
        };
        let (given, used) = (self.part(result), self.part(operand.ty));
        if !self.differ(given, used) {
            return Ok(());
        }
        let message = format!("This expression has type {}, but is used as {}.", given.shown(), used.shown());
        Err(retyped(self.mismatch(constant.keyword, message), operand, given).into())
    }
}

/// Proposes to write the type that an operand has.
fn retyped(mismatch: Mismatch, operand: &Operand, actual: SpelledType) -> Mismatch {
    match actual.spelling() {
        Some(spelling) => mismatch.or_write(operand.ty.span, spelling),
        None => mismatch,
    }
}
