//! The checker's state, and the two questions that every rule asks: are two types the same, and is one of a class?

use std::cell::RefCell;

use cyclens_syntax::llvm::{Type, TypeKind, WrittenType};
use cyclens_syntax::{OpId, Span, Tree};
use foldhash::HashMap;

use super::assumptions::Assumption;
use super::mismatch::{Mismatch, Witness};
use super::parts::{Environment, SpelledType};
use crate::wording;

/// Boxed, so that the usual result fits a register.
pub(super) type Checked<T = ()> = Result<T, Box<Mismatch>>;

pub(super) struct Checker<'a> {
    pub tree: &'a Tree,
    /// None while the item is checked alone.
    pub environment: Option<&'a dyn Environment<'a>>,
    pub assumptions: RefCell<Vec<Assumption>>,
    pub op: OpId,
    /// Of the function being checked.
    pub result: WrittenType,
    pub parameters: Vec<WrittenType>,
    /// The index of the value that is its first parameter.
    pub first_parameter: usize,
    /// What each `extractvalue` gives.
    pub members: HashMap<OpId, SpelledType<'a>>,
}

/// A set of types that an operand must be in.
#[derive(Clone, Copy)]
pub(super) struct Class {
    pub description: &'static str,
    pub has: fn(Type) -> bool,
}

impl Class {
    pub const INTEGER: Class = Class { description: "an integer", has: |ty| is_scalar(ty, TypeKind::Integer) };
    pub const POINTER: Class = Class { description: "a pointer", has: |ty| is_scalar(ty, TypeKind::Pointer) };
    pub const INTEGERS: Class = Class { description: "integers", has: |ty| ty.kind() == TypeKind::Integer };
    pub const FLOATS: Class = Class { description: "floating-point values", has: |ty| ty.kind() == TypeKind::Float };
    pub const POINTERS: Class = Class { description: "pointers", has: |ty| ty.kind() == TypeKind::Pointer };
    pub const VECTOR: Class = Class { description: "a vector", has: |ty| ty.lanes().is_some() };
}

#[inline]
pub(super) fn is_scalar(ty: Type, kind: TypeKind) -> bool {
    ty.kind() == kind && ty.lanes().is_none()
}

impl<'a> Checker<'a> {
    pub fn new(tree: &'a Tree, environment: Option<&'a dyn Environment<'a>>) -> Checker<'a> {
        let (assumptions, result, parameters, members) = Default::default();
        Checker { tree, environment, assumptions, op: OpId::new(0), result, parameters, first_parameter: 0, members }
    }

    #[inline]
    pub fn part(&self, ty: WrittenType) -> SpelledType<'a> {
        SpelledType { id: ty.id, span: ty.span, text: &self.tree.text, shapes: None }
    }

    pub fn assume(&self, assumption: Assumption) {
        self.assumptions.borrow_mut().push(assumption);
    }

    /// The module's definitions. Without them, the item is marked to be checked again.
    pub fn definitions(&self) -> Option<&'a dyn Environment<'a>> {
        if self.environment.is_none() {
            self.assume(Assumption::Undecided);
        }
        self.environment
    }

    /// The type with no name that stands for another. Unknown where that cannot be told.
    #[inline(always)]
    pub fn resolved(&self, ty: WrittenType) -> Type {
        if ty.id.kind() == TypeKind::Named { self.resolved_part(self.part(ty)).id } else { ty.id }
    }

    #[cold]
    fn resolved_part(&self, part: SpelledType<'a>) -> SpelledType<'a> {
        self.definitions().map_or(SpelledType::implied(Type::UNKNOWN), |environment| part.resolved(environment))
    }

    /// The type with its parts: for a named one, its definition.
    pub fn body(&self, part: SpelledType<'a>) -> SpelledType<'a> {
        match part.id.kind() {
            TypeKind::Named => self.definitions().map_or(SpelledType::implied(Type::UNKNOWN), |it| part.body(it)),
            _ => part,
        }
    }

    /// Whether two types are different for certain.
    #[inline]
    pub fn differ(&self, a: SpelledType<'a>, b: SpelledType<'a>) -> bool {
        a.id != b.id && self.differ_in_spelling_and_meaning(a, b)
    }

    #[cold]
    fn differ_in_spelling_and_meaning(&self, a: SpelledType<'a>, b: SpelledType<'a>) -> bool {
        if !a.id.is_known() || !b.id.is_known() || !a.id.has_names() && !b.id.has_names() {
            return a.id.is_known() && b.id.is_known();
        }
        let Some(environment) = self.definitions() else { return false };
        let (a, b) = (a.resolved(environment), b.resolved(environment));
        let is_certain = || a.id.kind() != b.id.kind() || a.is_canonical(environment) && b.is_canonical(environment);
        a.id != b.id && a.id.is_known() && b.id.is_known() && is_certain()
    }

    /// Gives the type, resolved. `role` is what the op needs it as: empty, or such as " as its index".
    #[inline(always)]
    pub fn require(&self, ty: WrittenType, class: Class, role: &str) -> Checked<Type> {
        let resolved = self.resolved(ty);
        if (class.has)(resolved) || !resolved.is_known() {
            Ok(resolved)
        } else {
            Err(self.outside(ty, class, role).into())
        }
    }

    #[cold]
    pub fn outside(&self, ty: WrittenType, class: Class, role: &str) -> Mismatch {
        self.mismatch(ty.span, format!("This needs {}{role}, not {}.", class.description, self.part(ty).shown()))
    }

    /// `subject` is what must have the type `wanted`, as in "The second value".
    #[inline]
    pub fn require_same(
        &self,
        ty: WrittenType,
        wanted: SpelledType<'a>,
        subject: &str,
        caption: &'static str,
    ) -> Checked {
        if self.differ(self.part(ty), wanted) {
            Err(self.different(ty, wanted, subject, caption).into())
        } else {
            Ok(())
        }
    }

    #[cold]
    pub fn different(
        &self,
        ty: WrittenType,
        wanted: SpelledType<'a>,
        subject: &str,
        caption: &'static str,
    ) -> Mismatch {
        let message = format!("{subject} must have type {}, not {}.", wanted.shown(), self.part(ty).shown());
        let mut mismatch = self.mismatch(ty.span, message);
        if let Some(spelling) = wanted.spelling() {
            mismatch = mismatch.or_write(ty.span, spelling);
        }
        if wanted.shapes.is_none() && !wanted.span.is_empty() {
            mismatch = mismatch.witness(Witness::InItem(wanted.span), caption);
            if let Some(spelling) = self.part(ty).spelling().filter(|_| self.tree[self.op].span.covers(wanted.span)) {
                mismatch = mismatch.or_write(wanted.span, spelling);
            }
        }
        mismatch
    }

    /// At `span`, or at the opcode if that is empty.
    pub fn mismatch(&self, span: Span, message: String) -> Mismatch {
        Mismatch::new(self.op, if span.is_empty() { self.tree[self.op].name } else { span }, message)
    }

    /// As a message shows a value.
    pub fn quoted(&self, span: Span) -> String {
        let text = &self.tree[span];
        wording::shortened(&text[..cyclens_syntax::line_end(text, 0)]).into_owned()
    }

    #[inline]
    pub fn alignment(&self, span: Span) -> Checked {
        const LARGEST: u64 = 1 << 32;
        let written = &self.tree[span];
        if matches!(written.as_bytes(), [b'1' | b'2' | b'4' | b'8']) {
            return Ok(());
        }
        let hexadecimal = || u64::from_str_radix(written.strip_prefix("u0x")?, 16).ok();
        let alignment = written.parse().ok().or_else(hexadecimal).unwrap_or(u64::MAX);
        if alignment.is_power_of_two() && alignment <= LARGEST {
            return Ok(());
        }
        let message = format!("An alignment must be a power of two, up to 2^32, and {} is not.", self.quoted(span));
        // A larger one would promise more than the author did.
        Err(self
            .mismatch(span, message)
            .or_write(span, (1u64 << alignment.clamp(1, LARGEST).ilog2()).to_string())
            .into())
    }
}
