//! Variables that unoptimised LLVM IR keeps in memory, read as `mem2reg` would leave them.
//!
//! Each block gets a merge for what is read from before it, and those with one input are then removed (Braun et al.,
//! "Simple and Efficient Construction of Static Single Assignment Form", 2013).

use std::collections::BTreeMap;

use cyclens_syntax::llvm::Instruction;
use cyclens_syntax::{BlockId, OpId, Opcode, RegionId, Tree, ValueId};
use foldhash::HashMap;

use super::definitions::{Definition, Term};
use crate::code::Code;
use crate::gpu::builtins::is_in_any;
use crate::gpu::dependences::{BlockValue, Dependences, Subject};
use crate::gpu::llvm;

/// Bounds the edges that variables are followed along. What lies beyond passes for uniform.
const MOST_STEPS: usize = 1 << 20;
/// A loop round a merge takes one more round to remove it.
const MOST_ROUNDS: usize = 16;

/// An `alloca`, and a number for the constant indices into it.
type Variable = (ValueId, u32);
/// By their blocks, so that most inputs come before their users.
type Merges = BTreeMap<(BlockId, Subject), Vec<(Term, BlockId)>>;

/// Lets each load of a variable depend on what it may read. Gives the definitions of those loads and of the merges.
pub(super) fn link<'a>(
    code: &Code,
    body: RegionId,
    dependences: &mut Dependences,
) -> Vec<(BlockId, Subject, Definition<'a>)> {
    let (loads, mut merges) = Accesses::read(&code.tree, body).into_merges(code, body);
    let mut copies = Copies(loads.iter().map(|&(_, load, read)| (load, read)).collect());
    for _ in 0..MOST_ROUNDS {
        let before = merges.len();
        merges.retain(|&(_, merge), inputs| {
            inputs.iter_mut().for_each(|(input, _)| *input = copies.original(*input));
            let mut others = inputs.iter().map(|&(input, _)| input).filter(|&input| input != Term::Of(merge));
            let first = others.next().unwrap_or(Term::Unknown);
            others.any(|other| other != first) || copies.0.insert(merge, first).is_some()
        });
        if merges.len() == before {
            break;
        }
    }
    let mut definitions = Vec::new();
    for ((block, merge), mut inputs) in merges {
        inputs.iter_mut().for_each(|(input, _)| *input = copies.original(*input));
        inputs.iter().filter_map(|(input, _)| input.subject()).for_each(|input| dependences.add(input, merge, block));
        let mut known = inputs.iter().map(|&(it, _)| it).filter(|&it| it != Term::Unknown && it != Term::Of(merge));
        let is_merge = known.next().is_some_and(|first| known.any(|other| other != first));
        dependences.values.push(BlockValue { block, value: merge, is_merge });
        definitions.push((block, merge, Definition::Merge(inputs)));
    }
    for (block, load, read) in loads {
        let read = copies.original(read);
        read.subject().into_iter().for_each(|read| dependences.add(read, load, block));
        definitions.push((block, load, Definition::Copy(read)));
    }
    definitions
}

struct Copies(HashMap<Subject, Term>);

impl Copies {
    /// Shortens the chain that it follows. One that closes a ring, as it can in dead code, ends in nothing known.
    fn original(&mut self, mut term: Term) -> Term {
        let mut chain = Vec::new();
        while let Some(copy) = term.subject()
            && let Some(copied) = self.0.get_mut(&copy)
        {
            term = std::mem::replace(copied, Term::Unknown);
            chain.push(copy);
        }
        self.0.extend(chain.into_iter().map(|copy| (copy, term)));
        term
    }
}

#[derive(Default)]
struct Accesses {
    /// The pointers into an `alloca` with constant indices.
    pointers: HashMap<ValueId, Variable>,
    /// The last store in each block.
    stores: HashMap<(Variable, BlockId), (OpId, Term)>,
    /// The last op in each block that is handed an address in an `alloca`, and so may write anywhere in it.
    escapes: HashMap<(ValueId, BlockId), OpId>,
    /// Each with what it reads, if its own block wrote that.
    loads: Vec<(BlockId, ValueId, Variable, Option<Term>)>,
}

impl Accesses {
    fn read(tree: &Tree, body: RegionId) -> Accesses {
        let (mut all, mut fields) = (Accesses::default(), HashMap::default());
        for instruction in tree[body].ops.iter().filter_map(|op| tree.instruction(op)) {
            let (op, block) = (instruction.op, tree[instruction.op].block);
            let variable = |index: usize| all.pointers.get(&instruction.operands.get(index)?.value(tree)?).copied();
            match (instruction.opcode, tree.results(op).next(), variable(0)) {
                (Opcode::Alloca, Some(slot), _) => _ = all.pointers.insert(slot, (slot, 0)),
                (Opcode::AddrSpaceCast, Some(cast), Some(same)) => _ = all.pointers.insert(cast, same),
                (Opcode::Load, Some(loaded), Some(read)) => {
                    all.loads.push((block, loaded, read, all.last(read, block)))
                }
                (Opcode::GetElementPtr, Some(pointer), Some((slot, outer)))
                    if let Some(path) = constant_indices(instruction) =>
                {
                    let next = fields.len() as u32 + 1;
                    let field = match path.iter().all(|&index| index == 0) {
                        true => outer,
                        false => *fields.entry((outer, instruction.written_type().id, path)).or_insert(next),
                    };
                    all.pointers.insert(pointer, (slot, field));
                }
                _ if llvm::callee(tree, op).is_some_and(|it| is_in_any(&it, &["llvm.dbg", "llvm.lifetime"])) => {}
                (opcode, ..) => {
                    for (index, used) in (0..instruction.operands.len()).filter_map(|it| Some((it, variable(it)?))) {
                        if (opcode, index) == (Opcode::Store, 1) {
                            all.stores.insert((used, block), (op, Term::of_operand(tree, &instruction.operands[0])));
                        } else {
                            all.escapes.insert((used.0, block), op);
                        }
                    }
                }
            }
        }
        all
    }

    /// What a block has written last to a variable, as far as it has been read.
    fn last(&self, variable: Variable, block: BlockId) -> Option<Term> {
        match (self.stores.get(&(variable, block)), self.escapes.get(&(variable.0, block))) {
            (Some((store, stored)), escape) if escape.is_none_or(|escape| escape < store) => Some(*stored),
            (_, escape) => escape.map(|_| Term::Unknown),
        }
    }

    /// Also gives each load with its block and what it reads.
    fn into_merges(self, code: &Code, body: RegionId) -> (Vec<(BlockId, Subject, Term)>, Merges) {
        let tree = &code.tree;
        // Most variables are written in one block, and need no merges.
        let mut only_writers: HashMap<Variable, Option<BlockId>> = HashMap::default();
        for &(variable, block) in self.stores.keys() {
            only_writers.entry(variable).and_modify(|it| *it = None).or_insert(Some(block));
        }
        let escaped: foldhash::HashSet<ValueId> = self.escapes.keys().map(|&(slot, _)| slot).collect();
        let mut pending = Vec::new();
        let on_entry = |variable @ (slot, field), block, pending: &mut Vec<_>| match only_writers.get(&variable) {
            None => Term::Unknown,
            Some(&Some(writer)) if !escaped.contains(&slot) => self.stores[&(variable, writer)].1,
            Some(_) => {
                pending.push((variable, block));
                Term::Of(Subject::Variable { slot, field, block })
            }
        };
        let loads = self.loads.iter().map(|&(block, loaded, variable, read)| {
            (block, Subject::Value(loaded), read.unwrap_or_else(|| on_entry(variable, block, &mut pending)))
        });
        let (loads, mut merges, mut steps) = (loads.collect(), Merges::new(), 0);
        while let Some((variable @ (slot, field), block)) = pending.pop().filter(|_| steps < MOST_STEPS) {
            merges.entry((block, Subject::Variable { slot, field, block })).or_insert_with(|| {
                let before = code.flow(body).into_iter().flat_map(|flow| {
                    flow.graph.predecessors(tree[block].index).iter().map(|&node| flow.block(tree, node))
                });
                let input = |from| {
                    steps += 1;
                    (self.last(variable, from).unwrap_or_else(|| on_entry(variable, from, &mut pending)), from)
                };
                before.filter(|&from| code.is_reachable(from)).map(input).collect()
            });
        }
        (loads, merges)
    }
}

fn constant_indices(address: Instruction) -> Option<Vec<i128>> {
    address.operands[1..].iter().map(|index| index.integer(&address.tree.text)).collect()
}
