//! Hashed text with a slot for each name whose meaning lies elsewhere in the module.

use cyclens_syntax::Span;

use crate::digest::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    /// It stands for itself.
    Global,
    /// An alias or the label of a `blockaddress`. With no definition, it stands for itself.
    Named,
    /// A node or an attribute group. With no definition, it is known only to differ from the others.
    Numbered,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub key: u64,
    pub kind: ReferenceKind,
    pub span: Span,
    /// The comma before it goes if it stands for nothing, as a location in a list does.
    pub after_comma: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// The text since the slot before.
    pub before: Digest,
    pub reference: Reference,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub slots: Box<[Slot]>,
    /// The text after the last slot.
    pub end: Digest,
}
