//! What the records that patterns name stand for: ops, constraints, constant attributes and C++.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use cyclens_tablegen::{RecordId, Records, Value, View};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::predicates;
use crate::model::{Children, Constraint, Op, Slot, SlotKind, Subject};
use crate::samples::{Types, spelling};

const MOST_DEPTH: usize = 64;
const MOST_LABEL_CHARACTERS: usize = 60;

/// What has been worked out of values. It outlives a reading, but for the values that an edit makes anew.
#[derive(Default)]
pub(super) struct Known {
    ops: HashMap<Value, Option<Arc<Op>>>,
    constraints: HashMap<Value, Constraint>,
    keys: HashMap<Value, u64>,
    types: HashMap<Value, Types>,
}

impl Known {
    pub fn forget_from(&mut self, first: Value) {
        self.ops.retain(|&value, _| value < first);
        self.constraints.retain(|&value, _| value < first);
        self.keys.retain(|&value, _| value < first);
        self.types.retain(|&value, _| value < first);
    }
}

pub(super) struct Definitions<'a> {
    pub records: &'a Records,
    pub known: &'a mut Known,
}

/// Whether a record has a class of this name. MLIR's may have been defined after it, in place of the prelude's.
pub(super) fn is_a(records: &Records, id: RecordId, class: &str) -> bool {
    records.ancestors(id).any(|ancestor| records.name(ancestor) == class)
}

/// The name of a record, defined or not.
pub(super) fn name_of(records: &Records, value: Value) -> Option<&str> {
    match records.view(value) {
        View::Def(id) => Some(records.name(id)),
        View::Unknown(name) => name,
        _ => None,
    }
}

/// What a person would call a record: its name, or else its C++ or its class.
pub(super) fn label(records: &Records, value: Value) -> String {
    let Some(id) = records.as_def(value).filter(|&id| records.is_anonymous(id)) else {
        return records.print(value, MOST_LABEL_CHARACTERS);
    };
    let class = records.parents(id).next().map_or("?", |class| records.name(class));
    let predicate = records.field(id, "predicate").and_then(|it| records.field(records.as_def(it)?, "predExpr"));
    let detail = match class {
        "NativeCodeCall" | "NativeCodeCallVoid" => records.field(id, "expression"),
        "Constraint" | "AttrConstraint" | "TypeConstraint" => predicate,
        _ => records.field(id, "value"),
    };
    let Some(detail) = detail.and_then(|it| records.as_str(it)) else { return format!("{class}<…>") };
    let words = detail.split_whitespace().take(MOST_LABEL_CHARACTERS).collect::<Vec<_>>().join(" ");
    let shown = &words[..words.floor_char_boundary(MOST_LABEL_CHARACTERS)];
    format!("{class}<\"{shown}{}\">", if shown.len() < words.len() { "…" } else { "" })
}

/// As in `Toy_AddOp` or `VHLO_AddOpV1`.
fn is_named_like_an_op(name: &str) -> bool {
    name.ends_with("Op") || name.trim_end_matches(|it: char| it.is_ascii_digit()).ends_with("OpV")
}

impl<'a> Definitions<'a> {
    fn field(&self, of: Value, name: &str) -> Option<Value> {
        self.records.field(self.records.as_def(of)?, name)
    }

    fn text(&self, of: Value, name: &str) -> Option<&'a str> {
        self.records.as_str(self.field(of, name)?)
    }

    fn is_set(&self, of: Value, name: &str) -> bool {
        self.field(of, name).and_then(|it| self.records.as_int(it)).is_some_and(|it| it != 0)
    }

    fn is_a(&self, value: Value, class: &str) -> bool {
        self.records.as_def(value).is_some_and(|id| is_a(self.records, id, class))
    }

    /// An op whose definition is missing is known by its name.
    pub fn op(&mut self, value: Value) -> Option<Arc<Op>> {
        if let Some(known) = self.known.ops.get(&value) {
            return known.clone();
        }
        let is_unknown = self.records.as_def(value).is_none_or(|id| self.records.is_partial(id));
        let name = name_of(self.records, value).unwrap_or_default();
        let op = if self.is_a(value, "Op") {
            Some(self.defined_op(value, name, is_unknown))
        } else {
            let is_op = is_named_like_an_op(name) && self.records.unknown_arguments(value).is_empty();
            (is_unknown && is_op).then(|| Op { label: name.into(), is_pure: true, is_obscure: true, ..Op::default() })
        };
        self.known.ops.entry(value).or_insert(op.map(Op::finished)).clone()
    }

    fn defined_op(&mut self, value: Value, record_name: &str, is_partial: bool) -> Op {
        let dialect = self.field(value, "opDialect").and_then(|dialect| self.text(dialect, "name"));
        let name = dialect.zip(self.text(value, "opName"));
        let name =
            name.map(|(dialect, name)| if dialect.is_empty() { name.to_owned() } else { format!("{dialect}.{name}") });
        let (arguments, results) = (self.slots(value, "arguments"), self.slots(value, "results"));
        let traits = self.traits(value);
        let has =
            |wanted: &[&str]| traits.iter().any(|&it| name_of(self.records, it).is_some_and(|it| wanted.contains(&it)));
        let regions = self.field(value, "regions").and_then(|it| self.records.as_dag(it));
        let mut op = Op {
            has_name: name.is_some(),
            label: name.as_deref().unwrap_or(record_name).into(),
            is_pure: has(&["Pure", "NoMemoryEffect", "RecursiveMemoryEffects"]),
            has_folder: self.is_set(value, "hasFolder") || has(&["Idempotent", "Involution"]),
            is_constant: has(&["ConstantLike"]),
            is_commutative: has(&["Commutative"]),
            has_segment_sizes: has(&["AttrSizedOperandSegments"]),
            has_regions: regions.is_some_and(|regions| regions.arguments().len() > 0),
            is_obscure: is_partial || arguments.is_none() || results.is_none(),
            arguments: arguments.filter(|_| results.is_some()),
            results: results.unwrap_or_default(),
            ..Op::default()
        };
        // The first result comes last.
        let slots = || op.arguments.iter().flatten().chain(op.results.first()).enumerate();
        let values = slots().filter(|(_, slot)| matches!(slot.kind, SlotKind::Value | SlotKind::Values)).map(|it| it.0);
        let (values, result): (Children, _) = (values.collect(), op.arguments.as_ref().map_or(0, Vec::len));
        let mut groups = Vec::from_iter(has(&["SameOperandsAndResultType"]).then(|| values.clone()));
        groups.extend(has(&["SameTypeOperands"]).then(|| values.iter().copied().filter(|&it| it != result).collect()));
        for &all_match in traits.iter().filter(|&&it| self.is_a(it, "AllTypesMatch")) {
            let names = self.field(all_match, "values").and_then(|it| self.records.as_list(it)).unwrap_or_default();
            let is_named = |slot: &Slot| names.iter().any(|&name| self.records.as_str(name) == Some(&slot.name));
            groups.push(slots().filter(|it| is_named(it.1) && values.contains(&it.0)).map(|it| it.0).collect());
        }
        op.same_types = groups;
        op
    }

    fn traits(&self, op: Value) -> Vec<Value> {
        const MOST_TRAITS: usize = 256;
        let mut traits = vec![op];
        for next in 0..MOST_TRAITS {
            let Some(&holder) = traits.get(next) else { break };
            let held = self.field(holder, "traits").and_then(|it| self.records.as_list(it)).unwrap_or_default();
            traits.extend(held.iter().take(MOST_TRAITS.saturating_sub(traits.len())));
        }
        traits.split_off(1)
    }

    fn slots(&mut self, op: Value, field: &str) -> Option<Vec<Slot>> {
        let dag = self.records.as_dag(self.field(op, field)?)?;
        let slot = |argument: cyclens_tablegen::Argument| {
            // `Arg` and `Res` only add documentation and effects.
            let value = self.field(argument.value, "constraint").unwrap_or(argument.value);
            let is_attribute = match self.records.as_def(value).filter(|&id| !self.records.is_partial(id)) {
                Some(_) => self.is_a(value, "Attr") || self.is_a(value, "Property"),
                None => name_of(self.records, value).is_some_and(|name| name.ends_with("Attr")),
            };
            let is_optional =
                self.is_set(value, "isOptional") || self.text(value, "defaultValue").is_some_and(|it| !it.is_empty());
            let kind = match is_attribute {
                true if is_optional => SlotKind::OptionalAttribute,
                true => SlotKind::Attribute,
                false if self.is_a(value, "Variadic") || self.is_a(value, "Optional") => SlotKind::Values,
                false => SlotKind::Value,
            };
            let sample = is_attribute.then(|| self.attribute(value, None)).flatten();
            Slot { name: argument.name.unwrap_or_default().into(), kind, constraint: self.constraint(value), sample }
        };
        Some(dag.arguments().map(slot).collect())
    }

    pub fn constraint(&mut self, value: Value) -> Constraint {
        if let Some(known) = self.known.constraints.get(&value) {
            return known.clone();
        }
        let predicate = self.field(value, "predicate");
        let types = predicate.filter(|_| self.is_a(value, "TypeConstraint"));
        let types = types.map(|predicate| predicates::types(self.records, predicate, &mut self.known.types, 0));
        // If it allows none of the samples, they say nothing of what it has in common with another.
        let types = types.filter(|types| types.possible != 0).unwrap_or(Types::UNKNOWN);
        let key = self.key(predicate.filter(|&it| self.records.as_def(it).is_some()).unwrap_or(value), 0);
        let text = predicate.and_then(|predicate| self.text(predicate, "predExpr"));
        let subject = if self.is_a(value, "TypeConstraint") {
            Subject::Type
        } else {
            text.map_or(Subject::Value, predicates::subject)
        };
        let constraint = Constraint { name: label(self.records, value).into(), key, types, subject };
        self.known.constraints.entry(value).or_insert(constraint).clone()
    }

    /// A hash of a value that does not depend on how anonymous records are numbered.
    fn key(&mut self, value: Value, depth: usize) -> u64 {
        if let Some(&known) = self.known.keys.get(&value) {
            return known;
        }
        let (records, mut hasher) = (self.records, FixedState::default().build_hasher());
        let parts: Vec<Value> = match records.view(value) {
            View::Def(id) if records.is_anonymous(id) && !records.is_partial(id) => {
                records.fields(id).map(|it| it.1).collect()
            }
            View::List(elements) => elements.to_vec(),
            _ => {
                records.as_str(value).map_or_else(|| records.print(value, 1 << 10), str::to_owned).hash(&mut hasher);
                records.unknown_arguments(value).to_vec()
            }
        };
        parts.into_iter().filter(|_| depth < MOST_DEPTH).for_each(|part| self.key(part, depth + 1).hash(&mut hasher));
        *self.known.keys.entry(value).or_insert(hasher.finish())
    }

    /// The key of a `ConstantAttr` or of an enum's case, and how MLIR writes it if that is known.
    pub fn constant(&mut self, value: Value) -> Option<(u64, Option<Box<str>>)> {
        let (attribute, text) = match self.field(value, "attr").zip(self.text(value, "value")) {
            Some((attribute, text)) => (attribute, text.to_owned()),
            None => {
                (value, self.records.as_int(self.text(value, "symbol").and(self.field(value, "value"))?)?.to_string())
            }
        };
        let text_of_case = self.text(value, "symbol").unwrap_or(text.rsplit("::").next().unwrap_or_default());
        Some((FixedState::default().hash_one(text_of_case), self.attribute(attribute, Some(&text))))
    }

    /// An attribute of a kind as MLIR writes it, with the value that C++ would be given or else with any.
    fn attribute(&mut self, kind: Value, value: Option<&str>) -> Option<Box<str>> {
        let storage = self.text(kind, "storageType")?.trim().rsplit("::").next()?;
        let ty = self.field(kind, "valueType").and_then(|ty| self.constraint(ty).types.first()).map(spelling);
        let first_case = self.field(kind, "enumerants").and_then(|it| self.records.as_list(it)?.first().copied());
        let first_case = first_case.and_then(|case| self.records.as_int(self.field(case, "value")?));
        let text = match (storage, value) {
            ("IntegerAttr", None) => format!("{} : {}", first_case.unwrap_or(1), ty?),
            ("IntegerAttr", Some(number)) => format!("{} : {}", number.parse::<i64>().ok()?, ty?),
            ("FloatAttr", _) => {
                format!("{:?} : {}", value.map_or(Some(1.0), |it| it.trim_end_matches('f').parse().ok())?, ty?)
            }
            ("BoolAttr", None | Some("true" | "false")) => value.unwrap_or("true").to_owned(),
            ("StringAttr", _) => format!("{:?}", value.unwrap_or("a").trim_matches('"')),
            ("Attribute" | "TypedAttr", None) => "1 : i32".to_owned(),
            ("TypeAttr", None) => "i32".to_owned(),
            ("ArrayAttr", None) => "[]".to_owned(),
            ("DenseI32ArrayAttr" | "DenseI64ArrayAttr", None) => format!("array<i{}: 0>", &storage[6..8]),
            _ => return None,
        };
        Some(text.into())
    }
}
