//! Which debug locations say where an op, a block or a cycle is in the user's source.
//!
//! What a location holds is mostly in other items, and may be line 0. So each answer is a short list, best first.

use cyclens_graph::{CycleId, Node};
use cyclens_syntax::llvm::{Function, Global};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{BlockId, Language, OpId, Opcode, Role, Span, Tree, mir};

use crate::code::Code;
use crate::flow::Flow;
use crate::nesting::{NestId, Shape};

/// Each span is the node after a `!dbg` or an `!llvm.loop`, what a `loc(...)` holds, or the comment in which a
/// dump of Machine IR gives a place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugLocations {
    /// For the op or the block itself.
    pub own: Vec<Span>,
    /// For the cycle that it heads, if it does.
    pub cycle: Option<CycleLocations>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CycleLocations {
    pub loop_id: Option<Span>,
    /// Of the branches that decide whether it goes on.
    pub tests: Vec<Span>,
    /// From all over the cycle. The inlined calls that they share tell in which function the cycle was written.
    pub sample: Vec<Span>,
}

/// These bounds keep a deep nest, or a block with many findings, linear.
const MOST_LOCATIONS: usize = 16;
const MOST_LOOKED_AT: usize = 64;

impl DebugLocations {
    /// Of the label or the op that a span starts in.
    pub fn at(code: &Code, span: Span) -> DebugLocations {
        let tree = &code.tree;
        let block = tree.block_at(span.start).filter(|&block| tree.block_anchor(block) == span);
        let op = tree.op_at(span.start);
        match (block.filter(|&block| tree[block].label.is_some()), op) {
            (Some(block), _) => DebugLocations::of_block(code, block),
            (None, Some(op)) => DebugLocations::of_op(tree, op),
            (None, None) => DebugLocations::default(),
        }
    }

    pub fn of_nest(code: &Code, nest: NestId) -> DebugLocations {
        match code.nesting.nests[nest].shape {
            Shape::Loop(op) => DebugLocations::of_op(&code.tree, op),
            Shape::Cycle { .. } => {
                code.nest_header(nest).map(|it| DebugLocations::of_block(code, it)).unwrap_or_default()
            }
        }
    }

    /// Its own location, then those of the ops in it and after it.
    pub fn of_op(tree: &Tree, op: OpId) -> DebugLocations {
        let is_in_code = tree.parent_op(op).is_some() && tree.symbol_of(op).is_none();
        let following = tree[tree[op].block].ops.iter().skip(op.index() + 1 - tree[tree[op].block].ops.start.index());
        let following = following.filter(|&op| is_telling(tree, op)).take(if is_in_code { MOST_LOOKED_AT } else { 0 });
        DebugLocations { own: locations(tree, [op].into_iter().chain(following)), cycle: None }
    }

    /// Those of its ops, then those of the blocks that it must go on to, then those of the branches to it.
    pub fn of_block(code: &Code, block: BlockId) -> DebugLocations {
        let tree = &code.tree;
        let (flow, node) = (code.flow(tree[block].region), tree[block].index);
        let next = |&block: &BlockId| match *flow?.graph.successors(tree[block].index) {
            [next] => Some(flow?.block(tree, next)),
            _ => None,
        };
        let ops = std::iter::successors(Some(block), next).take(4).flat_map(|block| tree.ops_of(block));
        let ways_in = flow.into_iter().flat_map(|flow| flow.edges_into(node)).take(4).map(|edge| tree[edge.name].op);
        DebugLocations {
            own: locations(tree, ops.filter(|&op| is_telling(tree, op)).take(MOST_LOOKED_AT).chain(ways_in)),
            cycle: flow.and_then(|flow| Some(CycleLocations::new(tree, flow, flow.cycles.headed_by(node)?))),
        }
    }
}

impl CycleLocations {
    fn new(tree: &Tree, flow: &Flow, cycle: CycleId) -> CycleLocations {
        let (header, blocks) = (flow.cycles.header(cycle), flow.cycles.blocks(cycle));
        let terminator = |node| tree.last_op(flow.block(tree, node));
        let is_test = |&node: &Node| {
            let leaves = |&to: &Node| !flow.cycles.contains(cycle, to);
            flow.cycles.is_reducible(cycle)
                && matches!(flow.graph.successors(node), both @ [_, _] if both.iter().any(leaves))
        };
        let latches = flow.graph.predecessors(header).iter().copied().take(MOST_LOOKED_AT);
        let tests = latches.filter(|&from| flow.cycles.contains(cycle, from)).chain([header]).filter(is_test);
        let share = (2 * MOST_LOCATIONS / blocks.len()).max(2);
        let sample = spread(blocks.iter(), MOST_LOCATIONS).flat_map(|&node| {
            spread(tree[flow.block(tree, node)].ops.iter().rev(), share).filter(|&op| is_telling(tree, op))
        });
        CycleLocations {
            loop_id: loop_id(tree, flow, cycle),
            tests: locations(tree, tests.filter_map(terminator)),
            sample: sample.filter_map(|op| location(tree, op)).collect(),
        }
    }
}

/// The node after the `!llvm.loop` of a branch that closes a cycle, and no cycle inside it.
pub fn loop_id(tree: &Tree, flow: &Flow, cycle: CycleId) -> Option<Span> {
    let cycles = &flow.cycles;
    let closed = |from: Node, to: Node| {
        let innermost = cycles.enclosing(to).take(MOST_LOCATIONS).find(|&it| cycles.contains(it, from));
        innermost.filter(|&it| cycles.is_entry(it, to))
    };
    let closes = |&from: &Node| {
        let closed = flow.graph.successors(from).iter().take(MOST_LOCATIONS).filter_map(|&to| closed(from, to));
        closed.max_by_key(|&it| cycles.depth(it)) == Some(cycle)
    };
    let latest = |entry| flow.graph.predecessors(entry).iter().copied().rev().take(MOST_LOOKED_AT);
    let closing = cycles.entries(cycle).take(MOST_LOCATIONS).flat_map(latest).filter(closes);
    closing
        .filter_map(|from| tree.instruction(tree.last_op(flow.block(tree, from))?))
        .find_map(|it| it.attachment("!llvm.loop"))
}

/// Whether a text may hold a location at all.
pub fn has_locations(text: &str, language: Language) -> bool {
    memchr::memmem::find(text.as_bytes(), location_marker(language).as_bytes()).is_some()
}

pub fn location_marker(language: Language) -> &'static str {
    match language {
        Language::Llvm => "!dbg",
        Language::Mir => "debug-location",
        Language::Mlir => "loc(",
    }
}

/// The location of one op alone.
pub fn location(tree: &Tree, op: OpId) -> Option<Span> {
    match tree.language {
        Language::Llvm if tree[op].opcode == Opcode::Entity => {
            let header = tree[tree.symbol_of(op)?].header;
            let function = Function::read(&tree.text, header).map(|it| it.properties);
            let properties = function.or_else(|_| Global::read(&tree.text, header).map(|it| it.properties)).ok()?;
            properties.attachments.iter().find(|it| &tree[it.kind] == "!dbg").map(|it| it.node)
        }
        Language::Llvm => tree.instruction(op)?.attachment("!dbg"),
        Language::Mir => {
            let node = tree.names_of(op).iter().find(|name| name.role == Role::DebugLocation).map(|name| name.span);
            node.or_else(|| mir::location_comment(tree, op))
        }
        Language::Mlir => Operation::new(tree, op).location().map(|inside| inside.span),
    }
}

/// A phi has the place of some earlier statement, and a variable's record that of its declaration.
fn is_telling(tree: &Tree, op: OpId) -> bool {
    let describes_variable = || tree.callee(op).is_some_and(|name| tree[name.span].starts_with("@llvm.dbg."));
    match tree[op].opcode {
        Opcode::Phi | Opcode::DebugRecord => false,
        Opcode::Call => !describes_variable(),
        _ => !["llvm.intr.dbg.", "DBG_", "PHI"].iter().any(|start| tree.op_name(op).starts_with(start)),
    }
}

fn locations(tree: &Tree, ops: impl Iterator<Item = OpId>) -> Vec<Span> {
    let mut previous = "";
    let is_new = |&span: &Span| std::mem::replace(&mut previous, &tree[span]) != &tree[span];
    ops.filter_map(|op| location(tree, op)).filter(is_new).take(MOST_LOCATIONS).collect()
}

/// About `count` items, evenly apart.
fn spread<T>(items: impl ExactSizeIterator<Item = T>, count: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(count).max(1);
    items.step_by(step)
}
