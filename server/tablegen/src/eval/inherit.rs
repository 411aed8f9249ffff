//! Makes records: from classes, from `let`, and at last from their own fields.

use smallvec::SmallVec;

use super::substitution::{Binding, Substitution};
use crate::records::{Field, Kind, Namespace, Record, RecordId, Records};
use crate::source::{FileId, Location};
use crate::values::{Parts, STRING, Tag, Type, UNKNOWN, Value};

/// Template arguments: each value after its position, or after the qualified name of its parameter.
pub(crate) type Arguments = Parts;

impl Records {
    pub(crate) fn new_record(&mut self, kind: Kind, name: Value, at: Location) -> Record {
        Record {
            kind,
            name,
            is_anonymous: self.values.tag(name) == Tag::AnonymousName,
            is_partial: false,
            at,
            expanded_at: None,
            parents: self.record_type(&[]),
            fields: Vec::new(),
            checks: Vec::new(),
            template: None,
        }
    }

    fn next_anonymous(&mut self) -> Value {
        self.anonymous_count += 1;
        self.values.string(&format!("anonymous_{}", self.anonymous_count - 1))
    }

    pub(crate) fn anonymous_name(&mut self) -> Value {
        let name = self.next_anonymous();
        self.values.make(Tag::AnonymousName, STRING, &[name])
    }

    /// A value for each parameter of a class or multiclass.
    pub(crate) fn bindings(&mut self, template: RecordId, arguments: &[Value]) -> SmallVec<[Binding; 10]> {
        self.spend(self.template(template).parameters.len());
        let parameters = &self.template(template).parameters;
        let mut bindings: SmallVec<[Binding; 10]> = parameters.iter().map(|it| (it.name, it.value)).collect();
        for pair in arguments.chunks(2) {
            let binding = match self.values.tag(pair[0]) {
                Tag::Int(position) => bindings.get_mut(position as usize),
                _ => bindings.iter_mut().find(|binding| binding.0 == pair[0]),
            };
            binding.into_iter().for_each(|binding| binding.1 = pair[1]);
        }
        bindings
    }

    /// `Class<arguments>` as a value. Equal arguments give one record.
    pub(super) fn instance(&mut self, class: RecordId, ty: Type, arguments: &[Value]) -> Value {
        let instance = self.values.make(Tag::Instance(class.0), ty, arguments);
        if self.values.node(instance).variables != 0 {
            return instance;
        }
        if let Some(def) = self.lookup(Namespace::Instance, instance) {
            return def;
        }
        if !self.descend(1) {
            return UNKNOWN;
        }
        let name = self.next_anonymous();
        let Record { at, is_partial, ref fields, ref checks, .. } = *self.get(class);
        let (fields, checks) = (fields.clone(), checks.clone());
        let (kind, is_anonymous, expanded_at, template) = (Kind::Prototype, true, None, None);
        let id = self.add(Record {
            kind,
            name,
            is_anonymous,
            is_partial,
            at,
            expanded_at,
            parents: ty,
            fields,
            checks,
            template,
        });
        let bindings = self.bindings(class, arguments);
        self.resolve_record(id, &mut Substitution::new(&bindings, Some(id)));
        let def = self.complete(id, None);
        self.bind(Namespace::Instance, instance, def);
        self.ascend(1);
        def
    }

    pub(crate) fn inherit(&mut self, id: RecordId, class: RecordId, arguments: &[Value]) {
        let Record { is_partial, ref fields, ref checks, .. } = *self.get(class);
        let (fields, checks) = (fields.clone(), checks.clone());
        if class == id || !self.spend(3 * fields.len() + checks.len()) {
            return;
        }
        if self.get(id).fields.is_empty() {
            self.get_mut(id).fields = fields;
        } else {
            fields.into_iter().for_each(|field| self.declare_field(id, field));
        }
        let record = self.get_mut(id);
        record.checks.extend(checks);
        record.is_partial |= is_partial;

        let mut bindings = self.bindings(class, arguments);
        let name = match self.get(id).kind {
            Kind::Class => self.values.variable(self.template(id).own_name, STRING),
            _ => self.get(id).name,
        };
        bindings.push((self.template(class).own_name, name));
        self.resolve_record(id, &mut Substitution::new(&bindings, Some(id)));

        let parents: SmallVec<[RecordId; 4]> = self.parents(id).chain([class]).collect();
        self.get_mut(id).parents = self.record_type(&parents);
        if self.get(id).kind == Kind::Class {
            let mut ancestors = [&self.template(id).ancestors[..], &self.template(class).ancestors, &[class]].concat();
            self.spend(4 * ancestors.len());
            ancestors.sort();
            ancestors.dedup();
            self.template_mut(id).ancestors = ancestors;
        }
    }

    /// A field that is declared again keeps its type and place, and takes the new value.
    pub(crate) fn declare_field(&mut self, id: RecordId, field: Field) {
        match self.field_index(id, field.name) {
            Some(_) => self.set_field(id, field.name, None, field.value),
            None => {
                let value = self.stored(field.value, field.ty);
                self.get_mut(id).fields.push(Field { value, ..field });
            }
        }
    }

    /// Sets a field, or some of its bits, the least significant first. One that is not there is taken to be declared by
    /// a class that is not known.
    pub(crate) fn set_field(&mut self, id: RecordId, name: Value, bits: Option<&[usize]>, mut value: Value) {
        let Some(index) = self.field_index(id, name) else {
            let ty = self.values.ty(value);
            return self.get_mut(id).fields.extend(bits.is_none().then_some(Field { name, ty, value }));
        };
        let field = self.get(id).fields[index];
        if let Some(places) = bits {
            let Some(mut bits) = self.values.parts_of(Tag::Bits, field.value) else { return };
            self.spend(bits.len() + places.len());
            let ty = self.values.bits_type(places.len());
            let given = self.cast(value, ty);
            for (from, &to) in places.iter().enumerate() {
                let bit = self.bit(given, from);
                bits.get_mut(to).into_iter().for_each(|place| *place = bit);
            }
            value = self.values.bits(&bits);
        }
        self.get_mut(id).fields[index].value = self.stored(value, field.ty);
    }

    /// Makes a def of a prototype. The first of a name stays, unless it only stood in.
    pub(super) fn define(&mut self, id: RecordId) -> Option<Value> {
        let name = self.get(id).name;
        let wished = if self.values.tag(name) == Tag::AnonymousName { self.values.parts(name)[0] } else { name };
        let earlier = self.named(Namespace::Def, wished);
        let renaming = match earlier {
            Some(_) if self.get(id).is_anonymous => Some((wished, self.next_anonymous())),
            Some(earlier) if self.get(earlier).at.file != FileId::PRELUDE => return None,
            _ => None,
        };
        Some(self.complete(id, renaming))
    }

    fn complete(&mut self, id: RecordId, renaming: Option<Binding>) -> Value {
        self.resolve_record(id, &mut Substitution::of_fields(id, renaming));
        if self.exceeded.is_some() {
            return UNKNOWN;
        }
        let record = self.get_mut(id);
        (record.kind, record.checks) = (Kind::Def, Vec::new());
        let (mut name, def) = (record.name, self.def_value(id));
        if self.values.tag(name) == Tag::Code {
            let text = self.name(id).to_owned();
            name = self.values.string(&text);
        }
        if self.values.tag(name) == Tag::String {
            self.bind(Namespace::Def, name, def);
        }
        def
    }
}
