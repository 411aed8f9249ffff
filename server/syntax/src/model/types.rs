//! A type as one integer, equal for all its spellings.
//!
//! Scalars and vectors are encoded in full, and the rest by a hash of their parts. So types need no table, and those
//! of different items compare. Typed pointers are opaque, as LLVM reads them since 15.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use super::key::Key;

/// From the top: the kind (5 bits), three flags, and either a hash or the lanes (32 bits) and the width (24).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u64);

/// What a type is. For a vector, what its elements are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// Not known for certain, or made of a part that is not.
    Unknown,
    Void,
    Label,
    Metadata,
    Token,
    Integer,
    Float,
    Pointer,
    /// `x86_mmx`, `x86_amx` and `target("...")`.
    Target,
    Array,
    Struct,
    Function,
    /// `%name`: nearly always a struct, but it may stand for any type.
    Named,
}

const KIND_SHIFT: u32 = 59;
const VECTOR: u64 = 1 << 58;
const SCALABLE: u64 = 1 << 57;
const HAS_NAMES: u64 = 1 << 56;
const HASH: u64 = HAS_NAMES - 1;
const LANES_SHIFT: u32 = 24;
const WIDTH: u64 = (1 << LANES_SHIFT) - 1;

/// The floating-point types, with their widths.
pub(crate) const FLOATS: [(&str, u32); 7] =
    [("half", 16), ("bfloat", 16), ("float", 32), ("double", 64), ("x86_fp80", 80), ("fp128", 128), ("ppc_fp128", 128)];

/// The length of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub count: u32,
    pub is_scalable: bool,
}

impl Type {
    pub const UNKNOWN: Type = Type(0);
    pub const VOID: Type = Type::new(TypeKind::Void, 0);
    pub const LABEL: Type = Type::new(TypeKind::Label, 0);
    pub const METADATA: Type = Type::new(TypeKind::Metadata, 0);
    pub const TOKEN: Type = Type::new(TypeKind::Token, 0);
    pub const I1: Type = Type::new(TypeKind::Integer, 1);
    pub const I32: Type = Type::new(TypeKind::Integer, 32);
    pub const PTR: Type = Type::new(TypeKind::Pointer, 0);

    const fn new(kind: TypeKind, payload: u64) -> Type {
        Type((kind as u64) << KIND_SHIFT | payload)
    }

    #[inline]
    pub fn integer(width: u64) -> Type {
        if (1..=WIDTH).contains(&width) { Type::new(TypeKind::Integer, width) } else { Type::UNKNOWN }
    }

    #[inline]
    pub fn pointer(address_space: u64) -> Type {
        if address_space <= WIDTH { Type::new(TypeKind::Pointer, address_space) } else { Type::UNKNOWN }
    }

    pub(crate) fn float(index: usize) -> Type {
        Type::new(TypeKind::Float, index as u64)
    }

    /// The key of a type's name, cut to the bits that the type can hold.
    pub(crate) fn shortened(key: Key) -> Key {
        Key::of_digest(key.digest() & HASH)
    }

    /// `key` is that of its name.
    pub fn named(key: Key) -> Type {
        Type::new(TypeKind::Named, HAS_NAMES | key.digest() & HASH)
    }

    #[inline]
    pub fn name_key(self) -> Option<Key> {
        (self.kind() == TypeKind::Named).then(|| Key::of_digest(self.0 & HASH))
    }

    /// A type to which `with` adds parts. `shape` is whatever else tells it from others of its kind.
    pub(crate) fn compound(kind: TypeKind, shape: impl Hash) -> Type {
        Type::new(kind, FixedState::default().hash_one(shape) & HASH)
    }

    pub(crate) fn with(self, part: Type) -> Type {
        if !self.is_known() || !part.is_known() {
            return Type::UNKNOWN;
        }
        Type(self.0 & !HASH | part.0 & HAS_NAMES | FixedState::default().hash_one((self.0, part.0)) & HASH)
    }

    pub fn array(length: u64, element: Type) -> Type {
        Type::compound(TypeKind::Array, length).with(element)
    }

    pub fn structure(is_packed: bool, fields: impl IntoIterator<Item = Type>) -> Type {
        fields.into_iter().fold(Type::compound(TypeKind::Struct, is_packed), Type::with)
    }

    pub fn function(result: Type, parameters: impl IntoIterator<Item = Type>, is_variadic: bool) -> Type {
        let fixed = parameters.into_iter().fold(Type::compound(TypeKind::Function, 0u8).with(result), Type::with);
        if is_variadic { fixed.with(Type::VOID) } else { fixed }
    }

    /// A vector of this type's scalar, or with None that scalar.
    pub fn with_lanes(self, lanes: Option<Lanes>) -> Type {
        let Some(Lanes { count, is_scalable }) = lanes else { return self.scalar() };
        match self.kind() {
            TypeKind::Integer | TypeKind::Float | TypeKind::Pointer => Type(
                self.scalar().0 | VECTOR | if is_scalable { SCALABLE } else { 0 } | u64::from(count) << LANES_SHIFT,
            ),
            _ => Type::UNKNOWN,
        }
    }

    #[inline]
    pub fn kind(self) -> TypeKind {
        use TypeKind::*;
        const KINDS: [TypeKind; 13] =
            [Unknown, Void, Label, Metadata, Token, Integer, Float, Pointer, Target, Array, Struct, Function, Named];
        KINDS.get((self.0 >> KIND_SHIFT) as usize).copied().unwrap_or(Unknown)
    }

    #[inline]
    pub fn is_known(self) -> bool {
        self != Type::UNKNOWN
    }

    /// Whether it is a named type or holds one, other than behind a pointer.
    #[inline]
    pub fn has_names(self) -> bool {
        self.0 & HAS_NAMES != 0
    }

    #[inline]
    pub fn lanes(self) -> Option<Lanes> {
        (self.0 & VECTOR != 0)
            .then_some(Lanes { count: (self.0 >> LANES_SHIFT) as u32, is_scalable: self.0 & SCALABLE != 0 })
    }

    /// A vector's element, or else the type itself.
    #[inline]
    pub fn scalar(self) -> Type {
        if self.0 & VECTOR == 0 { self } else { Type::new(self.kind(), self.0 & WIDTH) }
    }

    /// The bits of an integer or a float, or of each in a vector.
    #[inline]
    pub fn width(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Integer => Some((self.0 & WIDTH) as u32),
            TypeKind::Float => Some(FLOATS[(self.0 & WIDTH) as usize].1),
            _ => None,
        }
    }

    /// That of a pointer, or of each in a vector.
    #[inline]
    pub fn address_space(self) -> Option<u32> {
        (self.kind() == TypeKind::Pointer).then_some((self.0 & WIDTH) as u32)
    }

    /// As LLVM prints it. None for a type that is kept as a hash: show the text where it is written.
    pub fn spelling(self) -> Option<String> {
        let payload = self.0 & WIDTH;
        let scalar = match self.kind() {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Label => "label".to_owned(),
            TypeKind::Metadata => "metadata".to_owned(),
            TypeKind::Token => "token".to_owned(),
            TypeKind::Integer => format!("i{payload}"),
            TypeKind::Float => FLOATS[payload as usize].0.to_owned(),
            TypeKind::Pointer if payload == 0 => "ptr".to_owned(),
            TypeKind::Pointer => format!("ptr addrspace({payload})"),
            _ => return None,
        };
        Some(match self.lanes() {
            Some(Lanes { count, is_scalable: true }) => format!("<vscale x {count} x {scalar}>"),
            Some(Lanes { count, .. }) => format!("<{count} x {scalar}>"),
            None => scalar,
        })
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.spelling() {
            Some(spelling) => f.write_str(&spelling),
            None => write!(f, "{:?}#{:x}", self.kind(), self.0 & HASH),
        }
    }
}
