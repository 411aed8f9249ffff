//! An item in full: its tree, its control flow and its nesting.

use cyclens_graph::Node;
use cyclens_syntax::{BlockId, RegionId, Span, Tree};

use crate::flow::Flow;
use crate::nesting::Nesting;
use crate::{Settings, wording};

/// Several times the size of its text, so only the items in use have one: see [`crate::item::ItemRef::code`].
pub struct Code {
    pub tree: Tree,
    pub nesting: Nesting,
    pub(crate) flows: Vec<Option<Box<Flow>>>,
}

impl Code {
    pub fn new(tree: Tree, settings: &Settings) -> Code {
        let flows = Flow::of_regions(&tree);
        Code { nesting: Nesting::new(&tree, &flows, settings), tree, flows }
    }

    /// None for a root region, and for a region with one block and no edge.
    pub fn flow(&self, region: RegionId) -> Option<&Flow> {
        self.flows[region.index()].as_deref()
    }

    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.flows.iter().flatten().map(|flow| &**flow)
    }

    /// Whether a path from the entry of its own region reaches a block.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        let block = &self.tree[block];
        self.flow(block.region).is_none_or(|flow| flow.search.reaches(block.index))
    }

    /// Where to point at a node's block.
    pub fn anchor(&self, flow: &Flow, node: Node) -> Span {
        self.tree.block_anchor(flow.block(&self.tree, node))
    }

    /// A node's block as a message names it: `%loop`.
    pub fn label(&self, flow: &Flow, node: Node) -> String {
        wording::shortened(&self.tree.block_reference(flow.block(&self.tree, node))).into_owned()
    }

    /// `%a, %b and 7 more`.
    pub fn labels(&self, flow: &Flow, nodes: impl ExactSizeIterator<Item = Node>) -> String {
        wording::list(nodes, |node| self.label(flow, node))
    }
}
