//! The values and blocks of a function, including those that LLVM numbers without showing it.

use cyclens_syntax::names::Key;
use cyclens_syntax::{BlockId, Language, Name, NameId, NameKind, OpId, Origin, Span, Tree, ValueId, llvm, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Local {
    Value(ValueId),
    Block(BlockId),
}

impl Local {
    /// What the parser linked a name to.
    pub fn of(name: &Name) -> Option<Local> {
        name.value().map(Local::Value).or(name.block().map(Local::Block))
    }

    /// Those that an op holds at any depth, its parameters too, in the order of the text.
    pub fn all_in(tree: &Tree, op: OpId) -> Vec<Local> {
        let locals = tree.block_ids().map(Local::Block).chain(tree.value_ids().map(Local::Value));
        let is_inside = |local: &Local| local.holder(tree).is_some_and(|holder| (op..tree[op].end).contains(&holder));
        let mut locals: Vec<Local> = locals.filter(is_inside).collect();
        locals.sort_by_key(|local| local.start(tree));
        locals
    }

    pub fn name(self, tree: &Tree) -> Option<NameId> {
        match self {
            Local::Value(value) => tree[value].name,
            Local::Block(block) => tree[block].label,
        }
    }

    /// The block that it is, or is defined in. None for a parameter.
    pub fn block(self, tree: &Tree) -> Option<BlockId> {
        match self {
            Local::Value(value) => crate::values::defining_block(tree, value),
            Local::Block(block) => Some(block),
        }
    }

    /// The op whose header or region defines it. None at top level.
    pub fn holder(self, tree: &Tree) -> Option<OpId> {
        match self.origin(tree) {
            Some(Origin::Parameter(op)) => Some(op),
            _ => tree[tree[self.block(tree)?].region].parent,
        }
    }

    pub fn origin(self, tree: &Tree) -> Option<Origin> {
        if let Local::Value(value) = self { Some(tree[value].origin) } else { None }
    }

    /// The start of the op or block that defines it.
    pub fn start(self, tree: &Tree) -> u32 {
        match (self.origin(tree), self.block(tree)) {
            (Some(Origin::Result(op) | Origin::Parameter(op)), _) => tree[op].span.start,
            (_, block) => block.map_or(0, |block| tree[block].span.start),
        }
    }

    /// As an operand names it. None for what nothing can name.
    pub fn reference(self, tree: &Tree) -> Option<String> {
        match (self, self.name(tree)) {
            (Local::Value(_), Some(name)) => Some(tree.spelling(name).to_owned()),
            (Local::Value(value), None) => tree[value].number.map(|number| format!("%{number}")),
            (Local::Block(_), None) if !tree.language.numbers_locals() => None,
            (Local::Block(block), _) => Some(tree.block_reference(block)),
        }
    }

    pub fn key(self, tree: &Tree) -> Option<Key> {
        self.reference(tree).map(|spelling| local_key(&spelling, tree.language))
    }

    /// Its name, or else what defines it.
    pub fn anchor(self, tree: &Tree) -> Span {
        match (self, self.origin(tree), self.name(tree)) {
            (Local::Value(value), Some(Origin::Parameter(op)), None) => {
                parameter_span(tree, op, value).unwrap_or(tree.op_anchor(op))
            }
            (Local::Value(value), ..) => crate::values::anchor(tree, value),
            (Local::Block(block), ..) => tree.block_anchor(block),
        }
    }
}

/// One key for values and blocks, which share their names in LLVM. It is also that of a `blockaddress` label.
pub fn local_key(spelling: &str, language: Language) -> Key {
    names::key(spelling, NameKind::Block, language)
}

/// The top-level op that an op is in.
pub fn outermost(tree: &Tree, op: OpId) -> OpId {
    tree.ancestors(op).last().unwrap_or(op)
}

pub fn names_in(tree: &Tree, span: Span) -> impl Iterator<Item = NameId> + use<> {
    let first_from = |offset: u32| tree.names.partition_point(|name| name.span.start < offset);
    (first_from(span.start)..first_from(span.end)).map(NameId::new)
}

/// The type and attributes of an LLVM parameter that has no name.
fn parameter_span(tree: &Tree, function: OpId, value: ValueId) -> Option<Span> {
    let is_parameter = |earlier: &&cyclens_syntax::Value| earlier.origin == Origin::Parameter(function);
    let index = tree.values[..value.index()].iter().rev().take_while(is_parameter).count();
    let header = llvm::Function::read(&tree.text, tree[tree.symbol_of(function)?].header).ok()?;
    Some(header.parameters.get(index)?.span)
}
