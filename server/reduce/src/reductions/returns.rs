//! A function that nothing calls returns less, or returns an earlier value and so keeps only its backward slice.

use cyclens_edit::Patch;
use cyclens_graph::{Graph, Node, Search};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{Name, OpId, Opcode, Origin, Tree, ValueId};

use crate::code::flow::successors;
use crate::code::functions::Function;
use crate::code::ops::{self, Need, need};
use crate::code::values::zero;
use crate::code::{is_llvm, operands};
use crate::module::{Item, Module};
use crate::parts::Parts;

fn uncalled<'a>(module: &'a Module, tree: &'a Tree) -> impl Iterator<Item = Function<'a>> {
    Function::all_in(tree).filter(|it| !it.blocks().is_empty() && !module.is_called(&it.name))
}

fn function_at(tree: &Tree, op: OpId) -> Option<Function<'_>> {
    Function::read(tree, &tree[tree.symbol_of(op)?])
}

pub fn fewer_results<'a>(module: &'a Module) -> Parts<'a> {
    let list = |item: &'a Item| {
        uncalled(module, &item.tree).flat_map(|it| (0..it.results.len()).map(move |place| (it.op, place))).collect()
    };
    Parts::of_items(module, list, |chunk: &[(OpId, usize)], patch| {
        for own in chunk.chunk_by(|a, b| a.0 == b.0) {
            let (tree, gone) = (patch.tree, own[0].1..=own[own.len() - 1].1);
            let Some(mut function) = function_at(tree, own[0].0) else { continue };
            function.results.drain(gone.clone());
            function.set_results(patch, &function.results);
            for op in function.returns() {
                match is_llvm(tree) {
                    true => patch.replace(tree[op].span, "ret void"),
                    false => operands::delete(patch, op, |place| gone.contains(&place)),
                }
            }
        }
    })
}

struct Earlier<'a> {
    function: OpId,
    op: OpId,
    value: ValueId,
    ty: &'a str,
    /// From the value's own block, and not from where the function returns now.
    at_once: bool,
}

pub fn earlier_values<'a>(module: &'a Module) -> Parts<'a> {
    let list = |item: &'a Item| {
        let (tree, mut parts) = (&item.tree, Vec::new());
        for function in uncalled(module, tree) {
            let ops = function.blocks().iter().flat_map(|&block| tree.ops_of(block));
            for op in ops.filter(|&op| need(tree, op) == Need::Free) {
                let Some(value) = tree.results(op).find(|&value| item.values().is_used(value)) else { continue };
                let Some(ty) = item.values().types(value).first() else { continue };
                let is_exit = successors(tree, tree[op].block).next().is_none();
                // In MLIR there is no constant for the function's other returns to give.
                let ways = [true, false]
                    .into_iter()
                    .filter(|&at_once| if at_once { is_exit || is_llvm(tree) } else { !is_exit });
                parts.extend(ways.map(|at_once| Earlier { function: function.op, op, value, ty, at_once }));
            }
        }
        parts
    };
    Parts::of_items(module, list, |chunk, patch| _ = chunk[0].write(patch)).alternatives()
}

impl Earlier<'_> {
    fn write(&self, patch: &mut Patch) -> Option<()> {
        let (tree, block, ty) = (patch.tree, patch.tree[self.op].block, self.ty);
        let (function, name) = (function_at(tree, self.function)?, tree.spelling(tree[self.value].name?));
        let (returns, own) = (function.returns(), tree.last_op(block)?);
        let giving = |value: &str| match returns.first().map(|&op| Operation::new(tree, op)) {
            _ if is_llvm(tree) => Some(format!("ret {ty} {value}")),
            Some(like) if like.is_generic() => Some(format!("\"{}\"({value}) : ({ty}) -> ()", like.name())),
            like => Some(format!("{} {value} : {ty}", like?.name())),
        };
        let (own_return, other_return) =
            (giving(name)?, giving(if self.at_once && is_llvm(tree) { zero(ty) } else { name })?);
        function.set_results(patch, &[ty]);
        returns.iter().filter(|&&op| op != own).for_each(|&op| patch.replace(tree[op].span, &other_return));
        if self.at_once {
            let later = tree.ops_of(block).filter(|&op| op > self.op && op != own && tree[op].opcode != Opcode::Phi);
            later.for_each(|op| ops::delete(patch, op));
            patch.replace(tree[own].span, &own_return);
        } else {
            self.delete_sinks(patch);
        }
        Some(())
    }

    /// The stores and the like that kept the value alive.
    fn delete_sinks(&self, patch: &mut Patch) {
        let (tree, node) = (patch.tree, |op: OpId| op.index() as Node);
        let to_user = |name: &Name| match tree[name.value()?].origin {
            Origin::Result(definer) => Some((node(definer), node(name.op))),
            Origin::Argument(_) | Origin::Parameter(_) => None,
        };
        let edges: Vec<_> = tree.names.iter().filter_map(to_user).collect();
        let users = Search::new(&Graph::from_edges(tree.ops.len(), &edges), node(self.op));
        let is_sink = |&op: &OpId| need(tree, op) == Need::Free && tree.results(op).next().is_none();
        tree.op_ids().filter(|&op| users.reaches(node(op))).filter(is_sink).for_each(|op| ops::delete(patch, op));
    }
}
