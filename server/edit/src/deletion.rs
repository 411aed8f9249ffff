//! Deleting dead blocks, with their entries in phis.

use cyclens_db::ItemRef;
use cyclens_db::module::lookup::{addresses, definition_of};
use cyclens_graph::{Graph, Node, Search};
use cyclens_ir::flow::{Flow, sorted};
use cyclens_ir::locals::Local;
use cyclens_syntax::names::Key;
use cyclens_syntax::{BlockId, Name, Opcode, Origin, RegionId, Role, Span, Tree};
use foldhash::HashSet;

use crate::patch::Patch;
use crate::phis::{self, Phi};

pub struct Deletion {
    region: RegionId,
    /// In the order of the text.
    pub blocks: Vec<Node>,
    /// Those of them whose address is taken. They keep their labels.
    addressed: HashSet<Node>,
    phis: Vec<Phi>,
    /// Where debug records that stay name values that go.
    mentions: Vec<Span>,
}

impl Deletion {
    /// Takes the seeds that `live` does not reach, and the dead blocks that edges and values tie to them. None if code
    /// that stays needs one of their values, or if there is nothing to delete.
    pub fn plan(item: ItemRef, tree: &Tree, flow: &Flow, live: &Search, seeds: &[Node]) -> Option<Deletion> {
        let region = flow.region;
        let uses: Vec<Use> = uses_across_blocks(tree, region).filter(|it| !live.reaches(it.definer)).collect();
        let (mentions, needs): (Vec<&Use>, Vec<&Use>) = uses.iter().partition(|it| it.name.role == Role::Mention);
        let edges = flow.edges.iter().map(|edge| (edge.from, edge.to));
        let ties = edges.chain(needs.iter().map(|it| (it.user, it.definer))).flat_map(|(a, b)| [(a, b), (b, a)]);
        let root = flow.graph.nodes().end;
        let ties = ties.chain(seeds.iter().map(|&seed| (root, seed)));
        let ties: Vec<_> = ties.filter(|&(from, to)| !live.reaches(from) && !live.reaches(to)).collect();
        let doomed = Search::new(&Graph::from_edges(root as usize + 1, &ties), root);
        if needs.iter().any(|it| doomed.reaches(it.definer) && !doomed.reaches(it.user)) {
            return None;
        }
        let mut blocks = sorted(doomed.preorder()[1..].iter().copied());
        if blocks.is_empty() || is_pinned(tree, flow, &blocks) {
            return None;
        }
        let addressed = addressed(item, tree, flow, &blocks);
        // With its ops gone, a block that has no label would lose its number.
        if addressed.iter().any(|&node| tree[flow.block(tree, node)].label.is_none()) {
            return None;
        }
        let is_empty = |node| tree.ops_of(flow.block(tree, node)).all(|op| tree[op].opcode == Opcode::Unreachable);
        blocks.retain(|&node| !(addressed.contains(&node) && is_empty(node)));
        let targets = blocks.iter().flat_map(|&node| flow.graph.successors(node)).filter(|&&to| !doomed.reaches(to));
        let phis = sorted(targets.copied()).into_iter().map(|node| phis::of_block(tree, flow.block(tree, node)));
        let phis = phis.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        let mentions = mentions.iter().filter(|it| doomed.reaches(it.definer)).map(|it| it.name.span).collect();
        (!blocks.is_empty()).then_some(Deletion { region, blocks, addressed, phis, mentions })
    }

    pub fn write(self, patch: &mut Patch) {
        let tree = patch.tree;
        for node in &self.blocks {
            let block = tree.blocks_of(self.region)[*node as usize];
            if self.addressed.contains(node) { patch.empty_block(block) } else { patch.delete_block(block) }
        }
        for phi in &self.phis {
            patch.delete_elements(&phi.entry_spans(), |index| {
                self.blocks.binary_search(&phi.entries[index].from).is_ok()
            });
        }
        patch.forget(&self.mentions);
    }
}

/// A name in one block of a region for something that another defines, edges aside.
struct Use<'a> {
    name: &'a Name,
    /// For a phi, the block that the value comes from.
    user: Node,
    definer: Node,
}

fn uses_across_blocks(tree: &Tree, region: RegionId) -> impl Iterator<Item = Use<'_>> {
    let blocks = tree.blocks_of(region);
    let node = move |block: BlockId| (tree[block].region == region).then_some(tree[block].index);
    tree[region].names.indices().filter_map(move |index| {
        let name = Some(&tree.names[index]).filter(|it| matches!(it.role, Role::Use | Role::Callee | Role::Mention))?;
        let definer = match name.value().map(|value| tree[value].origin) {
            Some(Origin::Result(op)) => node(tree[op].block),
            Some(Origin::Argument(block)) => node(block),
            Some(Origin::Parameter(_)) => None,
            None => node(name.block()?),
        }?;
        let incoming = tree.names.get(index + 1).filter(|next| next.role == Role::Incoming).and_then(Name::block);
        let holder = || blocks.partition_point(|&block| tree[block].span.start <= name.span.start).saturating_sub(1);
        let user = incoming.and_then(node).unwrap_or_else(|| holder() as Node);
        (user != definer).then_some(Use { name, user, definer })
    })
}

/// Whether a dialect needs one of some blocks although nothing branches to it.
fn is_pinned(tree: &Tree, flow: &Flow, blocks: &[Node]) -> bool {
    let is_structured = tree[flow.region].parent.is_some_and(|op| tree.op_name(op).starts_with("spirv.mlir."));
    let mut ops = blocks.iter().flat_map(|&node| tree.ops_of(flow.block(tree, node)));
    is_structured || ops.any(|op| tree.op_name(op) == "llvm.blocktag")
}

/// Those of some blocks that a `blockaddress` names, anywhere in the module.
fn addressed(item: ItemRef, tree: &Tree, flow: &Flow, blocks: &[Node]) -> HashSet<Node> {
    let module = item.snapshot.module_of(item);
    let function = tree[flow.region].parent.filter(|_| tree.language.numbers_locals());
    let function = function.and_then(|op| definition_of(module, item, tree, op));
    let labels: HashSet<Key> =
        function.into_iter().flat_map(|it| addresses(module, it)).map(|(_, it)| it.key).collect();
    let is_addressed =
        |&node: &Node| Local::Block(flow.block(tree, node)).key(tree).is_some_and(|it| labels.contains(&it));
    blocks.iter().copied().filter(is_addressed).collect()
}
