//! What the rest of a module needs to know of an item: the names that it defines and those that it uses.

mod flow;
mod reading;
mod revision;
mod signature;

use cyclens_ir::gpu::signs::Signs;
use cyclens_ir::types::Interface;
use cyclens_syntax::llvm::{self, WrittenType};
use cyclens_syntax::names::Key;
use cyclens_syntax::{Linkage, ModuleBrace, NameKind, Role, Span, SymbolKind};

pub use self::flow::FlowCounts;
pub(crate) use self::flow::FlowSummary;
pub(crate) use self::signature::BySignature;
pub use self::signature::Signature;

#[derive(Default)]
pub struct Summary {
    /// Symbols in the order of the text, then MLIR's top-level values. Numbered nodes are in `nodes` instead.
    pub definitions: Box<[Definition]>,
    /// In the order of the text.
    pub references: Box<[Reference]>,
    /// Each LLVM call through a pointer: the index of its function's definition, and the type that it calls.
    pub indirect_calls: Box<[(u32, llvm::Type)]>,
    /// Where the callee of each is named.
    indirect_call_starts: Box<[u32]>,
    pub module_braces: Box<[ModuleBrace]>,
    pub nodes: Nodes,
    pub types: Interface,
    pub signs: Signs,
    pub(crate) signatures: BySignature<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Definition {
    pub key: Key,
    pub kind: NameKind,
    pub symbol_kind: SymbolKind,
    pub name: Span,
    /// The whole op.
    pub span: Span,
    /// The op up to its body.
    pub header: Span,
    /// The index of the definition that it is nested in.
    pub parent: Option<u32>,
    pub linkage: Linkage,
    /// It has a body or an initializer.
    pub is_defined: bool,
    pub is_kernel: bool,
    /// It is directly in the file or in a module, so a second one there is an error.
    pub is_top_level: bool,
    /// It may be only a reference, or its line cannot be read.
    pub uncertain: bool,
    /// It has a body with at least one block.
    pub has_blocks: bool,
    /// What the types of its users are checked against.
    pub declared: WrittenType,
}

impl Definition {
    /// Its bare `comdat`, which means the one of its own name. `text` is that of its item.
    pub fn own_comdat(&self, text: &str) -> Option<Span> {
        let header = Some(self.header).filter(|&header| text[header].contains("comdat"))?;
        let properties = match self.symbol_kind {
            SymbolKind::Function => llvm::Function::read(text, header).ok()?.properties,
            _ => llvm::Global::read(text, header).ok()?.properties,
        };
        properties.comdat.filter(|comdat| comdat.is_bare).map(|comdat| comdat.keyword)
    }

    /// Whether its first instruction is `ret void`.
    pub fn is_empty_function(&self, text: &str) -> bool {
        llvm::returns_at_once(text, Span { start: self.header.end.min(self.span.end), ..self.span })
    }
}

/// A use of a name that the item's functions do not define.
///
/// The label of a `blockaddress` is here too, with [`Role::Address`], right after its function.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Reference {
    pub key: Key,
    pub span: Span,
    /// The name of the op that it is in.
    pub op_name: Span,
    /// The index of the innermost definition that it is in.
    pub owner: Option<u32>,
    pub kind: NameKind,
    pub role: Role,
    /// It is in its owner's body, not in an initializer or a function's header.
    pub in_body: bool,
    pub uncertain: bool,
    /// It follows `::`, and is looked up inside the reference before it.
    pub qualified: bool,
}

impl Reference {
    /// Whether it marks a function as a kernel, in metadata. `text` is that of its item.
    pub(crate) fn annotates_kernel(&self, text: &str) -> bool {
        self.role == Role::Mention && !self.in_body && llvm::annotates_kernel(text, self.span)
    }
}

/// Numbered metadata and locations. They can be most of a file, so each costs a few bytes.
#[derive(Debug, Default, PartialEq)]
pub struct Nodes {
    pub defined: Box<[NodeName]>,
    pub used: Box<[NodeName]>,
    /// The highest number in `used`.
    pub highest_used: u32,
    /// `(node, target)` for each `scope:` and `inlinedAt:`.
    pub scope_edges: Box<[(u32, u32)]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeName {
    pub number: u32,
    start: u32,
}

impl NodeName {
    /// `text` is that of its item.
    pub fn span(self, text: &str) -> Span {
        let start = self.start as usize;
        let digits = start + text[start..].bytes().take_while(|byte| !byte.is_ascii_digit()).count();
        Span::new(start, digits + text[digits..].bytes().take_while(u8::is_ascii_digit).count())
    }
}

impl Summary {
    /// How many of the item's module braces come before an offset.
    pub fn braces_before(&self, offset: u32) -> usize {
        self.module_braces.partition_point(|brace| brace.span.start < offset)
    }
}
