//! The cycles round a line, for an editor to draw beside it.

use cyclens_db::Snapshot;
use cyclens_ir::code::Code;
use cyclens_ir::nesting::{NestId, NestKind, Shape};
use cyclens_ir::wording;
use cyclens_syntax::BlockId;

/// How many cycles of a deep nest are named.
const INNERMOST: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Margin {
    pub depth: u32,
    /// The kind and title of the innermost cycles, outermost first.
    pub path: Vec<(NestKind, String)>,
}

/// The nesting of the line that starts at an offset; None outside any cycle.
pub fn at_line(snapshot: &Snapshot, line_start: usize) -> Option<Margin> {
    let item = snapshot.item_at(line_start)?;
    // The summary spares reading the items that have nothing to draw.
    let counts = || item.summary.definitions.iter().map(|definition| item.counts(definition));
    let may_loop_outside_functions =
        snapshot.language.has_top_level_code() && counts().all(|counts| counts.blocks == 0);
    if !may_loop_outside_functions && counts().all(|counts| counts.cycles == 0) {
        return None;
    }
    let start = item.offset(line_start);
    let indent = item.text[start as usize..].bytes().take_while(|byte| b" \t".contains(byte)).count();
    let code = item.code();
    let nest = nest_at(&code, start + indent as u32)?;
    let step = |nest| (code.nest_kind(nest), wording::shortened(&code.nest_title(nest)).into_owned());
    let mut path: Vec<_> = code.nesting.outwards(Some(nest)).take(INNERMOST).map(step).collect();
    path.reverse();
    Some(Margin { depth: code.nesting.nests[nest].depth, path })
}

fn nest_at(code: &Code, offset: u32) -> Option<NestId> {
    let tree = &code.tree;
    let block = tree.block_at(offset)?;
    let own_op = tree.op_at(offset).filter(|&op| tree[op].block == block);
    if let Some(nest) = own_op.and_then(|op| code.nest_of_loop(op)) {
        Some(nest)
    } else if offset < tree[block].span.end {
        code.nest_around(block)
    } else {
        nest_after(code, block)
    }
}

/// The gap after a block is inside the cycles that go on in the next.
fn nest_after(code: &Code, block: BlockId) -> Option<NestId> {
    let (region, next) = (code.tree[block].region, code.tree[block].index + 1);
    code.nesting.outwards(code.nest_around(block)).find(|&nest| match code.nesting.nests[nest].shape {
        Shape::Cycle { region: own, cycle } if own == region => {
            code.flow(region).is_some_and(|flow| flow.cycles.contains(cycle, next))
        }
        _ => true,
    })
}
