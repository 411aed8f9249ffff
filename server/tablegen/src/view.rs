//! The finished records, as other crates read them.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::records::{Kind, Namespace, RecordId, Records};
use crate::source::Location;
use crate::values::{Tag, UNSET, Value};

#[derive(Clone, Copy)]
pub enum View<'a> {
    Unset,
    /// It rests on something that is not defined: if it is just that thing, here is its name.
    Unknown(Option<&'a str>),
    Int(i64),
    /// From the least significant.
    Bits(&'a [Value]),
    String(&'a str),
    List(&'a [Value]),
    Dag(Dag<'a>),
    Def(RecordId),
}

#[derive(Clone, Copy)]
pub struct Dag<'a> {
    records: &'a Records,
    parts: &'a [Value],
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub value: Value,
    /// Without its `$`.
    pub name: Option<&'a str>,
}

impl<'a> Dag<'a> {
    pub fn operator(self) -> Argument<'a> {
        self.at(0)
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Argument<'a>> + DoubleEndedIterator + Clone {
        (1..self.parts.len() / 2).map(move |index| self.at(index))
    }

    #[inline]
    fn at(self, index: usize) -> Argument<'a> {
        Argument { value: self.parts[2 * index], name: self.records.values.str(self.parts[2 * index + 1]) }
    }
}

impl Records {
    #[inline]
    pub fn view(&self, value: Value) -> View<'_> {
        let parts = self.values.parts(value);
        match self.values.tag(value) {
            Tag::Unset => View::Unset,
            Tag::Bit(bit) => View::Int(bit.into()),
            Tag::Int(number) => View::Int(number),
            Tag::Bits => View::Bits(parts),
            Tag::String | Tag::Code => View::String(self.values.str(value).unwrap_or_default()),
            Tag::List => View::List(parts),
            Tag::Dag => View::Dag(Dag { records: self, parts }),
            Tag::Def(id) => View::Def(RecordId(id)),
            Tag::Unknown => View::Unknown(parts.first().and_then(|&name| self.values.str(name))),
            _ => View::Unknown(None),
        }
    }

    pub fn as_str(&self, value: Value) -> Option<&str> {
        self.values.str(value)
    }

    pub fn as_int(&self, value: Value) -> Option<i64> {
        self.values.as_int(value)
    }

    #[inline]
    pub fn as_list(&self, value: Value) -> Option<&[Value]> {
        (self.values.tag(value) == Tag::List).then(|| self.values.parts(value))
    }

    #[inline]
    pub fn as_dag(&self, value: Value) -> Option<Dag<'_>> {
        (self.values.tag(value) == Tag::Dag).then(|| Dag { records: self, parts: self.values.parts(value) })
    }

    #[inline]
    pub fn as_def(&self, value: Value) -> Option<RecordId> {
        if let Tag::Def(id) = self.values.tag(value) { Some(RecordId(id)) } else { None }
    }

    /// The arguments of a class that is not defined, each after its position or name.
    pub fn unknown_arguments(&self, value: Value) -> &[Value] {
        self.values.parts(value).get(1..).filter(|_| self.values.tag(value) == Tag::Unknown).unwrap_or_default()
    }

    /// In the order in which they were begun.
    pub fn defs(&self) -> impl Iterator<Item = RecordId> {
        self.defs_from(RecordId(0))
    }

    pub fn defs_from(&self, first: RecordId) -> impl Iterator<Item = RecordId> {
        (first.0..self.all.len() as u32).map(RecordId).filter(|&id| self.get(id).kind == Kind::Def)
    }

    pub fn class(&self, name: &str) -> Option<RecordId> {
        self.named(Namespace::Class, self.values.find_string(name)?)
    }

    pub fn def(&self, name: &str) -> Option<RecordId> {
        self.named(Namespace::Def, self.values.find_string(name)?)
    }

    pub(crate) fn named(&self, namespace: Namespace, name: Value) -> Option<RecordId> {
        self.as_def(self.lookup(namespace, name)?)
    }

    /// Empty if it rests on something unknown.
    pub fn name(&self, id: RecordId) -> &str {
        self.values.str(self.get(id).name).unwrap_or_default()
    }

    pub fn is_anonymous(&self, id: RecordId) -> bool {
        self.get(id).is_anonymous
    }

    /// Whether one of its classes is not defined.
    pub fn is_partial(&self, id: RecordId) -> bool {
        self.get(id).is_partial
    }

    /// Its name in the text, or its `def` if it has none.
    pub fn location(&self, id: RecordId) -> Location {
        self.get(id).at
    }

    /// The outermost `defm` that made it.
    pub fn expansion(&self, id: RecordId) -> Option<Location> {
        self.get(id).expanded_at
    }

    pub fn parents(&self, id: RecordId) -> impl Iterator<Item = RecordId> {
        self.classes_of(self.get(id).parents)
    }

    /// All its classes, some perhaps more than once.
    pub fn ancestors(&self, id: RecordId) -> impl Iterator<Item = RecordId> {
        self.parents(id).flat_map(|parent| self.template(parent).ancestors.iter().copied().chain([parent]))
    }

    pub fn derives_from(&self, id: RecordId, class: RecordId) -> bool {
        self.has_class(self.get(id).parents, class)
    }

    pub fn field(&self, id: RecordId, name: &str) -> Option<Value> {
        let name = self.values.find_string(name)?;
        self.get(id).fields.iter().find(|field| field.name == name).map(|field| field.value)
    }

    pub fn fields(&self, id: RecordId) -> impl Iterator<Item = (&str, Value)> {
        self.get(id).fields.iter().map(|field| (self.values.str(field.name).unwrap_or_default(), field.value))
    }

    /// A value as TableGen would print it. It ends with `…` where it passes `most_bytes`.
    pub fn print(&self, value: Value, most_bytes: usize) -> String {
        enum Piece {
            Text(&'static str),
            Value(Value),
            Name(Value),
        }
        let (mut text, mut pieces) = (String::new(), vec![Piece::Value(value)]);
        while let Some(piece) = pieces.pop() {
            if text.len() > most_bytes {
                text.truncate(text.floor_char_boundary(most_bytes));
                return text + "…";
            }
            let value = match piece {
                Piece::Text(piece) => {
                    text += piece;
                    continue;
                }
                Piece::Name(name) => {
                    _ = self.as_str(name).map(|name| write!(text, ":${name}"));
                    continue;
                }
                Piece::Value(value) => value,
            };
            let mut enclose = |open, parts: &mut dyn Iterator<Item = (Value, Value)>, first_gap, close| {
                let start = pieces.len();
                for (index, (part, name)) in parts.take(most_bytes).enumerate() {
                    let gap = [open, first_gap].get(index).copied().unwrap_or(", ");
                    pieces.extend([Piece::Text(gap), Piece::Value(part), Piece::Name(name)]);
                }
                pieces.extend((pieces.len() == start).then_some(Piece::Text(open)));
                pieces.push(Piece::Text(close));
                pieces[start..].reverse();
            };
            match self.view(value) {
                View::Unset | View::Unknown(None) => text += "?",
                View::Unknown(Some(name)) => text += name,
                View::Int(number) => _ = write!(text, "{number}"),
                View::String(code) if self.values.tag(value) == Tag::Code => _ = write!(text, "[{{{code}}}]"),
                View::String(string) => _ = write!(text, "\"{string}\""),
                View::Def(id) => text += self.name(id),
                View::Bits(bits) => enclose("{ ", &mut bits.iter().rev().map(|&bit| (bit, UNSET)), ", ", " }"),
                View::List(elements) => enclose("[", &mut elements.iter().map(|&it| (it, UNSET)), ", ", "]"),
                View::Dag(dag) => enclose("(", &mut dag.parts.chunks(2).map(|pair| (pair[0], pair[1])), " ", ")"),
            }
        }
        text
    }
}

/// Orders names as TableGen does: a longer run of digits is the greater.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run))
    }
    runs(a).cmp(runs(b))
}
