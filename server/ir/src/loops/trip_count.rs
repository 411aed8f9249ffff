//! Constant trip counts: of a cycle with a simple counter in LLVM IR, and of `scf.for` and `affine.for`.

use std::fmt;

use cyclens_graph::{CycleId, Node};
use cyclens_syntax::llvm::{Instruction, Operand};
use cyclens_syntax::mlir::{Bound, Operation};
use cyclens_syntax::{OpId, Opcode, Tree};

use super::counter::{Counter, Relation};
use crate::code::Code;
use crate::flow::Flow;
use crate::nesting::{NestId, Shape};
use crate::values::{self, constants};

/// How often a loop op's body runs, or a cycle's header: one more than its back edge is taken, as LLVM counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TripCount {
    pub count: u128,
    /// False where the loop may leave earlier.
    pub is_exact: bool,
    /// The last time, the header only tests and leaves, so the other blocks run once less.
    pub ends_at_header: bool,
}

/// How far an expression is followed through its operands.
const DEEPEST: u32 = 4;

impl TripCount {
    /// Linear in the size of the cycle.
    pub fn of(code: &Code, nest: NestId) -> Option<TripCount> {
        match (code.nesting.nests[nest].shape, code.cycle(nest)) {
            (Shape::Loop(op), _) => TripCount::of_op(&code.tree, op),
            (_, cycle) => cycle.and_then(|(flow, cycle)| CountedCycle::new(&code.tree, flow, cycle)?.trip_count()),
        }
    }

    fn of_op(tree: &Tree, op: OpId) -> Option<TripCount> {
        let bounds = Operation::new(tree, op).bounds().filter(|_| !tree[op].damaged)?;
        let known = |bound| match bound {
            Bound::Number(number) => Some((number, 64)),
            Bound::Value(value) => constants::integer(tree, value).map(|it| (it.signed(), it.width())),
        };
        let ((start, width), (upper, _), (step, _)) = (known(bounds.lower)?, known(bounds.upper)?, known(bounds.step)?);
        let relation = Relation::named(if bounds.is_unsigned { "ult" } else { "slt" }).filter(|_| step > 0)?;
        let count = Counter { start, step, width }.passes(relation, upper)?;
        Some(TripCount { count, is_exact: true, ends_at_header: false })
    }
}

/// `trip count 16`, `trip count at most 16`.
impl fmt::Display for TripCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = if self.is_exact { "" } else { "at most " };
        write!(f, "trip count {limit}{}", self.count)?;
        if self.ends_at_header {
            write!(f, " (the last only tests: {limit}{} for the body)", self.count - 1)
        } else {
            Ok(())
        }
    }
}

/// One way out of a cycle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Test {
    /// It is not taken this many times, and then it is.
    Passes(u128),
    /// It tests what the header carries. LLVM may know a lower limit from that than the other tests give.
    Unsolved,
    Other,
}

/// A reducible cycle with one latch.
struct CountedCycle<'a> {
    tree: &'a Tree,
    flow: &'a Flow,
    cycle: CycleId,
    header: Node,
    latch: Node,
}

impl<'a> CountedCycle<'a> {
    fn new(tree: &'a Tree, flow: &'a Flow, cycle: CycleId) -> Option<CountedCycle<'a>> {
        let [latch] = flow.latches(cycle)[..] else { return None };
        let header = flow.cycles.header(cycle);
        (flow.is_sound && flow.cycles.is_reducible(cycle)).then_some(CountedCycle { tree, flow, cycle, header, latch })
    }

    fn contains(&self, node: Node) -> bool {
        self.flow.cycles.contains(self.cycle, node)
    }

    fn trip_count(&self) -> Option<TripCount> {
        let mut tests = Vec::new();
        for &node in self.flow.cycles.blocks(self.cycle) {
            if self.flow.graph.successors(node).iter().any(|&to| !self.contains(to)) {
                let mut add = |test| tests.push((test, node));
                match self.exit_condition(node) {
                    Some((condition, stays_on)) => self.each_test(condition, stays_on, DEEPEST, &mut add),
                    None => add(Test::Other),
                }
            }
        }
        let has = |kind| tests.iter().any(|&(test, _)| test == kind);
        let (Test::Passes(passes), exit) = *tests.iter().min()? else { return None };
        let ends_at_header = exit == self.header && exit != self.latch;
        (!has(Test::Unsolved)).then_some(TripCount { count: passes + 1, is_exact: !has(Test::Other), ends_at_header })
    }

    /// The condition of a `br` that is met each time round, and the value on which it stays in the cycle.
    fn exit_condition(&self, node: Node) -> Option<(&'a Operand, bool)> {
        let branch = self.tree.instruction(self.tree.last_op(self.flow.block(self.tree, node))?)?;
        let is_always_met = branch.opcode == Opcode::Br && self.flow.dominators().dominates(node, self.latch);
        Some((branch.condition().filter(|_| is_always_met)?, self.contains(self.flow.graph.successors(node)[0])))
    }

    /// The tests that must all pass for the cycle to go on.
    fn each_test(&self, condition: &Operand, stays_on: bool, depth: u32, add: &mut impl FnMut(Test)) {
        let is = |operand: &Operand, truth| operand.integer(&self.tree.text).is_some_and(|it| (it != 0) == truth);
        let Some(instruction) = self.definition(condition).filter(|_| depth > 0) else {
            return add(if is(condition, !stays_on) { Test::Passes(0) } else { Test::Other });
        };
        let parts = match (instruction.opcode, instruction.operands, stays_on) {
            (Opcode::And, [left, right], true) | (Opcode::Or, [left, right], false) => [left, right],
            (Opcode::Select, [left, right, other], true) if is(other, false) => [left, right],
            (Opcode::Select, [left, other, right], false) if is(other, true) => [left, right],
            (_, operands, _) => {
                let counts = operands.iter().any(|operand| self.phi_and_offset(operand).is_some());
                let unknown = if counts { Test::Unsolved } else { Test::Other };
                return add(self.passes(instruction, stays_on).map_or(unknown, Test::Passes));
            }
        };
        parts.into_iter().for_each(|part| self.each_test(part, stays_on, depth - 1, add));
    }

    fn passes(&self, comparison: Instruction, stays_on: bool) -> Option<u128> {
        let (Opcode::ICmp, [left, right]) = (comparison.opcode, comparison.operands) else { return None };
        let relation = Relation::named(comparison.predicate()?.name)?;
        let relation = if stays_on { relation } else { relation.negated() };
        match right.integer(&self.tree.text) {
            Some(bound) => self.counter(left)?.passes(relation, bound),
            None => self.counter(right)?.passes(relation.swapped(), left.integer(&self.tree.text)?),
        }
    }

    fn counter(&self, operand: &Operand) -> Option<Counter> {
        let (phi, offset) = self.phi_and_offset(operand)?;
        let (mut start, mut step) = (None, None);
        for incoming in phi.incoming() {
            let from = self.tree[incoming.block?].index;
            let (known, value) = match self.contains(from) {
                true => (&mut step, self.phi_and_offset(incoming.value).filter(|it| it.0.op == phi.op)?.1),
                false => (&mut start, incoming.value.integer(&self.tree.text)?),
            };
            if *known.get_or_insert(value) != value {
                return None;
            }
        }
        Some(Counter { start: start?.wrapping_add(offset), step: step?, width: operand.ty.id.width()? })
    }

    /// The header's phi that a value is a constant away from, in the value's own width.
    fn phi_and_offset(&self, operand: &Operand) -> Option<(Instruction<'a>, i128)> {
        let (mut instruction, mut offset) = (self.definition(operand)?, 0i128);
        for _ in 0..DEEPEST {
            let constant = |operand: &Operand| operand.integer(&self.tree.text);
            let (from, added) = match (instruction.opcode, instruction.operands) {
                (Opcode::Phi, _) => {
                    let is_header = self.tree[self.tree[instruction.op].block].index == self.header;
                    return is_header.then_some((instruction, offset));
                }
                (Opcode::Add, [left, right]) => {
                    constant(right).map(|it| (left, it)).or_else(|| Some((right, constant(left)?)))?
                }
                (Opcode::Sub, [left, right]) => (left, constant(right)?.wrapping_neg()),
                (Opcode::Trunc, [wide]) => (wide, 0),
                _ => return None,
            };
            (instruction, offset) = (self.definition(from)?, offset.wrapping_add(added));
        }
        None
    }

    fn definition(&self, operand: &Operand) -> Option<Instruction<'a>> {
        values::defining_instruction(self.tree, operand)
    }
}
