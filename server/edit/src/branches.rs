//! MLIR's well-known branches, in custom and in generic form, read closely enough to be rewritten.

use std::ops::Range;

use cyclens_ir::values::branches::condition_count;
use cyclens_syntax::mlir::{BranchView, Destination, Operation};
use cyclens_syntax::{BlockId, NameId, OpId, Span, Tree};

use crate::patch::Patch;
use crate::signature::{Signature, spans, successor};

/// The dialects whose branches pass their operands, and nothing else, to their successors.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Cf,
    Llvm,
}

impl Dialect {
    pub fn of_branch(tree: &Tree, op: OpId) -> Option<Dialect> {
        match tree.op_name(op) {
            "cf.br" | "cf.cond_br" | "cf.switch" => Some(Dialect::Cf),
            "llvm.br" | "llvm.cond_br" | "llvm.switch" => Some(Dialect::Llvm),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Dialect::Cf => "cf",
            Dialect::Llvm => "llvm",
        }
    }
}

pub struct Branch {
    op: OpId,
    successors: Vec<(NameId, BlockId)>,
    form: Form,
}

enum Form {
    /// One for each successor.
    Custom(Vec<Signature>),
    Generic(Generic),
}

/// `"cf.cond_br"(%c, %a)[^yes, ^no] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i32) -> ()`.
struct Generic {
    operands: Vec<Span>,
    types: Vec<Span>,
    /// For each successor, its share of the operands.
    shares: Vec<Range<usize>>,
    /// The numbers in its attributes, each with the operands that it counts.
    counts: Vec<(Span, Range<usize>)>,
}

impl Branch {
    pub fn read(tree: &Tree, op: OpId) -> Option<Branch> {
        let operation = Operation::new(tree, op);
        let branch = operation.branch().filter(|branch| Some(branch.conditions.len()) == condition_count(tree, op))?;
        let successor = |to: &Destination| {
            Some((to.name, to.block.filter(|&block| tree.arguments(block).count() == to.arguments.len())?))
        };
        let successors = branch.destinations.iter().map(successor).collect::<Option<_>>()?;
        let form = match Signature::of_edges(tree, op) {
            Some(edges) => Form::Custom(edges.into_iter().map(|(_, signature)| signature).collect()),
            None => Form::Generic(Generic::read(operation, &branch)?),
        };
        Some(Branch { op, successors, form })
    }

    /// Stops passing the values for some arguments, given by their block and their place in it.
    pub fn delete_values(&self, patch: &mut Patch, goes: impl Fn(BlockId, usize) -> bool) {
        match &self.form {
            Form::Custom(signatures) => {
                for (&(name, block), signature) in self.successors.iter().zip(signatures) {
                    signature.delete_values(patch, name, |index| goes(block, index));
                }
            }
            Form::Generic(generic) => {
                let mut going = vec![false; generic.operands.len()];
                for (&(_, block), share) in self.successors.iter().zip(&generic.shares) {
                    share.clone().for_each(|index| going[index] = goes(block, index - share.start));
                }
                patch.delete_elements(&generic.operands, |index| going[index]);
                patch.delete_elements(&generic.types, |index| going[index]);
                for (number, counted) in &generic.counts {
                    patch.replace(*number, &counted.clone().filter(|&index| !going[index]).count().to_string());
                }
            }
        }
    }

    /// Becomes a `cf.br` to one of its successors, with the same location.
    pub fn fold(&self, patch: &mut Patch, taken: usize) {
        let tree = patch.tree;
        let label = tree.spelling(self.successors[taken].0);
        let texts = |spans: &[Span]| spans.iter().map(|&span| &tree[span]).collect::<Vec<_>>();
        let text = match &self.form {
            Form::Custom(all) => {
                format!("cf.br {}", successor(label, &texts(&all[taken].values), &texts(&all[taken].types)))
            }
            Form::Generic(Generic { operands, types, shares, .. }) => {
                let [operands, types] = [operands, types].map(|all| texts(&all[shares[taken].clone()]).join(", "));
                format!("\"cf.br\"({operands})[{label}] : ({types}) -> ()")
            }
        };
        patch.replace(Operation::new(tree, self.op).span_without_location(), &text);
    }
}

impl Generic {
    fn read(operation: Operation, branch: &BranchView) -> Option<Generic> {
        let passed = branch.destinations.iter().flat_map(|to| &to.arguments);
        let (operands, types) = spans(branch.conditions.iter().chain(passed))?;
        let mut end = branch.conditions.len();
        let share = |to: &Destination| {
            end += to.arguments.len();
            end - to.arguments.len()..end
        };
        let shares: Vec<Range<usize>> = branch.destinations.iter().map(share).collect();
        let (first, others) = shares.split_first()?;
        let groups = [0..first.start, first.clone(), first.end..end];
        let mut counts = Vec::new();
        for (numbers, counted) in [(operation.operand_segments(), &groups[..]), (operation.case_segments(), others)] {
            let Some(numbers) = numbers else { continue };
            if numbers.len() != counted.len() {
                return None;
            }
            counts.extend(numbers.iter().map(|number| number.span).zip(counted.iter().cloned()));
        }
        Some(Generic { operands, types, shares, counts })
    }
}
