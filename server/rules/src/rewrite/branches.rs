//! MLIR's well-known branches, in custom and in generic form, read closely enough to be rewritten.

use std::ops::Range;

use cyclens_ir::values::branches::condition_count;
use cyclens_syntax::{BlockId, NameId, OpId, Role, Span, Token, TokenKind, Tree};

use super::patch::Patch;
use super::signature::{Signature, bracketed, elements, is_generic, successor};

/// The dialects whose branches pass their operands, and nothing else, to their successors.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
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

pub(crate) struct Branch {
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
        let conditions = condition_count(tree, op)?;
        let names = tree[op].names.iter().filter(|&name| tree[name].role == Role::Successor);
        let successors: Vec<_> = names.map(|name| Some((name, tree[name].block()?))).collect::<Option<_>>()?;
        let form = if is_generic(tree, op) {
            Form::Generic(Generic::read(tree, op, conditions, &successors)?)
        } else {
            let signature = |&(name, block): &(NameId, BlockId)| {
                Signature::of_edge(tree, name).filter(|it| it.values.len() == tree.arguments(block).count())
            };
            Form::Custom(successors.iter().map(signature).collect::<Option<_>>()?)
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
        let span = tree[self.op].span;
        let before_location = tree.tokens(span).take_while(|token| &tree[token.span] != "loc").last();
        patch.replace(before_location.map_or(span, |last| span.to(last.span)), &text);
    }
}

impl Generic {
    fn read(tree: &Tree, op: OpId, conditions: usize, successors: &[(NameId, BlockId)]) -> Option<Generic> {
        let tokens: Vec<Token> = tree.tokens(tree[op].span).collect();
        let list_after = |token: &Token| elements(&bracketed(tree, token.span, tree[op].span.end)?.1);
        let colon =
            tokens.windows(2).find(|it| (it[0].kind, it[1].kind) == (TokenKind::Colon, TokenKind::OpenParen))?;
        let (operands, types) = (list_after(tokens.first()?)?, list_after(&colon[0])?);
        let mut end = conditions;
        let share = |&(_, block): &(NameId, BlockId)| {
            let start = end;
            end += tree.arguments(block).count();
            start..end
        };
        let shares: Vec<Range<usize>> = successors.iter().map(share).collect();
        let (first, others) = shares.split_first().filter(|_| operands.len() == end && types.len() == end)?;
        let groups = [0..conditions, first.clone(), first.end..end];
        let mut counts = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let counted = match &tree[token.span] {
                "operandSegmentSizes" | "operand_segment_sizes" => &groups[..],
                "case_operand_segments" => others,
                _ => continue,
            };
            let array = tokens[index..].iter().take_while(|token| token.kind != TokenKind::Greater);
            let numbers: Vec<Span> = array.filter(|it| it.kind == TokenKind::Number).map(|it| it.span).collect();
            if numbers.len() != counted.len() {
                return None;
            }
            counts.extend(numbers.into_iter().zip(counted.iter().cloned()));
        }
        Some(Generic { operands, types, shares, counts })
    }
}
