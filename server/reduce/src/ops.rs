//! Cuts of single ops, in any dialect. A result that is still used becomes a parameter, or one of the op's operands.

use std::collections::{BTreeMap, HashMap, HashSet};

use cyclens_syntax::{NameId, OpId, Role, Tree, ValueId};

use crate::cuts::{Cuts, Edit, picked};
use crate::form::Ir;
use crate::module::{Module, Placed};
use crate::values::{Parameters, Uses, type_of};

/// An item with the uses of its values.
struct Body<'a> {
    item: &'a Placed,
    uses: Uses,
    /// No new parameter's `%inN` from this N on is taken.
    first_free: usize,
}

/// What takes the place of a result.
enum StandIn {
    Parameter { function: OpId, name: String, ty: String },
    Zero,
}

fn bodies(module: &Module) -> Vec<Body<'_>> {
    let first_free = |tree: &Tree| {
        let taken = tree.name_ids().filter_map(|name| tree.spelling(name).strip_prefix("%in")?.parse::<u32>().ok());
        taken.max().map_or(0, |last| last as usize + 1)
    };
    module
        .items
        .iter()
        .map(|item| Body { item, uses: Uses::new(&item.tree), first_free: first_free(&item.tree) })
        .collect()
}

/// Splits a choice among all items' cuts into each item's own.
fn by_body<T: Copy>(cuts: &[(usize, T)], chosen: &[bool]) -> BTreeMap<usize, Vec<T>> {
    let mut groups: BTreeMap<usize, Vec<T>> = BTreeMap::new();
    picked(cuts, chosen).for_each(|&(body, cut)| groups.entry(body).or_default().push(cut));
    groups
}

/// Whether it may be a terminator: only its dialect knows.
fn ends_its_block(ir: Ir, tree: &Tree, op: OpId) -> bool {
    match ir {
        Ir::Llvm => tree[op].opcode.is_terminator(),
        Ir::Mlir => {
            let branches = tree.names_of(op).iter().any(|name| name.role == Role::Successor);
            let is_plain = !tree[op].has_regions && tree.results(op).next().is_none();
            branches || is_plain && tree.last_op(tree[op].block) == Some(op)
        }
    }
}

/// A cut for each op but terminators.
pub fn ops(module: &Module) -> Cuts<'_> {
    deletions(module, |tree, op| !ends_its_block(module.ir, tree, op))
}

/// A cut for each last op of a region that may have no terminator, or leave it unwritten.
pub fn last_ops(module: &Module) -> Cuts<'_> {
    deletions(module, |tree, op| {
        let is_nested = tree.parent_op(op).is_some_and(|parent| tree.symbol_of(parent).is_none());
        let is_named_so = ["yield", "return", "condition", "br"].iter().any(|end| tree.op_name(op).ends_with(end));
        is_nested && !is_named_so && ends_its_block(module.ir, tree, op)
    })
}

fn deletions(module: &Module, is_cut: impl Fn(&Tree, OpId) -> bool) -> Cuts<'_> {
    let (bodies, named) = (bodies(module), module.named_globals());
    let mut cuts = Vec::new();
    for (index, Body { item, .. }) in bodies.iter().enumerate() {
        cuts.extend(item.inner_ops().filter(|&op| is_cut(&item.tree, op)).map(|op| (index, op)));
    }
    Cuts::new(cuts.len(), move |chosen| {
        let groups = by_body(&cuts, chosen).into_iter();
        groups.flat_map(|(body, ops)| bodies[body].delete(module.ir, &ops, &named)).collect()
    })
}

impl Body<'_> {
    fn delete(&self, ir: Ir, ops: &[OpId], named: &HashSet<String>) -> Vec<Edit> {
        let (item, tree) = (self.item, &self.item.tree);
        let mut gone: HashSet<OpId> = ops.iter().copied().collect();
        let (mut edits, mut added) = (Vec::new(), BTreeMap::<OpId, Vec<String>>::new());
        for &op in ops {
            let stays = |name: &&NameId| !tree.ancestors(tree[**name].op).any(|user| gone.contains(&user));
            let live = |value| (value, self.uses.of(value).iter().filter(stays).copied().collect::<Vec<_>>());
            let used = tree.results(op).map(live).filter(|(_, uses)| !uses.is_empty());
            let replaced = used.map(|(value, uses)| Some((self.stand_in(ir, op, value, named)?, uses)));
            let Some(replaced) = replaced.collect::<Option<Vec<_>>>() else {
                gone.remove(&op);
                continue;
            };
            edits.push(item.delete(tree[op].span));
            for (stand_in, uses) in replaced {
                let text = match stand_in {
                    StandIn::Zero => "zeroinitializer".to_owned(),
                    StandIn::Parameter { function, name, ty } => {
                        let parameter = if ir == Ir::Llvm { format!("{ty} {name}") } else { format!("{name}: {ty}") };
                        added.entry(function).or_default().push(parameter);
                        name
                    }
                };
                edits.extend(uses.into_iter().map(|name| item.replace(tree[name].span, &text)));
            }
        }
        for (function, new) in added {
            let Some(Parameters { list, each }) = Parameters::of(ir, tree, function) else { continue };
            let all: Vec<&str> =
                each.iter().map(|(span, _)| &tree[*span]).chain(new.iter().rev().map(|it| &**it)).collect();
            edits.push(item.replace(list, all.join(", ")));
        }
        edits
    }

    fn stand_in(&self, ir: Ir, op: OpId, value: ValueId, named: &HashSet<String>) -> Option<StandIn> {
        let tree = &self.item.tree;
        let parameter = || {
            // The callers of a function would have to change with it.
            let (function, _) = self.item.function_of(op).filter(|(_, name)| !named.contains(name))?;
            let own = tree[value].name.filter(|&name| !tree.text[tree[name].span.end as usize..].starts_with(':'))?;
            Parameters::of(ir, tree, function)?;
            // LLVM wants numbers in order, and MLIR's regions may each have the name.
            let name = match tree.spelling(own) {
                name if ir == Ir::Llvm && tree[value].number.is_none() && !name[1..].starts_with(char::is_numeric) => {
                    name.to_owned()
                }
                _ => format!("%in{}", self.first_free + value.index()),
            };
            Some(StandIn::Parameter { function, name, ty: type_of(ir, tree, op, value, &self.uses)? })
        };
        parameter().or((ir == Ir::Llvm).then_some(StandIn::Zero))
    }
}

/// A cut for each op and each operand that could take the place of its result.
pub fn forwardings(module: &Module) -> Cuts<'_> {
    let bodies = bodies(module);
    let mut cuts = Vec::new();
    for (index, Body { item, uses, .. }) in bodies.iter().enumerate() {
        let tree = &item.tree;
        for op in item.inner_ops().filter(|&op| !ends_its_block(module.ir, tree, op)) {
            let [result] = tree.results(op).take(2).collect::<Vec<_>>()[..] else { continue };
            let operands =
                if uses.of(result).is_empty() { Vec::new() } else { same_typed_operands(module.ir, tree, op) };
            cuts.extend(operands.into_iter().filter(|&it| it != result).take(2).map(|it| (index, (op, result, it))));
        }
    }
    Cuts::new(cuts.len(), move |chosen| {
        let mut edits = Vec::new();
        for (body, cuts) in by_body(&cuts, chosen) {
            let (Body { item, uses, .. }, mut forwarded) = (&bodies[body], HashMap::new());
            let end_of = |forwarded: &HashMap<_, _>, start| {
                std::iter::successors(Some(start), |it| forwarded.get(it).copied()).last()
            };
            for (op, result, operand) in cuts {
                if !forwarded.contains_key(&result) && end_of(&forwarded, operand) != Some(result) {
                    forwarded.insert(result, operand);
                    edits.push(item.delete(item.tree[op].span));
                }
            }
            for &result in forwarded.keys() {
                let Some(name) = end_of(&forwarded, result).and_then(|value| item.tree[value].name) else { continue };
                edits.extend(
                    uses.of(result).iter().map(|&it| item.replace(item.tree[it].span, item.tree.spelling(name))),
                );
            }
        }
        edits
    })
}

/// In MLIR any may be, for all that we know.
fn same_typed_operands(ir: Ir, tree: &Tree, op: OpId) -> Vec<ValueId> {
    let mut operands: Vec<ValueId> = match (ir, tree.instruction(op)) {
        (Ir::Llvm, Some(it)) => {
            let alike = it.operands.iter().filter(|operand| operand.ty.id == it.result_type().id);
            alike.filter_map(|operand| operand.value(tree)).collect()
        }
        _ => tree.operands(op).flatten().collect(),
    };
    operands.dedup();
    operands
}

/// A cut for the unused parameters of each function that nothing calls.
pub fn parameters(module: &Module) -> Cuts<'_> {
    let named = module.named_globals();
    let cut = |(item, function, _): (&Placed, OpId, String)| {
        let (tree, uses) = (&item.tree, Uses::new(&item.tree));
        let Parameters { list, each } = Parameters::of(module.ir, tree, function)?;
        let used = each.iter().filter(|(_, value)| value.is_some_and(|value| !uses.of(value).is_empty()));
        let kept: Vec<&str> = used.map(|(span, _)| &tree[*span]).collect();
        (kept.len() < each.len()).then(|| vec![item.replace(list, kept.join(", "))])
    };
    Cuts::independent(module.functions().filter(|(_, _, name)| !named.contains(name)).filter_map(cut).collect())
}
