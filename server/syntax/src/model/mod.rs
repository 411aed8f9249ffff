//! The parts of a tree. Both languages lower to these.
//!
//! Every top-level entity is an op in a *root* region: an LLVM `define` is an op with one region, a global or a
//! metadata node an op with none.

mod ids;
pub(crate) mod key;
mod opcode;
pub(crate) mod typed;
pub(crate) mod types;

pub use ids::{BlockId, IdRange, NameId, OpId, RegionId, SymbolId, ValueId};
pub use opcode::Opcode;

use crate::text::Span;

/// The deepest nesting of brackets, and of regions inside a function, that is read.
pub const MAX_NESTING: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// From `{` to `}`.
    pub span: Span,
    /// None for a root region: a stretch of the file's top level, or of a module's body.
    pub parent: Option<OpId>,
    /// The nearest enclosing op with a symbol name, modules aside.
    pub function: Option<SymbolId>,
    /// Every op inside, at any depth.
    pub ops: IdRange<OpId>,
    /// Every name inside, at any depth.
    pub names: IdRange<NameId>,
    pub(crate) blocks: (u32, u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// From the label, or the first op, to the end of the last op.
    pub span: Span,
    pub region: RegionId,
    /// Its place in the region: 0 is the entry. Also its node in the region's graph.
    pub index: u32,
    pub label: Option<NameId>,
    /// The number that LLVM gives a block with no label.
    pub number: Option<u32>,
    /// A machine block whose last successor is the next block, though it does not name it.
    pub falls_through: bool,
    /// Every op inside, at any depth.
    pub ops: IdRange<OpId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Op {
    /// From the first result to the last token, regions included.
    pub span: Span,
    /// The opcode or op name, without quotes. Empty where there is none.
    pub name: Span,
    pub block: BlockId,
    /// The first op that is not nested in this one.
    pub end: OpId,
    /// The names before its first region: results, operands, successors, symbols.
    pub names: IdRange<NameId>,
    pub opcode: Opcode,
    pub has_regions: bool,
    /// Its function, or the op itself at top level, has a syntax error.
    pub damaged: bool,
    /// It may be the rest of the op before it; only the dialect knows.
    pub may_continue: bool,
}

/// An SSA value.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub name: Option<NameId>,
    /// The number that LLVM gives a value with no name.
    pub number: Option<u32>,
    pub origin: Origin,
    /// The dialect decides whether some of its uses are in fact definitions.
    pub ambiguous: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Result(OpId),
    /// An argument written after a block's label.
    Argument(BlockId),
    /// Defined in the header of an op, for its regions: a function's parameter, a loop's induction variable.
    Parameter(OpId),
}

/// One occurrence of a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Name {
    /// With its sigil and quotes. An LLVM label has no sigil and leaves out its colon; `sym_name = "f"` has no sigil.
    pub span: Span,
    /// The innermost op round it. A label or block argument belongs to the op that holds the region.
    pub op: OpId,
    pub kind: NameKind,
    pub role: Role,
    /// Its kind or role is a guess, so no error may rest on it.
    pub uncertain: bool,
    /// It follows `::`, and is looked up inside the name before it.
    pub qualified: bool,
    pub(crate) target: u32,
}

impl Name {
    pub(crate) const UNRESOLVED: u32 = u32::MAX;

    #[inline(always)]
    pub(crate) fn unresolved(span: Span, op: OpId, kind: NameKind, role: Role) -> Name {
        Name { span, op, kind, role, uncertain: false, qualified: false, target: Name::UNRESOLVED }
    }

    /// The value that it defines or refers to.
    #[inline]
    pub fn value(&self) -> Option<ValueId> {
        self.target(NameKind::Value).map(|index| ValueId::new(index as usize))
    }

    /// The block that it labels or refers to.
    #[inline]
    pub fn block(&self) -> Option<BlockId> {
        self.target(NameKind::Block).map(|index| BlockId::new(index as usize))
    }

    /// The N of `!N` or `#locN`.
    #[inline]
    pub fn node_number(&self) -> Option<u32> {
        self.target(NameKind::Node)
    }

    /// Whether it is a value or a block that is linked to none. It has no branch, since rules ask it of every name.
    #[inline]
    pub fn is_unlinked(&self) -> bool {
        (self.target == Name::UNRESOLVED) & self.kind.is_local()
    }

    #[inline]
    pub fn is_definition(&self) -> bool {
        self.role == Role::Definition
    }

    #[inline]
    fn target(&self, kind: NameKind) -> Option<u32> {
        (self.kind == kind && self.target != Name::UNRESOLVED).then_some(self.target)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum NameKind {
    Value,
    Block,
    /// `@name`.
    Global,
    /// LLVM's `%name = type`.
    Type,
    /// LLVM's `#0`.
    AttributeGroup,
    /// LLVM's `$name`.
    Comdat,
    /// LLVM's `!name = !{...}`. Nothing refers to it.
    NamedMetadata,
    /// MLIR's `#name` and `!name`.
    Alias,
    /// LLVM's `!7` and MLIR's `#loc7`. There can be millions, so they are indexed by number.
    Node,
}

impl NameKind {
    /// A value or a block.
    #[inline]
    pub fn is_local(self) -> bool {
        self <= NameKind::Block
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Definition,
    Use,
    /// A block that its op branches to.
    Successor,
    /// The block of a phi's `[ value, block ]`.
    Incoming,
    /// The label in `blockaddress(@f, %label)`. The name before it is the function. Never resolved in the tree.
    Address,
    /// The function, or the pointer, that its op calls.
    Callee,
    /// A value or global that is named as metadata or by `uselistorder`: no operand, so it need not dominate.
    Mention,
    /// A node after `!dbg`.
    DebugLocation,
    /// A node after `scope:`.
    Scope,
    /// A node after `inlinedAt:`.
    InlinedAt,
}

/// An op that defines a name for its module.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: NameId,
    pub op: OpId,
    pub kind: SymbolKind,
    /// The symbol op round it in the same item.
    pub parent: Option<SymbolId>,
    /// The op up to its body.
    pub header: Span,
    pub linkage: Linkage,
    /// It has a body or an initializer.
    pub is_defined: bool,
    pub is_kernel: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Variable,
    GlobalAlias,
    IFunc,
    /// A named MLIR module. Its body is in root regions, and maybe in later items.
    Module,
    /// A type, attribute group, comdat, alias or metadata node: see its name's kind.
    Declaration,
}

/// LLVM's linkage types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    LinkOnce,
    Weak,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether a definition may be dropped when nothing uses it.
    pub fn is_discardable(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal | Linkage::AvailableExternally | Linkage::LinkOnce)
    }
}

/// The `{` or `}` of an MLIR module, or of another op that holds functions. They pair up across items.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct ModuleBrace {
    pub span: Span,
    /// For a `{`, the module's op up to it.
    pub opens: Option<Span>,
    /// The indentation of its line, which tells where an unpaired brace went missing.
    pub indent: u32,
    /// It opens an op that is known to allow each name once.
    pub is_symbol_table: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub op: OpId,
}

/// A local name defined twice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clash {
    pub first: NameId,
    pub second: NameId,
}

/// An LLVM value or block whose number is lower than the next free one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LowNumber {
    pub name: NameId,
    pub next_free: u32,
}
