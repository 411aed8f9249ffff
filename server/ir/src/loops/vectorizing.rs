//! What part a loop plays, if the vectorizer has marked it. It sets `llvm.loop.isvectorized` alike on the vector loop, on
//! one that it only interleaved, and on the loops that take the iterations left over.

use cyclens_graph::{CycleId, Node};
use cyclens_syntax::llvm::{Instruction, Operand};
use cyclens_syntax::{BlockId, Opcode, Span, Tree};

use crate::debug_locations;
use crate::flow::Flow;
use crate::values::defining_instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorizerRole {
    Vectorized,
    Interleaved,
    VectorRemainder,
    ScalarRemainder,
    /// It has no vectors, and nothing shows why it was marked.
    Scalar,
}

/// A phi of the header that goes up or down by a step.
struct Induction {
    starts_at_zero: bool,
    has_unit_step: bool,
}

impl VectorizerRole {
    /// `is_marked` tells whether the `!llvm.loop` with some text has the mark.
    ///
    /// The loop that the vectorizer makes counts from 0. A remainder comes just after it, and goes on from there.
    pub fn of(tree: &Tree, flow: &Flow, cycle: CycleId, is_marked: impl Fn(Span) -> bool) -> VectorizerRole {
        let instructions = |node| tree.ops_of(flow.block(tree, node)).filter_map(|op| tree.instruction(op));
        let has_vector = |it: Instruction| {
            it.operands.iter().map(|it| it.ty).chain([it.result_type()]).any(|ty| ty.id.lanes().is_some())
        };
        let has_vectors = flow.cycles.blocks(cycle).iter().any(|&node| instructions(node).any(has_vector));
        let phis = instructions(flow.cycles.header(cycle)).take_while(|it| it.opcode == Opcode::Phi);
        let inductions: Vec<Induction> = phis.filter_map(|phi| Induction::of(tree, flow, cycle, phi)).collect();
        let is_remainder = || follows_marked_loop(tree, flow, cycle, &is_marked);
        let counts_in_strides = |it: &Induction| it.starts_at_zero && !it.has_unit_step;
        match has_vectors {
            true if !inductions.iter().any(|it| it.starts_at_zero) && is_remainder() => VectorizerRole::VectorRemainder,
            true => VectorizerRole::Vectorized,
            false if !inductions.is_empty() && inductions.iter().all(counts_in_strides) => VectorizerRole::Interleaved,
            false if is_remainder() => VectorizerRole::ScalarRemainder,
            false => VectorizerRole::Scalar,
        }
    }
}

impl Induction {
    fn of(tree: &Tree, flow: &Flow, cycle: CycleId, phi: Instruction) -> Option<Induction> {
        let values = |inside: bool| {
            let is_inside = move |block: BlockId| flow.cycles.contains(cycle, tree[block].index) == inside;
            phi.incoming().filter(move |entry| entry.block.is_some_and(is_inside)).map(|entry| entry.value)
        };
        let next =
            defining_instruction(tree, values(true).next()?).filter(|_| phi.result_type().id.lanes().is_none())?;
        let is_phi = |operand: &Operand| defining_instruction(tree, operand).is_some_and(|it| it.op == phi.op);
        let is_invariant = |operand: &Operand| {
            defining_instruction(tree, operand)
                .is_none_or(|it| !flow.cycles.contains(cycle, tree[tree[it.op].block].index))
        };
        let step = match (next.opcode, next.operands) {
            (Opcode::Add | Opcode::Sub | Opcode::GetElementPtr, [base, step]) if is_phi(base) => step,
            (Opcode::Add, [step, base]) if is_phi(base) => step,
            _ => return None,
        };
        is_invariant(step).then(|| Induction {
            starts_at_zero: values(false).all(|start| start.integer(&tree.text) == Some(0)),
            has_unit_step: matches!(step.integer(&tree.text), Some(1 | -1)),
        })
    }
}

/// Whether a few steps back from a cycle lies one beside it that is marked.
fn follows_marked_loop(tree: &Tree, flow: &Flow, cycle: CycleId, is_marked: impl Fn(Span) -> bool) -> bool {
    const MOST_BLOCKS: usize = 32;
    let (cycles, header) = (&flow.cycles, flow.cycles.header(cycle));
    let (mut found, mut next): (Vec<Node>, _) = (vec![header], 0);
    while let Some(&node) = found.get(next) {
        next += 1;
        let other = cycles.innermost(node).filter(|&it| it != cycle && cycles.parent(it) == cycles.parent(cycle));
        if other.and_then(|it| debug_locations::loop_id(tree, flow, it)).is_some_and(&is_marked) {
            return true;
        }
        // Past the header of the loop round it lies what came after it, the time before.
        let is_outer_header = cycles.parent(cycle).is_some_and(|parent| cycles.header(parent) == node);
        for &earlier in flow.graph.predecessors(node).iter().take(if is_outer_header { 0 } else { MOST_BLOCKS }) {
            if found.len() < MOST_BLOCKS && !cycles.contains(cycle, earlier) && !found.contains(&earlier) {
                found.push(earlier);
            }
        }
    }
    false
}
