//! What editors ask of every item after every edit, kept so that only the edited item is read for it.

use cyclens_syntax::{BlockId, Language, Span, TokenKind, Tree};

use super::hints::Standing;
use crate::code::Code;
use crate::item::ItemRef;

pub(crate) struct Layout {
    /// From `{` to `}`, parents first.
    pub regions: Box<[Span]>,
    /// The blocks that have a label, in the order of the text.
    pub blocks: Box<[LabelledBlock]>,
    /// Each block in a cycle and each loop op, with the offset for its hint. In the order of the text.
    pub standings: Box<[(u32, Standing)]>,
    /// Each MLIR op name, once.
    pub op_names: Box<[Span]>,
}

pub(crate) struct LabelledBlock {
    pub label: Span,
    pub end: u32,
    pub standing: Option<Standing>,
}

impl<'a> ItemRef<'a> {
    pub(crate) fn layout(self) -> &'a Layout {
        self.get().layout.get_or_init(|| Box::new(Layout::new(&self.code_in_passing())))
    }
}

impl Layout {
    fn new(code: &Code) -> Layout {
        let tree = &code.tree;
        let (mut blocks, mut standings) = (Vec::new(), Vec::new());
        for block in tree.block_ids() {
            let standing = Standing::of_block(code, block);
            standings.extend(standing.map(|standing| (label_end(tree, block), standing)));
            let end = tree[block].span.end;
            blocks.extend(tree[block].label.map(|label| LabelledBlock { label: tree[label].span, end, standing }));
        }
        for op in tree.op_ids().filter(|&op| tree[op].has_regions) {
            let brace = tree.regions_of(op).next().map(|region| tree[region].span.start + 1);
            standings.extend(Standing::of_loop(code, op).and_then(|standing| Some((brace?, standing))));
        }
        standings.sort_by_key(|&(offset, _)| offset);
        let mut seen = foldhash::HashSet::default();
        let ops = if tree.language == Language::Mlir { &tree.ops[..] } else { &[] };
        let op_names =
            ops.iter().map(|op| op.name).filter(|&name| tree[name].contains('.') && seen.insert(&tree[name]));
        Layout {
            regions: tree.regions.iter().filter(|region| region.parent.is_some()).map(|region| region.span).collect(),
            blocks: blocks.into(),
            standings: standings.into(),
            op_names: op_names.collect(),
        }
    }
}

/// Just after a label's colon, or the start of a block that has no label.
fn label_end(tree: &Tree, block: BlockId) -> u32 {
    let span = tree[block].span;
    if tree[block].label.is_none() {
        return span.start;
    }
    let head = Span { end: tree.ops_of(block).next().map_or(span.end, |op| tree[op].span.start), ..span };
    let colons = tree.tokens(head).filter(|token| matches!(token.kind, TokenKind::Colon | TokenKind::Label));
    colons.last().map_or(tree.block_anchor(block).end, |colon| colon.span.end)
}
