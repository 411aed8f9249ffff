//! The words of LLVM IR that the parser acts on.

use crate::model::{Linkage, Opcode};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Opcode(Opcode),
    Type,
    Void,
    Label,
    Metadata,
    /// `tail`, `musttail` or `notail`.
    CallPrefix,
    /// A type comes next.
    BeforeType,
    /// A value with no type comes next.
    BeforeValue,
    /// It belongs to the instruction before it, even at the start of a line.
    Clause,
    /// It begins a top-level entity and nothing else.
    Entity,
    Other,
}

#[inline]
pub(super) fn classify(word: &str) -> Word {
    match word.as_bytes() {
        [b'i', b'0'..=b'9', ..] | b"ptr" => Word::Type,
        b"align" | b"unwind" | b"cleanup" | b"caller" | b"null" | b"undef" | b"poison" | b"true" | b"false" => {
            Word::Clause
        }
        b"zeroinitializer" | b"none" => Word::Clause,
        b"label" => Word::Label,
        b"void" => Word::Void,
        b"metadata" => Word::Metadata,
        b"tail" | b"musttail" | b"notail" => Word::CallPrefix,
        b"to" | b"x" | b"catch" | b"filter" | b"inbounds" | b"nuw" | b"nusw" | b"volatile" | b"atomic" => {
            Word::BeforeType
        }
        b"personality" | b"prefix" | b"prologue" => Word::BeforeType,
        b"within" | b"from" => Word::BeforeValue,
        b"define" | b"declare" | b"attributes" | b"source_filename" => Word::Entity,
        b"uselistorder" => Word::Opcode(Opcode::UseListOrder),
        _ if is_type_word(word) => Word::Type,
        _ => Opcode::from_word(word).map_or(Word::Other, Word::Opcode),
    }
}

/// Whether a word begins a type that a value can have.
pub fn is_type_word(word: &str) -> bool {
    matches!(word.as_bytes(), [b'i' | b'b', b'0'..=b'9', ..])
        || matches!(word, "ptr" | "half" | "bfloat" | "float" | "double" | "fp128" | "token" | "target")
        || matches!(word, "x86_fp80" | "ppc_fp128" | "x86_amx" | "x86_mmx")
}

pub(super) fn linkage(word: &str) -> Option<Linkage> {
    Some(match word {
        "external" => Linkage::External,
        "private" => Linkage::Private,
        "internal" => Linkage::Internal,
        "available_externally" => Linkage::AvailableExternally,
        "linkonce" | "linkonce_odr" => Linkage::LinkOnce,
        "weak" | "weak_odr" => Linkage::Weak,
        "common" => Linkage::Common,
        "appending" => Linkage::Appending,
        "extern_weak" => Linkage::ExternWeak,
        _ => return None,
    })
}

/// Whether a calling convention, by name or as the N of `cc N`, marks a kernel.
pub(super) fn is_kernel_convention(convention: &str) -> bool {
    matches!(convention, "ptx_kernel" | "spir_kernel" | "amdgpu_kernel" | "71" | "76" | "91")
}
