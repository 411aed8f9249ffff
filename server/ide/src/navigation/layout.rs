//! What editors ask of every item after every edit, kept so that only the edited item is read for it.

use cyclens_db::query::ItemQuery;
use cyclens_ir::code::Code;
use cyclens_syntax::Span;

use super::cycle_roles::CycleRoles;

pub(crate) struct Layout {
    /// From `{` to `}`, parents first.
    pub regions: Box<[Span]>,
    /// The blocks that have a label, in the order of the text.
    pub blocks: Box<[LabelledBlock]>,
    /// Each block in a cycle and each loop op, with the offset for its hint. In the order of the text.
    pub cycle_roles: Box<[(u32, CycleRoles)]>,
    /// Each MLIR op name, once.
    pub op_names: Box<[Span]>,
}

pub(crate) struct LabelledBlock {
    pub label: Span,
    pub end: u32,
    pub roles: Option<CycleRoles>,
}

impl ItemQuery for Layout {
    type Output = Layout;

    fn compute(code: &Code) -> Layout {
        let tree = &code.tree;
        let (mut blocks, mut cycle_roles) = (Vec::new(), Vec::new());
        for block in tree.block_ids() {
            let roles = CycleRoles::of_block(code, block);
            cycle_roles.extend(roles.map(|roles| (tree.label_end(block), roles)));
            let end = tree[block].span.end;
            blocks.extend(tree[block].label.map(|label| LabelledBlock { label: tree[label].span, end, roles }));
        }
        for op in tree.op_ids().filter(|&op| tree[op].has_regions) {
            let brace = tree.regions_of(op).next().map(|region| tree[region].span.start + 1);
            cycle_roles.extend(CycleRoles::of_loop(code, op).and_then(|roles| Some((brace?, roles))));
        }
        cycle_roles.sort_by_key(|&(offset, _)| offset);
        let mut seen = foldhash::HashSet::default();
        let ops = if tree.language.has_dialects() { &tree.ops[..] } else { &[] };
        let op_names =
            ops.iter().map(|op| op.name).filter(|&name| tree[name].contains('.') && seen.insert(&tree[name]));
        Layout {
            regions: tree.regions.iter().filter(|region| region.parent.is_some()).map(|region| region.span).collect(),
            blocks: blocks.into(),
            cycle_roles: cycle_roles.into(),
            op_names: op_names.collect(),
        }
    }
}
