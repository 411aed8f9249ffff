//! One item, read: flat tables in the order of the text, and ways to walk them.

use std::borrow::Cow;
use std::ops::Index;

use crate::boundary::Boundary;
use crate::directives::Directive;
use crate::language::Language;
use crate::lexer::{Token, TokenKind};
use crate::model::{
    Block, BlockId, Clash, LowNumber, ModuleBrace, Name, NameId, NameKind, Op, OpId, Opcode, Origin, Region, RegionId,
    Role, Symbol, SymbolId, SyntaxError, Value, ValueId,
};
use crate::names;
use crate::phrase::Phrase;
use crate::sieve::sieve;
use crate::text::{Span, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub text: Text,
    pub language: Language,
    /// How many bytes from the item's start decided where it ends. An edit past them cannot change it.
    pub horizon: usize,
    /// The separator or banner that the item starts with.
    pub boundary: Option<Boundary>,
    /// Parents before children.
    pub regions: Vec<Region>,
    pub blocks: Vec<Block>,
    /// Parents before children.
    pub ops: Vec<Op>,
    /// In no particular order.
    pub values: Vec<Value>,
    pub names: Vec<Name>,
    pub symbols: Vec<Symbol>,
    pub module_braces: Vec<ModuleBrace>,
    pub directives: Vec<Directive>,
    pub errors: Vec<SyntaxError>,
    pub clashes: Vec<Clash>,
    pub low_numbers: Vec<LowNumber>,
    /// It is not known which of its LLVM instructions take a number.
    pub guesses_numbers: bool,
    /// What the grammar found in LLVM instructions: see [`Tree::instruction`].
    pub llvm: crate::model::typed::Tables,
    pub(crate) region_blocks: Vec<BlockId>,
    /// The offsets at which the next reading must not take ops over from this one.
    pub(crate) ties: Vec<u32>,
    /// Up to here no line could end the item, because of a bracket further on. So all before it is tied too.
    pub(crate) held_until: usize,
    /// The values after so many were found by resolving.
    pub(crate) parsed_values: usize,
}

macro_rules! tables {
    ($($id:ident => $table:ident: $row:ident, $ids:ident;)*) => {$(
        impl Index<$id> for Tree {
            type Output = $row;

            #[inline]
            fn index(&self, id: $id) -> &$row {
                &self.$table[id.index()]
            }
        }

        impl Tree {
            pub fn $ids(&self) -> impl DoubleEndedIterator<Item = $id> + Clone + use<> {
                (0..self.$table.len()).map($id::new)
            }
        }
    )*};
}

tables! {
    RegionId => regions: Region, region_ids;
    BlockId => blocks: Block, block_ids;
    OpId => ops: Op, op_ids;
    ValueId => values: Value, value_ids;
    NameId => names: Name, name_ids;
    SymbolId => symbols: Symbol, symbol_ids;
}

impl Index<Span> for Tree {
    type Output = str;

    #[inline]
    fn index(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}

impl Tree {
    /// Notes that what is read here depends on more than the text nearby, or bears on what is read later.
    pub(crate) fn tie(&mut self, offset: u32) {
        self.ties.push(offset);
    }

    /// False for LLVM's globals, declarations and metadata, which can be most of a file.
    pub fn has_code(&self) -> bool {
        match self.language {
            Language::Llvm => self.regions.len() > 1,
            Language::Mlir | Language::Mir => true,
        }
    }

    /// The ops with some opcodes, at any depth.
    #[inline]
    pub fn ops_with(&self, is_wanted: impl Fn(Opcode) -> bool) -> impl Iterator<Item = OpId> {
        sieve(&self.ops, move |op| is_wanted(op.opcode)).map(|(index, _)| OpId::new(index))
    }

    /// The names that use a value which has a definition, each with that value.
    #[inline(always)]
    pub fn uses(&self) -> impl Iterator<Item = (NameId, &Name, ValueId)> {
        let is_use = |name: &Name| {
            (name.kind == NameKind::Value)
                & ((name.role == Role::Use) | (name.role == Role::Callee))
                & (name.target != Name::UNRESOLVED)
        };
        sieve(&self.names, is_use).map(|(index, name)| (NameId::new(index), name, ValueId::new(name.target as usize)))
    }

    /// A region's own blocks, the entry first.
    #[inline]
    pub fn blocks_of(&self, region: RegionId) -> &[BlockId] {
        let (start, end) = self[region].blocks;
        &self.region_blocks[start as usize..end as usize]
    }

    /// A block's own ops.
    pub fn ops_of(&self, block: BlockId) -> impl Iterator<Item = OpId> + Clone {
        let ops = self[block].ops;
        let inside = move |op: OpId| ops.contains(op).then_some(op);
        std::iter::successors(inside(ops.start), move |&op| inside(self[op].end))
    }

    /// The last op of a block, if it has any.
    #[inline]
    pub fn last_op(&self, block: BlockId) -> Option<OpId> {
        let last = self[block].ops.iter().next_back()?;
        self.ancestors(last).find(|&op| self[op].block == block)
    }

    /// An op's own regions.
    pub fn regions_of(&self, op: OpId) -> impl Iterator<Item = RegionId> {
        let span = self[op].span;
        let first_at = move |offset: u32| {
            let index = self.regions.partition_point(|region| region.span.start < offset);
            (index < self.regions.len()).then(|| RegionId::new(index))
        };
        let own = move |region: RegionId| (self[region].parent == Some(op)).then_some(region);
        // One past the start, because a root region may begin where the op does.
        let first = first_at(span.start + 1).and_then(own);
        std::iter::successors(first, move |&region| first_at(self[region].span.end).and_then(own))
    }

    #[inline]
    pub fn region_of(&self, op: OpId) -> RegionId {
        self[self[op].block].region
    }

    #[inline]
    pub fn parent_op(&self, op: OpId) -> Option<OpId> {
        self[self.region_of(op)].parent
    }

    /// The op itself, then the ops round it.
    pub fn ancestors(&self, op: OpId) -> impl Iterator<Item = OpId> {
        std::iter::successors(Some(op), |&op| self.parent_op(op))
    }

    /// The names in an op's head: all of them, for an op with no regions.
    #[inline]
    pub fn names_of(&self, op: OpId) -> &[Name] {
        &self.names[self[op].names.indices()]
    }

    /// The named values that an op's head uses, in order, with None for a name that has no definition.
    #[inline]
    pub fn operands(&self, op: OpId) -> impl Iterator<Item = Option<ValueId>> {
        let is_operand = |name: &&Name| name.kind == NameKind::Value && matches!(name.role, Role::Use | Role::Callee);
        self.names_of(op).iter().filter(is_operand).map(Name::value)
    }

    /// The named values that an op defines in its own block.
    pub fn results(&self, op: OpId) -> impl Iterator<Item = ValueId> {
        let results = self.names_of(op).iter().map_while(|name| name.value().filter(|_| name.is_definition()));
        results.filter(move |&value| self[value].origin == Origin::Result(op))
    }

    /// The arguments written after a block's label.
    pub fn arguments(&self, block: BlockId) -> impl Iterator<Item = ValueId> {
        let after_label = self[block].label.map_or(self.names.len(), |label| label.index() + 1);
        let parent = self[block].label.map(|label| self[label].op);
        let end = self[block].span.end;
        let head =
            self.names[after_label..].iter().take_while(move |name| Some(name.op) == parent && name.span.end <= end);
        head.filter_map(Name::value).filter(move |&value| self[value].origin == Origin::Argument(block))
    }

    /// The name of the function or pointer that an op calls.
    #[inline]
    pub fn callee(&self, op: OpId) -> Option<&Name> {
        self.names_of(op).iter().find(|name| name.role == Role::Callee)
    }

    #[inline]
    pub fn op_name(&self, op: OpId) -> &str {
        &self[self[op].name]
    }

    /// A name as written, with its sigil.
    pub fn spelling(&self, name: NameId) -> &str {
        &self[self[name].span]
    }

    /// A name with no sigil, quotes or escapes.
    pub fn bare_name(&self, name: NameId) -> Cow<'_, str> {
        names::bare(self.spelling(name), self.language)
    }

    /// A block's name with no sigil or quotes. An MLIR entry block with no label is `entry`.
    pub fn block_name(&self, block: BlockId) -> Cow<'_, str> {
        match (self[block].label, self[block].number) {
            (Some(label), _) => self.bare_name(label),
            (None, Some(number)) => number.to_string().into(),
            (None, None) => "entry".into(),
        }
    }

    /// A block as a branch would name it: `%loop`, `^bb1`.
    pub fn block_reference(&self, block: BlockId) -> String {
        match (self.language, self[block].label) {
            (Language::Llvm | Language::Mir, Some(label)) => format!("%{}", self.spelling(label)),
            (Language::Llvm | Language::Mir, None) => format!("%{}", self.block_name(block)),
            (Language::Mlir, Some(label)) => self.spelling(label).to_owned(),
            (Language::Mlir, None) => "the entry block".to_owned(),
        }
    }

    /// Where to point at a block: its label, or else the start of its first op.
    pub fn block_anchor(&self, block: BlockId) -> Span {
        match (self[block].label, self.ops_of(block).next()) {
            (Some(label), _) => self[label].span,
            (None, Some(op)) => self.op_anchor(op),
            (None, None) => self[block].span,
        }
    }

    /// Just after a label's colon, or the start of a block that has no label.
    pub fn label_end(&self, block: BlockId) -> u32 {
        let Block { span, label, .. } = self[block];
        let Some(label) = label else { return span.start };
        let head = self.phrase(span).before(self.ops_of(block).next().map_or(span.end, |op| self[op].span.start));
        let colons = head.tokens().filter(|token| matches!(token.kind, TokenKind::Colon | TokenKind::Label));
        colons.last().map_or(self[label].span.end, |colon| colon.span.end)
    }

    /// Where to point at an op: its results and its name.
    pub fn op_anchor(&self, op: OpId) -> Span {
        let Op { span, name, .. } = self[op];
        if name.is_empty() { span } else { span.to(name) }
    }

    /// The name under a cursor.
    pub fn name_at(&self, offset: u32) -> Option<NameId> {
        let index = self.names.partition_point(|name| name.span.start <= offset).checked_sub(1)?;
        self.names[index].span.touches(offset).then(|| NameId::new(index))
    }

    /// The innermost op under a cursor.
    pub fn op_at(&self, offset: u32) -> Option<OpId> {
        let index = self.ops.partition_point(|op| op.span.start <= offset).checked_sub(1)?;
        self.ancestors(OpId::new(index)).find(|&op| self[op].span.touches(offset))
    }

    /// The innermost block that a cursor is in or after, within a region that is not a root.
    pub fn block_at(&self, offset: u32) -> Option<BlockId> {
        let index = self.regions.partition_point(|region| region.span.start < offset).checked_sub(1)?;
        let mut enclosing = std::iter::successors(Some(RegionId::new(index)), |&region| {
            self[region].parent.map(|op| self.region_of(op))
        });
        let region = enclosing.find(|&region| {
            let span = self[region].span;
            offset < span.end || offset == span.end && !self[span].ends_with('}')
        })?;
        let blocks = self[region].parent.map(|_| self.blocks_of(region))?;
        blocks.get(blocks.partition_point(|&block| self[block].span.start <= offset).saturating_sub(1)).copied()
    }

    /// The symbol that an op defines.
    pub fn symbol_of(&self, op: OpId) -> Option<SymbolId> {
        self.symbols.binary_search_by_key(&op, |symbol| symbol.op).ok().map(SymbolId::new)
    }

    pub fn phrase(&self, span: Span) -> Phrase<'_> {
        Phrase::new(&self.text, span, self.language)
    }

    /// The tokens of a span, comments left out, with spans relative to the item.
    pub fn tokens(&self, span: Span) -> impl Iterator<Item = Token> {
        self.phrase(span).tokens()
    }
}
