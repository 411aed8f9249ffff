//! The parts of a picture.

use std::ops::Range;

use cyclens_db::debug_info::SourceLocation;
use cyclens_ir::nesting::NestKind;

#[derive(Debug, Default)]
pub struct Picture {
    /// With no sigil or quotes.
    pub name: String,
    /// As a message names it.
    pub label: String,
    pub range: Range<usize>,
    /// False if an error may have changed the control flow.
    pub is_sound: bool,
    /// In the order of the text, so a function's entry comes first.
    pub nodes: Vec<Node>,
    /// No two have the same ends.
    pub edges: Vec<Edge>,
    /// Parents before children.
    pub cycles: Vec<Cycle>,
    /// From each of these offsets on, up to the next, the text belongs to that node.
    pub stretches: Vec<(usize, usize)>,
}

/// A block, an op with regions, a function in a call graph, or a rewrite pattern.
#[derive(Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub name: String,
    pub label: String,
    /// A few words on what it holds.
    pub detail: String,
    /// Where to point at it.
    pub range: Range<usize>,
    /// Seen from the function that the cycle round it was written in, or else from the picture's own.
    pub source: Option<SourceLocation>,
    /// The innermost cycle round it.
    pub cycle: Option<usize>,
    pub is_reachable: bool,
    /// The threads of a GPU may part at its branch.
    pub is_divergent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Block,
    Op,
    Function,
    Pattern,
}

impl NodeKind {
    pub fn name(self) -> &'static str {
        ["block", "op", "function", "pattern"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Flow,
    /// From inside a cycle to its header; in a call graph, any call within a cycle.
    Back,
    /// From outside an irreducible cycle to one of its entries.
    Entry,
    /// From an unreachable block.
    Dead,
    /// From an op to one of its regions. Only the dialect knows when that runs.
    Region,
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        ["flow", "back", "entry", "dead", "region"][self as usize]
    }
}

#[derive(Debug)]
pub struct Cycle {
    pub parent: Option<usize>,
    pub depth: u32,
    pub source: Option<SourceLocation>,
    /// Its `!llvm.loop` in words.
    pub hints: Vec<String>,
    /// None for a cycle of calls or of patterns.
    pub kind: Option<NestKind>,
    pub ring: Option<RingCaption>,
    /// The header first. Cut short only where thousands of nested cycles share thousands of entries.
    pub entries: Vec<usize>,
    pub entry_count: usize,
    /// The blocks of its own region. None for a loop op and for a cycle of calls.
    pub block_count: Option<usize>,
    /// The threads of a GPU may leave it in different iterations.
    pub has_divergent_exit: bool,
}

/// What is said of a cycle of rewrite patterns.
#[derive(Debug)]
pub struct RingCaption {
    pub verdict: &'static str,
    pub title: String,
}

impl Cycle {
    pub fn header(&self) -> usize {
        self.entries[0]
    }

    pub fn kind_name(&self) -> &'static str {
        self.kind.map_or(self.ring.as_ref().map_or("recursive", |ring| ring.verdict), NestKind::name)
    }
}

/// One step of a walk through a picture's boxes.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Enter(usize),
    Node(usize),
    Leave,
}

impl Picture {
    /// Every node, each between the `Enter` and `Leave` of the cycles round it. Cycles below `max_depth` get no box.
    pub fn walk(&self, max_depth: u32) -> impl Iterator<Item = Step> + use<> {
        let slot = |cycle: Option<usize>| cycle.map_or(0, |cycle| cycle + 1);
        let mut contents = vec![Vec::new(); self.cycles.len() + 1];
        for (index, node) in self.nodes.iter().enumerate() {
            contents[slot(node.cycle)].push(Step::Node(index));
        }
        for (index, cycle) in self.cycles.iter().enumerate() {
            contents[slot(cycle.parent)].push(Step::Enter(index));
        }
        let is_boxed: Vec<bool> = self.cycles.iter().map(|cycle| cycle.depth <= max_depth).collect();
        let mut waiting: Vec<Step> = contents[0].iter().rev().copied().collect();
        std::iter::from_fn(move || {
            loop {
                let step = waiting.pop()?;
                let Step::Enter(cycle) = step else { return Some(step) };
                waiting.extend(is_boxed[cycle].then_some(Step::Leave));
                waiting.extend(contents[cycle + 1].iter().rev());
                if is_boxed[cycle] {
                    return Some(step);
                }
            }
        })
    }
}
