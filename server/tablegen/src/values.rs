//! Values, types and expressions that still hold variables. Each is stored once, so equal ones have one number.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) u32);

/// Types are stored among the values.
pub(crate) type Type = Value;
pub(crate) type Parts = SmallVec<[Value; 12]>;

/// What a value is. The comments give its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tag {
    Unset,
    /// None; or a name that nothing defines, and the arguments that it was given.
    Unknown,
    Bit(bool),
    /// From the least significant.
    Bits,
    Int(i64),
    String,
    Code,
    List,
    /// The operator and each argument, each followed by its name or by `?`.
    Dag,
    /// A record, by its number.
    Def(u32),
    /// Its name.
    Variable,
    /// `anonymous_N`, which is replaced if a record already has that name.
    AnonymousName,
    BitOf(u32),
    /// Of this class: each argument after its position or name.
    Instance(u32),
    /// The record and the name.
    Field,
    Bang(Bang),
    /// The type of whatever is unknown. It converts to every other.
    AnyType,
    BitType,
    BitsType(u32),
    IntType,
    StringType,
    DagType,
    /// That of the elements.
    ListType,
    /// The classes, sorted, none a parent of another.
    RecordType,
}

/// An operator. One that tests a type has it as its last part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub(crate) enum Bang {
    Add, Sub, Mul, Div, And, Or, Xor, Shl, Sra, Srl, Not, LogTwo,
    Eq, Ne, Lt, Le, Gt, Ge, If, Cond,
    Cast, IsA, Exists, Instances, Initialized, Repr,
    StrConcat, Interleave, Subst, Substr, Find, Match, ToLower, ToUpper, Size, Empty,
    ListConcat, ListSplat, ListRemove, ListFlatten, Head, Tail, Range, Element, Slice,
    Foreach, Filter, Foldl,
    Dag, Con, GetDagOp, SetDagOp, GetDagOpName, SetDagOpName, GetDagArg, SetDagArg, GetDagName, SetDagName,
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub tag: Tag,
    /// A bit for each variable in it, by a hash of its name, so that most substitutions pass it by.
    pub variables: u64,
    pub ty: Type,
    /// Into the parts, or for a string into the text.
    start: u32,
    length: u32,
    hash: u32,
    /// It holds a variable, or an operator that has not been applied yet.
    pub is_open: bool,
}

pub(crate) const ANY: Type = Value(0);
pub(crate) const BIT: Type = Value(1);
pub(crate) const INT: Type = Value(2);
pub(crate) const STRING: Type = Value(3);
pub(crate) const DAG: Type = Value(4);
pub(crate) const UNSET: Value = Value(5);
pub(crate) const UNKNOWN: Value = Value(6);
pub(crate) const BITS: [Value; 2] = [Value(7), Value(8)];

pub(crate) struct Values {
    nodes: Vec<Node>,
    parts: Vec<Value>,
    text: String,
    table: HashTable<Value>,
    hasher: RandomState,
}

#[derive(Clone, Copy)]
pub(crate) struct ValuesMark([usize; 3]);

/// The table takes its tags from the top bits of a hash, and its places from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The bit of a variable's name in [`Node::variables`].
pub(crate) fn variable_bit(name: Value) -> u64 {
    1 << (name.0.wrapping_mul(0x9E37_79B9) >> 26)
}

impl Values {
    pub fn new() -> Values {
        let (nodes, parts, text, table, hasher) = Default::default();
        let mut values = Values { nodes, parts, text, table, hasher };
        for tag in [Tag::AnyType, Tag::BitType, Tag::IntType, Tag::StringType, Tag::DagType, Tag::Unset, Tag::Unknown] {
            values.make(tag, ANY, &[]);
        }
        for bit in [false, true] {
            values.make(Tag::Bit(bit), BIT, &[]);
        }
        values
    }

    #[inline]
    pub fn node(&self, value: Value) -> &Node {
        &self.nodes[value.0 as usize]
    }

    #[inline]
    pub fn tag(&self, value: Value) -> Tag {
        self.node(value).tag
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.node(value).ty
    }

    #[inline]
    pub fn parts(&self, value: Value) -> &[Value] {
        match self.node(value) {
            Node { tag: Tag::String | Tag::Code, .. } => &[],
            node => &self.parts[node.start as usize..][..node.length as usize],
        }
    }

    /// The parts, if it has this tag.
    pub fn parts_of(&self, tag: Tag, value: Value) -> Option<Parts> {
        (self.tag(value) == tag).then(|| Parts::from_slice(self.parts(value)))
    }

    #[inline]
    pub fn str(&self, value: Value) -> Option<&str> {
        let node = self.node(value);
        matches!(node.tag, Tag::String | Tag::Code).then(|| &self.text[node.start as usize..][..node.length as usize])
    }

    /// An integer, or bits that are all known.
    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self.tag(value) {
            Tag::Int(number) => Some(number),
            Tag::Bit(bit) => Some(bit.into()),
            Tag::Bits if self.parts(value).len() <= 64 => {
                self.parts(value).iter().rev().try_fold(0, |number, &bit| {
                    BITS.iter().position(|&it| it == bit).map(|bit| number << 1 | bit as i64)
                })
            }
            _ => None,
        }
    }

    /// What is kept, in units of four bytes.
    pub fn size(&self) -> u64 {
        (12 * self.nodes.len() + self.parts.len() + self.text.len() / 4) as u64
    }

    /// The value just as given: no operator is applied.
    pub fn make(&mut self, tag: Tag, ty: Type, parts: &[Value]) -> Value {
        let hash = self.hasher.hash_one((tag, ty, parts)) as u32;
        let is_it = |&it: &Value| self.tag(it) == tag && self.ty(it) == ty && self.parts(it) == parts;
        if let Some(&found) = self.table.find(widen(hash), is_it) {
            return found;
        }
        let is_name = matches!(tag, Tag::Variable | Tag::AnonymousName);
        let mut variables = if is_name { variable_bit(parts[0]) } else { 0 };
        let mut is_open = is_name || matches!(tag, Tag::BitOf(_) | Tag::Instance(_) | Tag::Field | Tag::Bang(_));
        for &part in parts {
            variables |= self.node(part).variables;
            is_open |= self.node(part).is_open;
        }
        let (start, length) = (self.parts.len() as u32, parts.len() as u32);
        self.parts.extend_from_slice(parts);
        self.add(Node { tag, variables, ty, start, length, hash, is_open })
    }

    pub fn text(&mut self, tag: Tag, text: &str) -> Value {
        let hash = self.hasher.hash_one(text) as u32;
        if let Some(found) = self.find_text(hash, tag, text) {
            return found;
        }
        let (start, length) = (self.text.len() as u32, text.len() as u32);
        self.text.push_str(text);
        self.add(Node { tag, variables: 0, ty: STRING, start, length, hash, is_open: false })
    }

    /// The string, if it is stored.
    pub fn find_string(&self, text: &str) -> Option<Value> {
        self.find_text(self.hasher.hash_one(text) as u32, Tag::String, text)
    }

    fn find_text(&self, hash: u32, tag: Tag, text: &str) -> Option<Value> {
        self.table.find(widen(hash), |&it| self.tag(it) == tag && self.str(it) == Some(text)).copied()
    }

    fn add(&mut self, node: Node) -> Value {
        let value = self.next();
        self.nodes.push(node);
        self.table.insert_unique(widen(node.hash), value, |it| widen(self.nodes[it.0 as usize].hash));
        value
    }

    pub fn string(&mut self, text: &str) -> Value {
        self.text(Tag::String, text)
    }

    pub fn int(&mut self, number: i64) -> Value {
        self.make(Tag::Int(number), INT, &[])
    }

    pub fn bits_type(&mut self, width: usize) -> Type {
        self.make(Tag::BitsType(width as u32), ANY, &[])
    }

    pub fn bits(&mut self, bits: &[Value]) -> Value {
        let ty = self.bits_type(bits.len());
        self.make(Tag::Bits, ty, bits)
    }

    pub fn list_type(&mut self, element: Type) -> Type {
        self.make(Tag::ListType, ANY, &[element])
    }

    pub fn list(&mut self, element: Type, elements: &[Value]) -> Value {
        let ty = self.list_type(element);
        self.make(Tag::List, ty, elements)
    }

    pub fn element_type(&self, list: Type) -> Option<Type> {
        (self.tag(list) == Tag::ListType).then(|| self.parts(list)[0])
    }

    pub fn variable(&mut self, name: Value, ty: Type) -> Value {
        self.make(Tag::Variable, ty, &[name])
    }

    /// The number that the next new value gets.
    pub fn next(&self) -> Value {
        Value(self.nodes.len() as u32)
    }

    pub fn mark(&self) -> ValuesMark {
        ValuesMark([self.nodes.len(), self.parts.len(), self.text.len()])
    }

    pub fn roll_back(&mut self, ValuesMark([nodes, parts, text]): ValuesMark) {
        for (node, number) in self.nodes.drain(nodes..).zip(nodes as u32..) {
            if let Ok(entry) = self.table.find_entry(widen(node.hash), |it| it.0 == number) {
                entry.remove();
            }
        }
        self.parts.truncate(parts);
        self.text.truncate(text);
    }
}
