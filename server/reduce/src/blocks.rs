//! Cuts of control flow: a branch keeps one of its targets, dead blocks go, and blocks in a row become one.

use std::collections::{BTreeSet, HashMap, HashSet};

use cyclens_syntax::llvm::Function;
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{BlockId, NameId, OpId, Opcode, Role, Span, Tree};

use crate::cuts::{Cuts, Edit, picked};
use crate::form::Ir;
use crate::module::{Module, Placed};

#[derive(Clone)]
enum Change {
    /// A new terminator, and where it goes.
    End { op: OpId, text: String, target: Option<BlockId> },
    /// An unreachable block goes, unless one that stays branches to it.
    Drop(BlockId),
}

fn successors(tree: &Tree, op: OpId) -> impl Iterator<Item = BlockId> {
    tree.names_of(op).iter().filter(|name| name.role == Role::Successor).filter_map(|name| name.block())
}

fn inner_blocks(tree: &Tree) -> impl Iterator<Item = BlockId> {
    tree.block_ids().filter(|&block| tree[tree[block].region].parent.is_some())
}

fn targets(tree: &Tree, block: BlockId) -> Vec<BlockId> {
    tree.last_op(block).into_iter().flat_map(|op| successors(tree, op)).collect()
}

fn reached(starts: impl Iterator<Item = BlockId>, targets: impl Fn(BlockId) -> Vec<BlockId>) -> HashSet<BlockId> {
    let mut pending: Vec<BlockId> = starts.collect();
    let mut seen: HashSet<BlockId> = pending.iter().copied().collect();
    while let Some(block) = pending.pop() {
        pending.extend(targets(block).into_iter().filter(|&next| seen.insert(next)));
    }
    seen
}

fn reachable(tree: &Tree) -> HashSet<BlockId> {
    reached(inner_blocks(tree).filter(|&block| tree[block].index == 0), |block| targets(tree, block))
}

/// A cut for each block that LLVM's function may as well return from.
pub fn returns(module: &Module) -> Cuts<'_> {
    changes(module, |item, op| {
        let tree = &item.tree;
        let header = tree[tree.symbol_of(item.function_of(op)?.0)?].header;
        let text = match &tree[Function::read(&tree.text, header).ok()?.result.span] {
            "void" => "ret void".to_owned(),
            ty => format!("ret {ty} zeroinitializer"),
        };
        successors(tree, op).next().map(|_| vec![Change::End { op, text, target: None }])
    })
}

/// A cut for each target that a branch could keep alone.
pub fn branches(module: &Module) -> Cuts<'_> {
    changes(module, |item, op| {
        let tree = &item.tree;
        successors(tree, op).nth(1)?;
        let end = |text, target| Change::End { op, text, target: Some(target) };
        Some(match module.ir {
            Ir::Llvm => {
                let distinct: BTreeSet<BlockId> = successors(tree, op).collect();
                distinct.into_iter().map(|to| end(format!("br label {}", tree.block_reference(to)), to)).collect()
            }
            Ir::Mlir => {
                let dialect = tree.op_name(op).split('.').next()?;
                let destinations = Operation::new(tree, op).branch()?.destinations.into_iter();
                destinations.filter_map(|to| Some(end(format!("{dialect}.br {}", &tree[to.span]), to.block?))).collect()
            }
        })
    })
}

/// A cut for each unreachable block.
pub fn dead_blocks(module: &Module) -> Cuts<'_> {
    let mut cuts = Vec::new();
    for (index, Placed { tree, .. }) in module.items.iter().enumerate() {
        let reachable = reachable(tree);
        cuts.extend(inner_blocks(tree).filter(|it| !reachable.contains(it)).map(|it| (index, Change::Drop(it))));
    }
    cuts_of(module, cuts)
}

fn changes(module: &Module, of_terminator: impl Fn(&Placed, OpId) -> Option<Vec<Change>>) -> Cuts<'_> {
    let mut cuts = Vec::new();
    for (index, item) in module.items.iter().enumerate() {
        let terminators = inner_blocks(&item.tree).filter_map(|block| item.tree.last_op(block));
        cuts.extend(terminators.filter_map(|op| of_terminator(item, op)).flatten().map(|change| (index, change)));
    }
    cuts_of(module, cuts)
}

fn cuts_of(module: &Module, cuts: Vec<(usize, Change)>) -> Cuts<'_> {
    Cuts::new(cuts.len(), move |chosen| {
        let all: Vec<_> = picked(&cuts, chosen).collect();
        let edits = |group: &[&(usize, Change)]| carry_out(&module.items[group[0].0], group.iter().map(|it| &it.1));
        all.chunk_by(|a, b| a.0 == b.0).flat_map(edits).collect()
    })
}

/// Blocks that the changes cut off go too, and phis lose the pairs of lost edges.
fn carry_out<'a>(item: &Placed, changes: impl Iterator<Item = &'a Change>) -> Vec<Edit> {
    let tree = &item.tree;
    let (mut edits, mut ends, mut dropped) = (Vec::new(), HashMap::new(), HashSet::new());
    for change in changes {
        match change {
            Change::End { op, text, target } => {
                ends.entry(tree[*op].block).or_insert_with(|| {
                    edits.push(item.replace(tree[*op].span, text));
                    *target
                });
            }
            Change::Drop(block) => _ = dropped.insert(*block),
        }
    }
    let now = |block| ends.get(&block).map_or_else(|| targets(tree, block), |target| target.iter().copied().collect());
    let was_reachable = reachable(tree);
    let is_start =
        |block: &BlockId| tree[*block].index == 0 || !was_reachable.contains(block) && !dropped.contains(block);
    let kept = reached(inner_blocks(tree).filter(is_start), now);
    let edges: HashSet<(BlockId, BlockId)> =
        kept.iter().flat_map(|&from| now(from).into_iter().map(move |to| (from, to))).collect();
    for block in inner_blocks(tree) {
        if !kept.contains(&block) {
            edits.push(item.delete(tree[block].span));
            continue;
        }
        for phi in phis(tree, block).filter_map(|op| tree.instruction(op)) {
            let (spans, mut seen): (Vec<Span>, _) = (phi.incoming_spans().collect(), HashSet::new());
            let mut stays = |from| edges.contains(&(from, block)) && (seen.insert(from) || !ends.contains_key(&from));
            let pairs = phi.incoming().zip(&spans).filter(|(pair, _)| pair.block.is_none_or(&mut stays));
            let texts: Vec<&str> = pairs.map(|(_, span)| &tree[*span]).collect();
            if texts.len() < spans.len() {
                edits.push(item.replace(spans[0].to(spans[spans.len() - 1]), texts.join(", ")));
            }
        }
    }
    edits
}

fn phis(tree: &Tree, block: BlockId) -> impl Iterator<Item = OpId> {
    tree.ops_of(block).take_while(|&op| tree[op].opcode == Opcode::Phi)
}

/// Where a block goes, if it ends in a plain branch to a block that takes no values.
fn plain_target(tree: &Tree, block: BlockId) -> Option<(OpId, BlockId)> {
    let op = tree.last_op(block).filter(|&op| tree[op].opcode == Opcode::Br || tree.op_name(op).ends_with(".br"))?;
    let [target] = targets(tree, block)[..] else { return None };
    (phis(tree, target).next().is_none() && tree.arguments(target).next().is_none()).then_some((op, target))
}

fn references(tree: &Tree) -> HashMap<BlockId, Vec<NameId>> {
    let mut references: HashMap<BlockId, Vec<NameId>> = HashMap::new();
    for id in tree.name_ids().filter(|&id| !tree[id].is_definition()) {
        tree[id].block().into_iter().for_each(|block| references.entry(block).or_default().push(id));
    }
    references
}

/// A cut for each block that can join the one above it, and for each that only branches on.
pub fn joins(module: &Module) -> Cuts<'_> {
    let mut cuts = Vec::new();
    for (index, Placed { tree, .. }) in module.items.iter().enumerate() {
        let references = references(tree);
        for block in inner_blocks(tree) {
            let Some((op, target)) = plain_target(tree, block).filter(|it| it.1 != block) else { continue };
            let branches_in = references[&target].iter().filter(|&&name| tree[name].role == Role::Successor).count();
            let next_op = tree.ops_of(target).next().map(|next| tree[next].span.start);
            if let Some(end) = next_op.filter(|_| branches_in == 1 && tree[target].index == tree[block].index + 1) {
                cuts.push((index, target, block, Span { end, ..tree[op].span }));
            } else if tree.ops_of(block).next() == Some(op) && tree[block].index > 0 {
                cuts.push((index, block, target, tree[block].span));
            }
        }
    }
    Cuts::new(cuts.len(), move |chosen| {
        let (all, mut edits): (Vec<_>, Vec<Edit>) = (picked(&cuts, chosen).collect(), Vec::new());
        for group in all.chunk_by(|a, b| a.0 == b.0) {
            let (item, mut heirs) = (&module.items[group[0].0], HashMap::new());
            let last_heir =
                |heirs: &HashMap<_, _>, block| std::iter::successors(Some(block), |it| heirs.get(it).copied()).last();
            for &&(_, gone, heir, span) in group {
                if !heirs.contains_key(&gone) && last_heir(&heirs, heir) != Some(gone) {
                    heirs.insert(gone, heir);
                    // The indentation of the next op stays.
                    edits.push(
                        item.delete(Span {
                            end: span.start + item.tree[span].trim_end_matches(' ').len() as u32,
                            ..span
                        }),
                    );
                }
            }
            for (block, names) in references(&item.tree).into_iter().filter(|(block, _)| heirs.contains_key(block)) {
                let heir = item.tree.block_reference(last_heir(&heirs, block).unwrap_or(block));
                edits.extend(names.into_iter().map(|name| item.replace(item.tree[name].span, &heir)));
            }
        }
        edits
    })
}
