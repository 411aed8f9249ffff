//! Everything that evaluation has made so far. It only grows, or notes what it changes, so it can be rolled back.

use std::sync::Arc;

use foldhash::HashMap;

use crate::limits::{Limit, MOST_DEPTH, MOST_ELEMENTS, MOST_STEPS};
use crate::source::Location;
use crate::values::{Type, Value, Values, ValuesMark};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(pub(crate) u32);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Class,
    Multiclass,
    /// A `def` that is still being read, or that waits in a loop or a multiclass.
    Prototype,
    Def,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: Value,
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone)]
pub(crate) struct Record {
    pub kind: Kind,
    pub name: Value,
    pub is_anonymous: bool,
    /// One of its parents is not defined, so it has more fields and classes than are known.
    pub is_partial: bool,
    pub at: Location,
    /// The outermost `defm` that made it.
    pub expanded_at: Option<Location>,
    /// The record type of its direct parents.
    pub parents: Type,
    pub fields: Vec<Field>,
    /// The operands of `assert` and `dump`. They are evaluated only since that may number an anonymous record.
    pub checks: Vec<Value>,
    pub template: Option<Box<Template>>,
}

/// What only a class or a multiclass has.
#[derive(Clone)]
pub(crate) struct Template {
    /// Each under its qualified name, with its default.
    pub parameters: Vec<Field>,
    /// The qualified name of `NAME`.
    pub own_name: Value,
    /// All its parents, direct or not, sorted.
    pub ancestors: Vec<RecordId>,
    pub entries: Arc<[Entry]>,
}

/// A statement that waits for the values of variables.
#[derive(Clone)]
pub(crate) enum Entry {
    Record(RecordId),
    Check(Value),
    /// A `foreach`; or with no variable one arm of an `if`, over a list of one element or none.
    Loop {
        variable: Option<Value>,
        list: Value,
        body: Vec<Entry>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Class,
    Multiclass,
    Def,
    Global,
    Type,
    Macro,
    /// The record that was made of a class with these arguments.
    Instance,
}

pub struct Records {
    pub(crate) values: Values,
    pub(crate) all: Vec<Record>,
    names: HashMap<(Namespace, Value), Value>,
    /// What each binding replaced.
    bindings: Vec<(Namespace, Value, Option<Value>)>,
    /// Classes as they were declared, before they were defined.
    declared: Vec<(RecordId, Record)>,
    pub(crate) anonymous_count: u32,
    steps: u64,
    depth: u32,
    /// Once it is set, everything evaluates to an unknown value at once.
    pub(crate) exceeded: Option<Limit>,
}

#[derive(Clone, Copy)]
pub(crate) struct RecordsMark {
    values: ValuesMark,
    lengths: [usize; 3],
    anonymous_count: u32,
    steps: u64,
}

impl Records {
    pub(crate) fn new() -> Records {
        let (all, names, bindings, declared) = Default::default();
        let values = Values::new();
        Records { values, all, names, bindings, declared, anonymous_count: 0, steps: 0, depth: 0, exceeded: None }
    }

    pub(crate) fn get(&self, id: RecordId) -> &Record {
        &self.all[id.0 as usize]
    }

    pub(crate) fn get_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.all[id.0 as usize]
    }

    pub(crate) fn add(&mut self, record: Record) -> RecordId {
        self.spend(30 + 3 * record.fields.len() + record.checks.len());
        self.all.push(record);
        RecordId(self.all.len() as u32 - 1)
    }

    /// Gives a class that was only declared its definition, under the number that types already know it by.
    pub(crate) fn redefine(&mut self, id: RecordId, record: Record) {
        let declared = std::mem::replace(self.get_mut(id), record);
        self.declared.push((id, declared));
    }

    pub(crate) fn template(&self, id: RecordId) -> &Template {
        self.get(id).template.as_ref().expect("only classes and multiclasses are instantiated")
    }

    pub(crate) fn template_mut(&mut self, id: RecordId) -> &mut Template {
        self.get_mut(id).template.as_mut().expect("only classes and multiclasses have parameters")
    }

    pub(crate) fn field_index(&mut self, id: RecordId, name: Value) -> Option<usize> {
        self.steps += self.get(id).fields.len() as u64 / 16;
        self.get(id).fields.iter().position(|field| field.name == name)
    }

    pub(crate) fn find_field(&mut self, id: RecordId, name: Value) -> Option<Field> {
        self.field_index(id, name).map(|index| self.get(id).fields[index])
    }

    pub(crate) fn lookup(&self, namespace: Namespace, name: Value) -> Option<Value> {
        self.names.get(&(namespace, name)).copied()
    }

    pub(crate) fn bind(&mut self, namespace: Namespace, name: Value, value: Value) {
        self.steps += 8;
        let before = self.names.insert((namespace, name), value);
        self.bindings.push((namespace, name, before));
    }

    pub(crate) fn exceed(&mut self, limit: Limit) {
        self.exceeded.get_or_insert(limit);
    }

    /// Whether evaluation may go on after this much work.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps as u64;
        if self.steps + self.values.size() > MOST_STEPS {
            self.exceeded = Some(Limit::Steps);
        }
        self.exceeded.is_none()
    }

    /// Whether a list may have this many elements.
    pub(crate) fn allows(&mut self, elements: usize) -> bool {
        if elements > MOST_ELEMENTS {
            self.exceed(Limit::Elements);
        }
        self.exceeded.is_none() && self.spend(elements)
    }

    /// Whether evaluation may go this much deeper. If so, [`Records::ascend`] must follow.
    pub(crate) fn descend(&mut self, levels: u32) -> bool {
        if self.depth + levels > MOST_DEPTH {
            self.exceed(Limit::Depth);
        }
        let may = self.spend(1);
        self.depth += if may { levels } else { 0 };
        may
    }

    pub(crate) fn ascend(&mut self, levels: u32) {
        self.depth -= levels;
    }

    pub(crate) fn mark(&self) -> RecordsMark {
        let lengths = [self.all.len(), self.bindings.len(), self.declared.len()];
        RecordsMark { values: self.values.mark(), lengths, anonymous_count: self.anonymous_count, steps: self.steps }
    }

    pub(crate) fn roll_back(&mut self, mark: RecordsMark) {
        let [all, bindings, declared] = mark.lengths;
        for (id, record) in self.declared.drain(declared..).rev() {
            self.all[id.0 as usize] = record;
        }
        self.all.truncate(all);
        for (namespace, name, before) in self.bindings.drain(bindings..).rev() {
            match before {
                Some(value) => self.names.insert((namespace, name), value),
                None => self.names.remove(&(namespace, name)),
            };
        }
        self.values.roll_back(mark.values);
        (self.anonymous_count, self.steps, self.depth, self.exceeded) = (mark.anonymous_count, mark.steps, 0, None);
    }
}
