//! Adds the rows of a run of ops to another tree: moved to their new place, and with their names unresolved again.

use std::ops::Range;

use crate::builder::{Builder, OpenRegion};
use crate::language::Language;
use crate::model::typed::{Details, Operand, UnknownWord, WrittenType};
use crate::model::{Block, BlockId, IdRange, Name, NameId, NameKind, Op, OpId, Origin, Region, RegionId, Role, Value};
use crate::text::Span;
use crate::tree::Tree;

/// The rows of one table that belong to the run, and the index that the first of them gets.
struct Rows {
    old: Range<usize>,
    new_start: usize,
}

impl Rows {
    fn new<Row>(old: Range<usize>, new: &[Row]) -> Rows {
        Rows { old, new_start: new.len() }
    }

    /// Of a table in the order of the text.
    fn within<Row>(span: Span, old: &[Row], new: &[Row], start: impl Fn(&Row) -> u32) -> Rows {
        let first_at = |offset| old.partition_point(|row| start(row) < offset);
        Rows::new(first_at(span.start)..first_at(span.end), new)
    }

    /// An earlier row is one of those round the run, which keep their places.
    #[inline(always)]
    fn moved(&self, index: usize) -> usize {
        if index < self.old.start { index } else { index - self.old.start + self.new_start }
    }

    #[inline(always)]
    fn moved_pair(&self, (start, end): (u32, u32)) -> (u32, u32) {
        (self.moved(start as usize) as u32, self.moved(end as usize) as u32)
    }

    #[inline(always)]
    fn copy<Row>(&self, old: &[Row], new: &mut Vec<Row>, moved: impl Fn(&Row) -> Row) {
        // The rows after the run are likely to follow, and growing the table would copy it again.
        let rest = old.len() - self.old.start;
        if new.capacity() < new.len() + rest {
            new.reserve_exact(rest + rest / 8);
        }
        new.extend(old[self.old.clone()].iter().map(moved));
    }
}

struct Move<'a> {
    old: &'a Tree,
    /// Added to each offset, wrapping.
    distance: u32,
    /// The block that the run's first ops join.
    open_block: BlockId,
    ops: Rows,
    names: Rows,
    values: Rows,
    blocks: Rows,
    regions: Rows,
    region_blocks: Rows,
    operands: Rows,
}

/// The first op of `run` is now at `start`.
pub(super) fn run(old: &Tree, run: IdRange<OpId>, out: &mut Builder, region: &mut OpenRegion, start: u32) {
    let Some(open_block) = region.block else { return };
    let (first, after, new) = (&old[run.start], &old[run.end], &mut out.tree);
    let span = Span { start: first.span.start, end: after.span.start };
    let value_start = |value: &Value| match value.origin {
        Origin::Result(op) | Origin::Parameter(op) => old[op].span.start,
        Origin::Argument(block) => old[block].span.start,
    };
    let regions = Rows::within(span, &old.regions, &new.regions, |region| region.span.start);
    let lists = || old.regions[regions.old.clone()].iter().map(|region| region.blocks);
    let listed = lists().map(|it| it.0).min().unwrap_or(0) as usize..lists().map(|it| it.1).max().unwrap_or(0) as usize;
    let it = Move {
        old,
        distance: start.wrapping_sub(span.start),
        open_block,
        ops: Rows::new(run.indices(), &new.ops),
        names: Rows::new(first.names.start.index()..after.names.start.index(), &new.names),
        values: Rows::within(span, &old.values[..old.parsed_values], &new.values, value_start),
        blocks: Rows::within(span, &old.blocks, &new.blocks, |block| block.span.start),
        region_blocks: Rows::new(listed, &new.region_blocks),
        regions,
        operands: Rows::within(span, &old.llvm.operands, &new.llvm.operands, |operand| operand.span.start),
    };
    it.ops.copy(&old.ops, &mut new.ops, |op| it.op(op));
    it.names.copy(&old.names, &mut new.names, |name| it.name(name));
    it.values.copy(&old.values, &mut new.values, |value| it.value(value));
    it.blocks.copy(&old.blocks, &mut new.blocks, |block| it.block(block));
    it.regions.copy(&old.regions, &mut new.regions, |region| it.region(region));
    it.region_blocks.copy(&old.region_blocks, &mut new.region_blocks, |&block| it.block_id(block));
    match old.language {
        Language::Llvm => it.copy_instructions(span, new),
        Language::Mlir | Language::Mir => {}
    }

    let (joined, open) = (it.block(&old[first.block]), &mut new.blocks[open_block.index()]);
    (open.span.end, open.ops.end) = (joined.span.end, joined.ops.end);
    for (index, block) in new.blocks.iter_mut().enumerate().skip(it.blocks.new_start) {
        if block.region == region.id {
            block.index = (out.open_blocks.len() - region.first_block) as u32;
            region.block = Some(*out.open_blocks.push_mut(BlockId::new(index)));
        }
    }
}

impl Move<'_> {
    fn copy_instructions(&self, span: Span, new: &mut Tree) {
        let (old, new) = (&self.old.llvm, &mut new.llvm);
        new.details.resize(self.ops.new_start, Details::default());
        self.ops.copy(&old.details, &mut new.details, |details| self.details(details));
        self.operands.copy(&old.operands, &mut new.operands, |operand| self.operand(operand));
        let mentions = Rows::within(span, &old.mentions, &new.mentions, |mention| mention.span.start);
        mentions.copy(&old.mentions, &mut new.mentions, |mention| self.operand(mention));
        let words = Rows::within(span, &old.unknown_words, &new.unknown_words, |word| word.span.start);
        words.copy(&old.unknown_words, &mut new.unknown_words, |it| UnknownWord { span: self.span(it.span), ..*it });
    }

    /// No run is at the start of its item, so 0 stands for nowhere.
    #[inline(always)]
    fn offset(&self, offset: u32) -> u32 {
        if offset == 0 { 0 } else { offset.wrapping_add(self.distance) }
    }

    #[inline(always)]
    fn span(&self, span: Span) -> Span {
        Span { start: self.offset(span.start), end: self.offset(span.end) }
    }

    #[inline(always)]
    fn op_id(&self, op: OpId) -> OpId {
        OpId::new(self.ops.moved(op.index()))
    }

    #[inline(always)]
    fn name_id(&self, name: NameId) -> NameId {
        NameId::new(self.names.moved(name.index()))
    }

    #[inline(always)]
    fn block_id(&self, block: BlockId) -> BlockId {
        if block.index() < self.blocks.old.start {
            self.open_block
        } else {
            BlockId::new(self.blocks.moved(block.index()))
        }
    }

    #[inline(always)]
    fn op_ids(&self, ops: IdRange<OpId>) -> IdRange<OpId> {
        IdRange { start: self.op_id(ops.start), end: self.op_id(ops.end) }
    }

    #[inline(always)]
    fn name_ids(&self, names: IdRange<NameId>) -> IdRange<NameId> {
        IdRange { start: self.name_id(names.start), end: self.name_id(names.end) }
    }

    #[inline(always)]
    fn op(&self, op: &Op) -> Op {
        Op {
            span: self.span(op.span),
            name: self.span(op.name),
            block: self.block_id(op.block),
            end: self.op_id(op.end),
            names: self.name_ids(op.names),
            damaged: false,
            ..*op
        }
    }

    #[inline(always)]
    fn name(&self, name: &Name) -> Name {
        let (role, target) = match (name.kind, name.role) {
            (NameKind::Value, Role::Definition) if (name.target as usize) < self.old.parsed_values => {
                (Role::Definition, self.values.moved(name.target as usize) as u32)
            }
            // Resolving took it for a definition.
            (NameKind::Value, Role::Definition) => (Role::Use, Name::UNRESOLVED),
            (NameKind::Value | NameKind::Block, role) => (role, Name::UNRESOLVED),
            (_, role) => (role, name.target),
        };
        // The grammar of LLVM IR leaves no doubt. Only a guess at the function's numbering does.
        let uncertain = name.uncertain && !self.old.language.numbers_locals();
        Name { span: self.span(name.span), op: self.op_id(name.op), role, target, uncertain, ..*name }
    }

    #[inline(always)]
    fn value(&self, value: &Value) -> Value {
        let origin = match value.origin {
            Origin::Result(op) => Origin::Result(self.op_id(op)),
            Origin::Parameter(op) => Origin::Parameter(self.op_id(op)),
            Origin::Argument(block) => Origin::Argument(self.block_id(block)),
        };
        Value { name: value.name.map(|name| self.name_id(name)), number: None, origin, ambiguous: false }
    }

    #[inline(always)]
    fn block(&self, block: &Block) -> Block {
        Block {
            span: self.span(block.span),
            region: RegionId::new(self.regions.moved(block.region.index())),
            label: block.label.map(|label| self.name_id(label)),
            number: None,
            ops: self.op_ids(block.ops),
            ..*block
        }
    }

    fn region(&self, region: &Region) -> Region {
        Region {
            span: self.span(region.span),
            parent: region.parent.map(|op| self.op_id(op)),
            function: None,
            ops: self.op_ids(region.ops),
            names: self.name_ids(region.names),
            blocks: self.region_blocks.moved_pair(region.blocks),
        }
    }

    #[inline(always)]
    fn details(&self, details: &Details) -> Details {
        Details {
            operands: self.operands.moved_pair(details.operands),
            written: self.written_type(details.written),
            result: self.written_type(details.result),
            flags: self.span(details.flags),
            suffix: self.span(details.suffix),
            alignment: self.span(details.alignment),
            attachments: self.offset(details.attachments),
            ..*details
        }
    }

    #[inline(always)]
    fn operand(&self, operand: &Operand) -> Operand {
        let name = operand.name.map(|name| self.name_id(name));
        Operand { ty: self.written_type(operand.ty), span: self.span(operand.span), name, ..*operand }
    }

    #[inline(always)]
    fn written_type(&self, ty: WrittenType) -> WrittenType {
        WrittenType { span: self.span(ty.span), ..ty }
    }
}
