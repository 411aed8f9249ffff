//! What in the source made a cycle irreducible, where the IR shows it.

use cyclens_graph::{CycleId, Node};
use cyclens_syntax::llvm::{Instruction, Operand, Type};
use cyclens_syntax::{OpId, Opcode, SymbolId, Tree};
use foldhash::{HashMap, HashSet};

use crate::flow::Flow;
use crate::values::defining_instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A coroutine goes on in the middle of a loop. `dispatch` is the block that picks where, if there is a choice.
    SuspendPoint { dispatch: Option<Node> },
    /// This block ends in an `indirectbr` that goes to an entry, or is an entry.
    ComputedGoto(Node),
}

/// What the irreducible cycles of one region have in common.
pub struct Causes<'a> {
    tree: &'a Tree,
    flow: &'a Flow,
    /// LLVM has split it off a coroutine, to run what follows a suspend point.
    is_continuation: bool,
    /// The first block that chooses where to go.
    first_choice: Node,
    /// The addresses at which a continuation stores an `i1`.
    stored_bits: HashSet<Vec<&'a str>>,
    /// For each block that ends in an `indirectbr` or is the target of one, the block of that branch.
    computed_gotos: HashMap<Node, Node>,
}

/// The operands of the `getelementptr` that a pointer is, or else the pointer, as written.
fn address<'a>(tree: &'a Tree, pointer: &Operand) -> Vec<&'a str> {
    let offset = defining_instruction(tree, pointer).filter(|it| it.opcode == Opcode::GetElementPtr);
    offset.map_or(std::slice::from_ref(pointer), |it| it.operands).iter().map(|it| &tree[it.span]).collect()
}

fn is_continuation(tree: &Tree, function: SymbolId) -> bool {
    let name = tree.bare_name(tree[function].name);
    name.split('.').skip(1).any(|suffix| matches!(suffix, "resume" | "destroy" | "cleanup"))
}

fn panics_when_resumed(tree: &Tree, op: OpId) -> bool {
    tree.callee(op).is_some_and(|name| tree[name.span].contains("panic_const") && tree[name.span].contains("_resumed"))
}

/// Whether an op shows its function to be a coroutine. In any other, a cause is told from the branches alone.
pub fn shows_coroutine(tree: &Tree, op: OpId) -> bool {
    match tree[op].has_regions {
        true => tree.symbol_of(op).is_some_and(|function| is_continuation(tree, function)),
        false => tree[op].opcode.is_call() && panics_when_resumed(tree, op),
    }
}

/// A few entries tell the cause, and keep a deep nest linear.
const MOST_ENTRIES: usize = 64;

impl<'a> Causes<'a> {
    pub fn new(tree: &'a Tree, flow: &'a Flow) -> Causes<'a> {
        let only_successor =
            |&node: &Node| Some(flow.graph.successors(node)).filter(|it| it.len() == 1).map(|it| it[0]);
        let is_computed = |op| matches!(tree.op_name(op), "indirectbr" | "llvm.indirectbr");
        let computed = flow.edges.iter().filter(|it| is_computed(tree[it.name].op) && flow.search.reaches(it.from));
        let is_continuation = tree[flow.region].function.is_some_and(|function| is_continuation(tree, function));
        let ops = tree[flow.region].ops.iter().take_while(|_| is_continuation);
        let stored_bit = |op| match tree.instruction(op).filter(|it| it.opcode == Opcode::Store)?.operands {
            [value, pointer] if value.ty.id == Type::I1 => Some(address(tree, pointer)),
            _ => None,
        };
        Causes {
            tree,
            flow,
            is_continuation,
            stored_bits: ops.filter_map(stored_bit).collect(),
            first_choice: std::iter::successors(Some(0), only_successor)
                .take(flow.graph.node_count())
                .last()
                .unwrap_or(0),
            computed_gotos: computed.flat_map(|edge| [(edge.from, edge.from), (edge.to, edge.from)]).collect(),
        }
    }

    pub fn of(&self, cycle: CycleId) -> Option<Cause> {
        let mut entries = self.flow.cycles.entries(cycle).take(MOST_ENTRIES);
        self.suspend_point(cycle)
            .or_else(|| entries.find_map(|entry| self.computed_gotos.get(&entry).copied()).map(Cause::ComputedGoto))
    }

    /// A `goto` inside a coroutine is not this: the paths to its entries part after the dispatch.
    fn suspend_point(&self, cycle: CycleId) -> Option<Cause> {
        let fork = self.fork(cycle)?;
        if self.is_rust_dispatch(fork) || self.is_continuation && self.is_llvm_dispatch(fork) {
            return Some(Cause::SuspendPoint { dispatch: Some(fork) });
        }
        // With one suspend point there is no dispatch: the function starts in the middle of the loop round this one.
        let starts_in_a_loop = self.flow.cycles.innermost(self.first_choice).is_some();
        let is_nested = self.flow.cycles.parent(cycle).is_some();
        (self.is_continuation && starts_in_a_loop && is_nested).then_some(Cause::SuspendPoint { dispatch: None })
    }

    /// The last block that all paths to the entries share. Whatever dominates the header dominates them all.
    fn fork(&self, cycle: CycleId) -> Option<Node> {
        self.flow.dominators().immediate(self.flow.cycles.header(cycle))
    }

    fn terminator(&self, node: Node) -> Option<Instruction<'a>> {
        self.tree.instruction(self.tree.last_op(self.flow.block(self.tree, node))?)
    }

    /// LLVM numbers the suspend points with as few bits as it can, and first of all switches on that number.
    fn is_llvm_dispatch(&self, node: Node) -> bool {
        let Some(branch) = self.terminator(node) else { return false };
        let is_first_switch = node == self.first_choice && branch.opcode == Opcode::Switch;
        let index = branch.condition().and_then(|condition| self.loaded(condition));
        index.is_some_and(|load| match load.written_type().id.width() {
            // One bit may as well be a flag of the user's that was kept in the frame.
            Some(1) => load.operands.first().is_some_and(|slot| self.stored_bits.contains(&address(self.tree, slot))),
            Some(2..8) => true,
            _ => is_first_switch,
        })
    }

    /// rustc switches on the state, and panics in those from which a coroutine cannot go on. Without
    /// optimization the panic is one block further.
    fn is_rust_dispatch(&self, node: Node) -> bool {
        let tree = self.tree;
        let next = |node| self.flow.graph.successors(node).iter().copied().take(MOST_ENTRIES);
        let panics = |to: Node| tree.ops_of(self.flow.block(tree, to)).take(2).any(|op| panics_when_resumed(tree, op));
        self.terminator(node).is_some_and(|branch| branch.opcode == Opcode::Switch)
            && next(node).any(|to| panics(to) || next(to).take(2).any(panics))
    }

    /// The load that a condition compares or casts.
    fn loaded(&self, condition: &Operand) -> Option<Instruction<'a>> {
        let inner = |it: &Instruction<'a>| {
            let operand = it.operands.first().filter(|_| it.opcode.is_cast() || it.opcode == Opcode::ICmp)?;
            defining_instruction(self.tree, operand)
        };
        let chain = std::iter::successors(defining_instruction(self.tree, condition), inner);
        chain.take(3).find(|it| it.opcode == Opcode::Load)
    }
}
