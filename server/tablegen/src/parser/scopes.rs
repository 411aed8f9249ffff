//! What a name stands for.

use super::{Parsed, Parser};
use crate::records::{Field, Kind, Namespace, RecordId};
use crate::source::{FileId, Location, Reference};
use crate::values::{ANY, Bang, STRING, Tag, Value};

#[derive(Default)]
pub(super) struct Scope {
    variables: Vec<(Value, Value)>,
    /// The record or multiclass whose fields and parameters are in scope.
    owner: Option<RecordId>,
}

impl Parser<'_> {
    pub(super) fn in_scope<T>(
        &mut self,
        owner: Option<RecordId>,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.scopes.push(Scope { variables: Vec::new(), owner });
        let parsed = parse(self);
        self.scopes.pop();
        parsed
    }

    pub(super) fn declare(&mut self, name: Value, value: Value) {
        match self.scopes.last_mut() {
            Some(scope) => scope.variables.push((name, value)),
            None => self.records.bind(Namespace::Global, name, value),
        }
    }

    /// The name under which a class or multiclass keeps a parameter apart from all others.
    pub(super) fn qualified(&mut self, owner: Value, kind: Kind, name: Value) -> Value {
        let [owner, name] = [owner, name].map(|it| self.records.values.str(it).unwrap_or_default());
        let qualified = [owner, if kind == Kind::Multiclass { "::" } else { ":" }, name].concat();
        self.records.values.string(&qualified)
    }

    /// The parameter of a class or multiclass that is written so.
    pub(super) fn parameter(&mut self, owner: RecordId, name: Value) -> Option<Field> {
        self.records.spend(self.records.get(owner).template.as_ref()?.parameters.len());
        let values = &self.records.values;
        let name = values.str(name)?;
        let is_it =
            |it: &&Field| values.str(it.name).and_then(|it| it.strip_suffix(name)).is_some_and(|it| it.ends_with(':'));
        self.records.template(owner).parameters.iter().find(is_it).copied()
    }

    fn local(&mut self, name: Value) -> Option<Value> {
        for index in (0..self.scopes.len()).rev() {
            let scope = &self.scopes[index];
            self.records.spend(1 + scope.variables.len() / 8);
            if let Some(&(_, value)) = scope.variables.iter().rfind(|variable| variable.0 == name) {
                return Some(value);
            }
            let Some(owner) = scope.owner else { continue };
            if let Some(field) = self.records.find_field(owner, name).or_else(|| self.parameter(owner, name)) {
                return Some(self.records.values.variable(field.name, field.ty));
            }
            if self.records.get(owner).template.is_some() && self.records.values.str(name) == Some("NAME") {
                return Some(self.records.values.variable(self.records.template(owner).own_name, STRING));
            }
        }
        None
    }

    /// Where a record's name is being put together, a global name stands for its own spelling.
    pub(super) fn meaning(&mut self, name: Value, at: Location, is_in_name: bool) -> Value {
        if let Some(value) = self.local(name) {
            return value;
        }
        if is_in_name {
            return name;
        }
        if let Some(def) = self.records.lookup(Namespace::Def, name) {
            self.records.as_def(def).inspect(|&def| self.refer(at, def));
            return def;
        }
        let own = self.record.map(|id| self.records.get(id)).filter(|it| it.kind == Kind::Prototype && it.name == name);
        match (self.records.lookup(Namespace::Global, name), own) {
            (Some(value), _) => value,
            (None, Some(own)) => self.records.values.make(Tag::Bang(Bang::Cast), own.parents, &[name]),
            (None, None) => self.records.values.make(Tag::Unknown, ANY, &[name]),
        }
    }

    /// The class or multiclass of a name that has just been read.
    pub(super) fn find(&mut self, namespace: Namespace, name: Value, at: Location) -> Option<RecordId> {
        self.records.named(namespace, name).inspect(|&found| self.refer(at, found))
    }

    fn refer(&mut self, at: Location, record: RecordId) {
        let record = self.records.get(record);
        if at.file == FileId::MAIN && record.at.file != FileId::PRELUDE {
            self.sources.references.push(Reference { at, target: record.expanded_at.unwrap_or(record.at) });
        }
    }
}
