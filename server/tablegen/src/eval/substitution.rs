//! Puts values in place of variables, and evaluates what that makes known.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::fold::Context;
use crate::records::{RecordId, Records};
use crate::values::{Bang, Parts, Tag, UNKNOWN, UNSET, Value, variable_bit};

/// A variable's name and its value.
pub(crate) type Binding = (Value, Value);

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It may name the other variables, as the default of a template argument does.
    Given,
    Resolving,
    Resolved,
}

pub(super) struct Substitution {
    bindings: SmallVec<[(Value, Value, State); 10]>,
    /// The bits of the variables that it may replace.
    variables: u64,
    /// The variables of the operators that are being looked into.
    shadowed: SmallVec<[Value; 4]>,
    pub context: Context,
    /// In a record's last substitution, its own fields are the variables: what each has come to, or None while that
    /// is being worked out.
    fields: Option<HashMap<Value, Option<Value>>>,
}

impl Substitution {
    pub fn new(bindings: &[Binding], record: Option<RecordId>) -> Substitution {
        Substitution {
            bindings: bindings.iter().map(|&(name, value)| (name, value, State::Given)).collect(),
            variables: bindings.iter().fold(0, |all, &(name, _)| all | variable_bit(name)),
            shadowed: SmallVec::new(),
            context: Context { record, is_final: false },
            fields: None,
        }
    }

    pub fn of_fields(record: RecordId, renaming: Option<Binding>) -> Substitution {
        let mut substitution = Substitution::new(renaming.as_slice(), Some(record));
        (substitution.variables, substitution.context.is_final) = (u64::MAX, true);
        Substitution { fields: Some(HashMap::default()), ..substitution }
    }
}

impl Records {
    #[inline]
    pub(super) fn resolve(&mut self, value: Value, with: &mut Substitution) -> Value {
        let node = self.values.node(value);
        if !node.is_open || (node.variables & with.variables == 0 && !with.context.is_final) {
            return value;
        }
        if !self.descend(1) {
            return UNKNOWN;
        }
        let resolved = self.resolve_open(value, with);
        self.ascend(1);
        resolved
    }

    fn resolve_open(&mut self, value: Value, with: &mut Substitution) -> Value {
        let (tag, ty) = (self.values.tag(value), self.values.ty(value));
        let mut parts = Parts::from_slice(self.values.parts(value));
        self.spend(parts.len());
        match tag {
            Tag::Variable => return self.variable(parts[0], with).unwrap_or(value),
            Tag::AnonymousName if with.context.is_final => return self.variable(parts[0], with).unwrap_or(parts[0]),
            Tag::AnonymousName => return value,
            Tag::Bits => self.resolve_bits(&mut parts, with),
            Tag::Bang(bang @ (Bang::If | Bang::And | Bang::Or)) => {
                parts[0] = self.resolve(parts[0], with);
                match (bang, self.values.as_int(parts[0])) {
                    (Bang::If, Some(test)) => return self.resolve(parts[if test != 0 { 1 } else { 2 }], with),
                    (Bang::And, Some(number @ 0)) | (Bang::Or, Some(number @ -1)) => return self.values.int(number),
                    _ => parts[1..].iter_mut().for_each(|part| *part = self.resolve(*part, with)),
                }
            }
            Tag::Bang(bang @ (Bang::Foreach | Bang::Filter | Bang::Foldl)) => {
                // The names of its variables come first, and the expression last.
                let (names, last) = (if bang == Bang::Foldl { 2 } else { 1 }, parts.len() - 1);
                parts[names..last].iter_mut().for_each(|part| *part = self.resolve(*part, with));
                with.shadowed.extend_from_slice(&parts[..names]);
                parts[last] = self.resolve(parts[last], with);
                with.shadowed.truncate(with.shadowed.len() - names);
            }
            _ => parts.iter_mut().for_each(|part| *part = self.resolve(*part, with)),
        }
        let waits_for_the_end = matches!(tag, Tag::Bang(Bang::Cast | Bang::Exists | Bang::Instances));
        if parts[..] == *self.values.parts(value) && !(waits_for_the_end && with.context.is_final) {
            return value;
        }
        self.build(tag, ty, &parts, with.context)
    }

    /// Neighbouring bits are mostly of one value, which is resolved once. A bit of a field stays so while it is unset.
    fn resolve_bits(&mut self, bits: &mut [Value], with: &mut Substitution) {
        let mut last = (UNSET, UNSET);
        for bit in bits {
            let (whole, index) = match self.values.tag(*bit) {
                Tag::BitOf(index) => (self.values.parts(*bit)[0], index as usize),
                _ => (*bit, 0),
            };
            if whole != last.0 {
                last = (whole, self.resolve(whole, with));
            }
            let resolved = self.bit(last.1, index);
            if resolved != UNSET || with.fields.is_none() {
                *bit = resolved;
            }
        }
    }

    fn variable(&mut self, name: Value, with: &mut Substitution) -> Option<Value> {
        self.spend((with.bindings.len() + with.shadowed.len()) / 8);
        if with.shadowed.contains(&name) {
            return None;
        }
        let Some(index) = with.bindings.iter().rposition(|binding| binding.0 == name) else {
            return self.own_field(name, with);
        };
        match with.bindings[index] {
            (_, _, State::Resolving) => None,
            (_, value, State::Given) if with.bindings.len() > 1 && self.values.node(value).is_open => {
                with.bindings[index].2 = State::Resolving;
                let value = self.resolve_unshadowed(value, with);
                with.bindings[index] = (name, value, State::Resolved);
                Some(value)
            }
            (_, value, _) => Some(value),
        }
    }

    fn own_field(&mut self, name: Value, with: &mut Substitution) -> Option<Value> {
        if let Some(&known) = with.fields.as_ref()?.get(&name) {
            return known;
        }
        let value = self.find_field(with.context.record?, name)?.value;
        if !self.values.node(value).is_open {
            return Some(value).filter(|&value| value != UNSET);
        }
        with.fields.as_mut()?.insert(name, None);
        let value = self.resolve_unshadowed(value, with);
        with.fields.as_mut()?.insert(name, Some(value));
        Some(value)
    }

    fn resolve_unshadowed(&mut self, value: Value, with: &mut Substitution) -> Value {
        let shadowed = std::mem::take(&mut with.shadowed);
        let value = self.resolve(value, with);
        with.shadowed = shadowed;
        value
    }

    pub(super) fn substitute(&mut self, value: Value, bindings: &[Binding], record: Option<RecordId>) -> Value {
        self.resolve(value, &mut Substitution::new(bindings, record))
    }

    pub(super) fn resolve_record(&mut self, id: RecordId, with: &mut Substitution) {
        self.get_mut(id).name = self.resolve(self.get(id).name, with);
        for index in 0..self.get(id).fields.len() {
            let field = self.get(id).fields[index];
            let value = self.resolve(field.value, with);
            if value != field.value {
                self.get_mut(id).fields[index].value = self.stored(value, field.ty);
            }
        }
        for index in 0..self.get(id).checks.len() {
            self.get_mut(id).checks[index] = self.resolve(self.get(id).checks[index], with);
        }
    }

    /// Whether an expression names a variable.
    pub(crate) fn mentions(&mut self, value: Value, name: Value) -> bool {
        let mut pending = vec![value];
        while let Some(value) = pending.pop().filter(|_| self.spend(1)) {
            match self.values.node(value) {
                node if node.variables & variable_bit(name) == 0 => {}
                node if node.tag == Tag::Variable && self.values.parts(value)[0] == name => return true,
                _ => pending.extend(self.values.parts(value)),
            }
        }
        false
    }
}
