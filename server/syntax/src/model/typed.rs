//! What the grammar records of an instruction: its operands with their types. The views read these tables.

use super::ids::NameId;
use super::opcode::Opcode;
use super::types::Type;
use crate::text::Span;

/// A type, and where it is written. The span is empty where the type is implied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct WrittenType {
    pub id: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    /// Operands that share a written type, such as those of `add i32 %a, %b` or of a phi, all point at it.
    pub ty: WrittenType,
    /// The value alone, with no type or attributes.
    pub span: Span,
    pub kind: OperandKind,
    /// Of a local or a global. Only an instruction's own operands have it, not the elements of a constant.
    pub name: Option<NameId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// `%name`: a value, or a block.
    Local,
    Global,
    Integer,
    Float,
    Bool,
    Null,
    /// `none`, the token.
    NoToken,
    Undef,
    Poison,
    /// `zeroinitializer`.
    Zero,
    /// `c"..."`.
    Bytes,
    Array,
    Vector,
    Struct,
    PackedStruct,
    Splat,
    /// A constant expression.
    Expression(Opcode),
    /// `blockaddress`, `dso_local_equivalent`, `no_cfi` and `ptrauth`.
    Address,
    InlineAsm,
    Metadata,
}

/// One instruction's row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Details {
    /// It follows the grammar up to the end of its operands. If not, the rest of the row is empty.
    pub is_read: bool,
    pub operands: (u32, u32),
    /// How many operands after the callee are a call's arguments.
    pub arguments: u32,
    /// See `Instruction::written_type`.
    pub written: WrittenType,
    /// See `Instruction::result_type`.
    pub result: WrittenType,
    pub flags: Span,
    /// Attributes and operand bundles after a call's arguments; the scope and orderings after an atomic's operands.
    pub suffix: Span,
    pub alignment: Span,
    /// Where the metadata attachments start, or 0.
    pub attachments: u32,
}

/// Where a word stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordPlace {
    Opcode,
    /// Between an opcode and its first type.
    Flag(Opcode),
    Type,
    Value,
    /// Between a type and its value, in a list of arguments or parameters.
    ParameterAttribute,
    /// After a call's arguments, or in an attribute group.
    FunctionAttribute,
    Ordering,
    AsmFlag,
    /// Where the grammar has one of these words.
    Keyword(&'static str),
    /// First on its line, where it may begin something new as well as go on with what came before.
    LineStart,
    BeforeFunction,
    AfterFunction,
    BeforeGlobal,
    AfterGlobal,
}

/// A word that no LLVM from 3.7 to 22 knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnknownWord {
    pub span: Span,
    pub place: WordPlace,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tables {
    /// By op. It ends at the last instruction.
    pub(crate) details: Vec<Details>,
    pub(crate) operands: Vec<Operand>,
    /// The typed values inside instructions' metadata: the `i32 %x` of `#dbg_value(i32 %x, ...)`.
    pub mentions: Vec<Operand>,
    /// Those of instructions. The views of entities list their own.
    pub unknown_words: Vec<UnknownWord>,
}
