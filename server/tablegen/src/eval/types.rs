//! Which types convert to which, and the conversions.

use smallvec::SmallVec;

use crate::records::{RecordId, Records};
use crate::values::{ANY, BIT, BITS, Bang, INT, Parts, Tag, Type, UNKNOWN, UNSET, Value};

impl Records {
    pub(crate) fn classes_of(&self, ty: Type) -> impl Iterator<Item = RecordId> {
        let classes = if self.values.tag(ty) == Tag::RecordType { self.values.parts(ty) } else { &[] };
        classes.iter().filter_map(|&class| self.as_def(class))
    }

    fn inherits(&self, class: RecordId, ancestor: RecordId) -> bool {
        class == ancestor || self.template(class).ancestors.binary_search(&ancestor).is_ok()
    }

    pub(crate) fn has_class(&self, ty: Type, class: RecordId) -> bool {
        self.classes_of(ty).any(|own| self.inherits(own, class))
    }

    pub(crate) fn class_value(&mut self, class: RecordId) -> Value {
        self.values.make(Tag::Def(class.0), ANY, &[])
    }

    pub(crate) fn def_value(&mut self, def: RecordId) -> Value {
        self.values.make(Tag::Def(def.0), self.get(def).parents, &[])
    }

    pub(crate) fn record_type(&mut self, classes: &[RecordId]) -> Type {
        self.spend(classes.len() * classes.len());
        let is_implied = |class| classes.iter().any(|&other| other != class && self.inherits(other, class));
        let mut own: SmallVec<[RecordId; 4]> = classes.iter().copied().filter(|&class| !is_implied(class)).collect();
        own.sort_unstable();
        own.dedup();
        let parts: Parts = own.into_iter().map(|class| self.class_value(class)).collect();
        self.values.make(Tag::RecordType, ANY, &parts)
    }

    /// The types inside as many lists as both have.
    fn innermost(&self, mut a: Type, mut b: Type) -> (Type, Type, usize) {
        let mut levels = 0;
        while let (Some(inner_a), Some(inner_b)) = (self.values.element_type(a), self.values.element_type(b)) {
            (a, b, levels) = (inner_a, inner_b, levels + 1);
        }
        (a, b, levels)
    }

    /// Whether every value of a type is, as it stands, one of another.
    pub(crate) fn is_a(&self, from: Type, to: Type) -> bool {
        let (from, to, _) = self.innermost(from, to);
        from == to
            || (self.values.tag(from) == Tag::RecordType
                && self.values.tag(to) == Tag::RecordType
                && self.classes_of(to).all(|class| self.has_class(from, class)))
    }

    pub(crate) fn converts_to(&self, from: Type, to: Type) -> bool {
        let (from, to, _) = self.innermost(from, to);
        match (self.values.tag(from), self.values.tag(to)) {
            (Tag::AnyType, _) | (_, Tag::AnyType) => true,
            (Tag::BitType | Tag::BitsType(_), Tag::IntType) | (Tag::IntType, Tag::BitType | Tag::BitsType(_)) => true,
            (Tag::BitType, Tag::BitsType(1)) | (Tag::BitsType(1), Tag::BitType) => true,
            _ => self.is_a(from, to),
        }
    }

    /// The type of a list, or of a choice, of values of both types.
    pub(crate) fn common_type(&mut self, a: Type, b: Type) -> Type {
        match (self.values.tag(a), self.values.tag(b)) {
            _ if a == b => a,
            (Tag::AnyType, _) => b,
            (_, Tag::AnyType) => a,
            (Tag::RecordType, Tag::RecordType) => {
                let all = self.classes_of(a).flat_map(|class| self.template(class).ancestors.iter().copied());
                let shared: SmallVec<[RecordId; 8]> =
                    self.classes_of(a).chain(all).filter(|&class| self.has_class(b, class)).collect();
                self.record_type(&shared)
            }
            _ if self.converts_to(a, b) => b,
            _ if self.converts_to(b, a) => a,
            (Tag::ListType, Tag::ListType) => {
                let (a, b, levels) = self.innermost(a, b);
                let inner = self.common_type(a, b);
                (0..levels).fold(inner, |ty, _| self.values.list_type(ty))
            }
            _ => ANY,
        }
    }

    /// The type of a field of values of a type. It is unknown, rather than wrong, if they have no such field.
    pub(crate) fn field_type(&mut self, of: Value, name: Value) -> Type {
        let owners: SmallVec<[RecordId; 4]> = match self.as_def(of) {
            Some(def) => [def].into_iter().collect(),
            None => self.classes_of(self.values.ty(of)).collect(),
        };
        owners.into_iter().find_map(|owner| self.find_field(owner, name)).map_or(ANY, |field| field.ty)
    }

    pub(crate) fn bit(&mut self, of: Value, index: usize) -> Value {
        match self.values.tag(of) {
            Tag::Unset => UNSET,
            Tag::Unknown => UNKNOWN,
            Tag::Int(number) => BITS[(index < 64 && number >> index & 1 == 1) as usize],
            Tag::Bits => self.values.parts(of).get(index).copied().unwrap_or(UNKNOWN),
            _ if self.values.ty(of) == BIT => of,
            _ => self.values.make(Tag::BitOf(index as u32), BIT, &[of]),
        }
    }

    /// The value as one of a type, if that can be told now.
    pub(crate) fn convert(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.values.ty(value);
        match (self.values.tag(value), self.values.tag(to)) {
            _ if from == to => Some(value),
            (Tag::Unset | Tag::Unknown, _) | (_, Tag::AnyType) => Some(value),
            (Tag::Bit(_) | Tag::Bits, Tag::IntType) => Some(self.values.int(self.values.as_int(value)?)),
            (Tag::Int(number @ 0..=1), Tag::BitType) => Some(BITS[number as usize]),
            (Tag::Int(number), Tag::BitsType(width)) => {
                let fits = width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1);
                fits.then(|| self.all_bits(value, width))
            }
            (Tag::Bits, Tag::BitType) => <[Value; 1]>::try_from(self.values.parts(value)).ok().map(|[bit]| bit),
            (_, Tag::BitsType(1)) if from == BIT => Some(self.values.bits(&[value])),
            (Tag::List, Tag::ListType) => self.convert_elements(value, to),
            _ => self.is_a(from, to).then_some(value),
        }
    }

    fn convert_elements(&mut self, list: Value, to: Type) -> Option<Value> {
        let (element, before) = (self.values.element_type(to)?, self.values.parts_of(Tag::List, list)?);
        if !self.spend(before.len()) || !self.descend(1) {
            return None;
        }
        let after: Option<Parts> = before.iter().map(|&it| self.convert(it, element)).collect();
        self.ascend(1);
        after.map(|after| if after == before { list } else { self.values.make(Tag::List, to, &after) })
    }

    fn all_bits(&mut self, value: Value, width: u32) -> Value {
        if !self.allows(width as usize) {
            return UNKNOWN;
        }
        let bits: Parts = (0..width as usize).map(|index| self.bit(value, index)).collect();
        self.values.bits(&bits)
    }

    /// The value as one of a type, now or once it is known. One of the wrong type is left as it is.
    pub(crate) fn cast(&mut self, value: Value, to: Type) -> Value {
        let from = self.values.ty(value);
        if from == to || self.is_a(from, to) {
            return value;
        }
        match self.convert(value, to) {
            Some(converted) => converted,
            None if self.values.node(value).is_open && from != ANY && self.converts_to(from, to) => {
                self.values.make(Tag::Bang(Bang::Cast), to, &[value])
            }
            None => value,
        }
    }

    /// The value as a field of a type holds it: bits are held one by one.
    pub(crate) fn stored(&mut self, value: Value, ty: Type) -> Value {
        let value = self.cast(value, ty);
        match self.values.tag(ty) {
            Tag::BitsType(width) if self.values.tag(value) != Tag::Bits => self.all_bits(value, width),
            _ => value,
        }
    }

    pub(crate) fn int_list(&mut self, numbers: impl Iterator<Item = i64>) -> Value {
        let elements: Parts = numbers.map(|number| self.values.int(number)).collect();
        self.values.list(INT, &elements)
    }
}
