//! How a function computes its integers, in the same terms for LLVM IR and MLIR.

use cyclens_syntax::llvm::{Instruction, Operand};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{BlockId, Language, OpId, Opcode, Tree};
use foldhash::HashMap;

use crate::gpu::builtins::{Builtin, Gives, Id, is_in_any};
use crate::gpu::dependences::Subject;
use crate::gpu::{function, llvm, mlir, why};
use crate::values::constants;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Of(Subject),
    Number(i128),
    /// Nothing is known of it, so it passes for uniform.
    Unknown,
}

impl Term {
    pub fn of_operand(tree: &Tree, operand: &Operand) -> Term {
        let constant = || operand.integer(&tree.text).map_or(Term::Unknown, Term::Number);
        operand.value(tree).map_or_else(constant, |value| Term::Of(Subject::Value(value)))
    }

    pub fn subject(self) -> Option<Subject> {
        if let Term::Of(subject) = self { Some(subject) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Debug)]
pub(super) enum Definition<'a> {
    /// A constant, a cast that keeps an index whole, or a load of a variable.
    Copy(Term),
    Binary(Operator, Term, Term),
    /// By a predicate such as `slt`.
    Comparison(&'a str, Term, Term),
    Select(Term, Term, Term),
    /// Each input with the block that it comes from.
    Merge(Vec<(Term, BlockId)>),
    /// The induction variable of a loop op.
    Counter {
        start: Term,
        step: Term,
    },
    /// A pointer, and the indices that move it.
    Address(Term, Vec<Term>),
    Builtin(Builtin),
}

impl Definition<'_> {
    pub fn inputs(&self) -> impl Iterator<Item = Term> {
        let (few, merged, indices): (_, &[(Term, BlockId)], &[Term]) = match *self {
            Definition::Copy(it) => ([Some(it), None, None], &[], &[]),
            Definition::Binary(_, a, b)
            | Definition::Comparison(_, a, b)
            | Definition::Counter { start: a, step: b } => ([Some(a), Some(b), None], &[], &[]),
            Definition::Select(condition, yes, no) => ([condition, yes, no].map(Some), &[], &[]),
            Definition::Merge(ref inputs) => ([None; 3], inputs, &[]),
            Definition::Address(pointer, ref indices) => ([Some(pointer), None, None], &[], indices),
            Definition::Builtin(_) => ([None; 3], &[], &[]),
        };
        few.into_iter().flatten().chain(merged.iter().map(|&(input, _)| input)).chain(indices.iter().copied())
    }
}

#[derive(Default)]
pub(super) struct Definitions<'a> {
    /// Roughly as they run.
    order: Vec<Subject>,
    by_subject: HashMap<Subject, (BlockId, Definition<'a>)>,
}

impl<'a> Definitions<'a> {
    /// `variables` are those of what is kept in memory.
    pub fn read(tree: &'a Tree, function: OpId, variables: &[(BlockId, Subject, Definition<'a>)]) -> Definitions<'a> {
        let mut all = Definitions::default();
        variables.iter().for_each(|(block, subject, definition)| all.add(*block, *subject, definition.clone()));
        for op in function::ops(tree, function) {
            let definition = function::builtin(tree, op).map(Definition::Builtin).or_else(|| match tree.language {
                Language::Llvm | Language::Mir => of_instruction(tree.instruction(op)?),
                Language::Mlir => all.of_operation(Operation::new(tree, op)),
            });
            if let Some((result, definition)) = tree.results(op).next().zip(definition) {
                all.add(tree[op].block, Subject::Value(result), definition);
            }
        }
        let start = |subject| match subject {
            Subject::Variable { block, .. } => tree[block].span.start,
            Subject::Branch(op) => tree[op].span.end,
            _ => why::anchor(tree, subject).start,
        };
        all.order.sort_by_cached_key(|&subject| start(subject));
        all
    }

    pub fn get(&self, term: Term) -> Option<&Definition<'a>> {
        Some(&self.by_subject.get(&term.subject()?)?.1)
    }

    pub fn block_of(&self, subject: Subject) -> Option<BlockId> {
        Some(self.by_subject.get(&subject)?.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Subject, &Definition<'a>)> {
        self.order.iter().map(|&subject| (subject, &self.by_subject[&subject].1))
    }

    /// What a term is a copy of.
    pub fn original(&self, term: Term) -> Term {
        const MOST_STEPS: usize = 8;
        let copied = |&term: &Term| if let Definition::Copy(it) = self.get(term)? { Some(*it) } else { None };
        std::iter::successors(Some(term), copied).take(MOST_STEPS).last().unwrap_or(term)
    }

    fn add(&mut self, block: BlockId, subject: Subject, definition: Definition<'a>) {
        if self.by_subject.insert(subject, (block, definition)).is_none() {
            self.order.push(subject);
        }
    }

    /// That of its result. What else it defines is added at once.
    fn of_operation(&mut self, operation: Operation<'a>) -> Option<Definition<'a>> {
        let (tree, op, block) = (operation.tree, operation.id, operation.tree[operation.id].block);
        let term = |subject: Option<Subject>| subject.map_or(Term::Unknown, Term::Of);
        let terms: Vec<Term> = mlir::operands(tree, op).into_iter().map(term).collect();
        let arguments = || {
            let body = tree.regions_of(op).take(1);
            body.flat_map(|body| mlir::region_arguments(tree, op, body)).map(Subject::Value).collect::<Vec<_>>()
        };
        match (operation.name(), &terms[..]) {
            ("scf.for", &[start, end, step, ..]) => {
                let counter = *arguments().first()?;
                self.add(block, counter, Definition::Counter { start, step });
                self.add(block, Subject::Branch(op), Definition::Comparison("slt", Term::Of(counter), end));
            }
            ("gpu.launch", _) => {
                for (axis, id) in (0..3).zip(mlir::launch_thread_ids(tree, op, arguments())) {
                    let builtin = Builtin { axis: Some(axis), ..Builtin::giving(Gives::ThreadId(Id::InGroup)) };
                    self.add(block, id, Definition::Builtin(builtin));
                }
            }
            (name, _) if !is_in_any(name, &["arith", "index", "llvm", "cf"]) => {}
            (_, []) if !tree[op].has_regions && tree.results(op).next().is_some() => {
                return Some(Definition::Copy(Term::Number(operation.constant()?.bits()? as i128)));
            }
            ("arith.cmpi" | "index.cmp" | "llvm.icmp", &[left, right]) => {
                return Some(Definition::Comparison(constants::predicate(operation)?, left, right));
            }
            (name, _) => {
                for destination in operation.branch().into_iter().flat_map(|branch| branch.destinations) {
                    let Some(to) = destination.block else { continue };
                    for (passed, argument) in destination.arguments.iter().zip(tree.arguments(to)) {
                        self.add_input(to, Subject::Value(argument), (term(mlir::subject(tree, passed)), block));
                    }
                }
                return by_name(name.rsplit('.').next()?, &terms);
            }
        }
        None
    }

    fn add_input(&mut self, block: BlockId, argument: Subject, input: (Term, BlockId)) {
        match self.by_subject.get_mut(&argument) {
            Some((_, Definition::Merge(inputs))) => inputs.push(input),
            _ => self.add(block, argument, Definition::Merge(vec![input])),
        }
    }
}

fn of_instruction(instruction: Instruction<'_>) -> Option<Definition<'_>> {
    let tree = instruction.tree;
    let term = |operand| Term::of_operand(tree, operand);
    let terms: Vec<Term> = instruction.operands.iter().map(term).collect();
    Some(match (instruction.opcode, &terms[..]) {
        (Opcode::Phi, _) => {
            Definition::Merge(instruction.incoming().filter_map(|it| Some((term(it.value), it.block?))).collect())
        }
        (Opcode::ICmp, &[left, right]) => Definition::Comparison(instruction.predicate()?.name, left, right),
        (Opcode::Or, &[left, right]) if instruction.has_flag("disjoint") => {
            Definition::Binary(Operator::Add, left, right)
        }
        (Opcode::Trunc, &[whole]) if instruction.written_type().id.width()? >= 16 => Definition::Copy(whole),
        (Opcode::GetElementPtr, [pointer, indices @ ..]) => Definition::Address(*pointer, indices.to_vec()),
        (Opcode::Load, _) => Definition::Builtin(llvm::loaded_size(instruction)?),
        _ => by_name(tree.op_name(instruction.op), &terms)?,
    })
}

/// By the name in LLVM IR, or in `arith` or `index`.
fn by_name<'a>(name: &str, terms: &[Term]) -> Option<Definition<'a>> {
    let operator = match (name, terms) {
        ("zext" | "sext" | "freeze" | "extui" | "extsi" | "index_cast" | "index_castui" | "casts" | "castu", &[it]) => {
            return Some(Definition::Copy(it));
        }
        ("select", &[condition, yes, no]) => return Some(Definition::Select(condition, yes, no)),
        ("add" | "addi", _) => Operator::Add,
        ("sub" | "subi", _) => Operator::Subtract,
        ("mul" | "muli", _) => Operator::Multiply,
        ("udiv" | "sdiv" | "divui" | "divsi" | "divu" | "divs" | "floordivsi" | "floordivs", _) => Operator::Divide,
        ("urem" | "srem" | "remui" | "remsi" | "remu" | "rems", _) => Operator::Remainder,
        ("shl" | "shli", _) => Operator::ShiftLeft,
        ("lshr" | "ashr" | "shrui" | "shrsi" | "shru" | "shrs", _) => Operator::ShiftRight,
        ("and" | "andi", _) => Operator::And,
        ("or" | "ori", _) => Operator::Or,
        ("xor" | "xori", _) => Operator::Xor,
        _ => return None,
    };
    let &[left, right] = terms else { return None };
    Some(Definition::Binary(operator, left, right))
}
