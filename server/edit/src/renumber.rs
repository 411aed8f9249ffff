//! Numbers a function's values and blocks afresh, as its language's printer would.

use cyclens_db::Snapshot;
use cyclens_ir::code::Code;
use cyclens_ir::locals::{Local, names_in, outermost};
use cyclens_syntax::{Language, NameId, NameKind, OpId, Opcode, Origin, Role, Span, Tree, names};
use foldhash::HashMap;

use crate::numbers::{Function, Numbered};
use crate::text_edit::{Refusal, TextEdit, refuse, sorted};

/// The edits that renumber the function at an offset: none if it is in order.
///
/// `deleted` holds sorted spans of the function's item that the caller is about to remove. What they define takes no
/// number, and no edit falls inside them.
pub fn renumber(snapshot: &Snapshot, offset: usize, deleted: &[Span]) -> Result<Vec<TextEdit>, Refusal> {
    let Some(item) = snapshot.item_at(offset) else { return Ok(Vec::new()) };
    let code = item.code();
    let tree = &code.tree;
    let op = tree.op_at(item.offset(offset)).map(|op| outermost(tree, op));
    let Some(op) = op.filter(|&op| tree[op].has_regions) else { return Ok(Vec::new()) };
    if tree.ops[op.index()..tree[op].end.index()].iter().any(|op| op.damaged) {
        return refuse("This function has a syntax error. Mend that first.");
    }
    let function = Function { module: snapshot.module_of(item), item, tree, op };
    let renumbering = Renumberer { function, code: &code, deleted };
    let mut edits = match tree.language {
        Language::Llvm => renumbering.llvm()?,
        Language::Mlir => renumbering.mlir()?,
        Language::Mir => Vec::new(),
    };
    let is_own = |edit: &TextEdit| (item.start..item.end()).contains(&edit.range.start);
    edits.retain(|edit| !is_own(edit) || renumbering.stays(item.offset(edit.range.start)));
    Ok(sorted(edits))
}

struct Renumberer<'a> {
    function: Function<'a>,
    code: &'a Code,
    deleted: &'a [Span],
}

impl Renumberer<'_> {
    fn stays(&self, offset: u32) -> bool {
        self.deleted.get(self.deleted.partition_point(|span| span.end <= offset)).is_none_or(|span| offset < span.start)
    }

    fn survives(&self, local: Local) -> bool {
        let tree = self.function.tree;
        match (local, local.name(tree)) {
            (_, Some(name)) => self.stays(tree[name].span.start),
            // A block with no label lasts as long as its terminator.
            (Local::Block(block), None) => tree[block].index == 0 || self.stays(tree[block].span.end.saturating_sub(1)),
            (Local::Value(_), None) => self.stays(local.start(tree)),
        }
    }

    fn llvm(&self) -> Result<Vec<TextEdit>, Refusal> {
        let (function, tree) = (self.function, self.function.tree);
        let numbered = function.numbered();
        let survivors = numbered.iter().filter(|it| self.survives(it.local));
        let new: HashMap<Local, u32> = survivors.map(|it| it.local).zip(0..).collect();
        let mut holders: HashMap<(u32, bool), Vec<Local>> = HashMap::default();
        // A number that is written means more than one that an inserted line has pushed onto an unnamed result.
        let written = numbered.iter().filter(|it| it.is_written);
        written.for_each(|it| holders.entry(slot(it)).or_default().push(it.local));
        for it in &numbered {
            holders.entry(slot(it)).or_insert_with(|| vec![it.local]);
        }
        let mut edits = Vec::new();
        for (id, old) in function.written_numbers().filter(|&(name, _)| self.stays(tree[name].span.start)) {
            let name = &tree[id];
            let is_block = name.kind == NameKind::Block;
            let rivals = holders.get(&(old, is_block)).or(holders.get(&(old, !is_block)));
            let local = if name.is_definition() { Local::of(name) } else { rivals.and_then(|it| self.meant(id, it)) };
            edits.extend(function.rewrite(id, self.new_number(&new, id, local)?));
        }
        let inside = self.function.op.index()..tree[self.function.op].end.index();
        let unknown = tree.ops[inside].iter().find(|op| op.opcode == Opcode::Unknown && op.may_continue);
        if let Some(op) = unknown.filter(|_| !edits.is_empty()) {
            return refuse(format!("Cyclens does not know whether `{}` takes a number.", &tree[op.name]));
        }
        let blocks = holders.iter().filter(|((_, is_block), _)| *is_block);
        edits.extend(function.follow_blocks(blocks.filter_map(|(&(old, _), it)| Some((old, *new.get(&it[0])?)))));
        Ok(edits)
    }

    /// MLIR's printer numbers a region's own values, then goes on from there in each region inside it.
    fn mlir(&self) -> Result<Vec<TextEdit>, Refusal> {
        let (function, tree) = (self.function, self.function.tree);
        let shared = function.module.definitions().filter(|it| it.definition.kind == NameKind::Value);
        let first_free =
            shared.filter_map(|it| names::number(it.spelling())).max().map_or(0, |it| it.saturating_add(1));
        let mut locals = Local::all_in(tree, function.op);
        locals.retain(|&local| self.survives(local));
        let new = printed_numbers(tree, function.op, &locals, first_free);
        let mut rivals: HashMap<Local, Vec<Local>> = HashMap::default();
        for clash in &tree.clashes {
            if let (Some(first), Some(second)) = (Local::of(&tree[clash.first]), Local::of(&tree[clash.second])) {
                rivals.entry(first).or_insert_with(|| vec![first]).push(second);
            }
        }
        let mut edits = Vec::new();
        for id in names_in(tree, tree[function.op].span).filter(|&name| self.stays(tree[name].span.start)) {
            let (name, linked) = (&tree[id], Local::of(&tree[id]));
            let is_outside = match linked {
                Some(local) => local.holder(tree).is_none(),
                None => function.module.find(&tree[name.span], NameKind::Value).is_some(),
            };
            if is_mlir_number(&tree[name.span]) && !is_outside {
                let rivals = linked.and_then(|local| rivals.get(&local)).filter(|_| !name.is_definition());
                let local = rivals.map_or(linked, |rivals| self.meant(id, rivals));
                edits.extend(function.rewrite(id, self.new_number(&new, id, local)?));
            }
        }
        Ok(edits)
    }

    /// A number with no definition would come to mean some other value.
    fn new_number(&self, new: &HashMap<Local, u32>, name: NameId, local: Option<Local>) -> Result<u32, Refusal> {
        let spelling = self.function.tree.spelling(name);
        let undefined = || Refusal(format!("{spelling} has no definition. Mend that first."));
        local.and_then(|local| new.get(&local).copied()).ok_or_else(undefined)
    }

    /// Of the locals that a hand edit has left with one number, in the order of the text, the one that a use means:
    /// the last before it that dominates it.
    fn meant(&self, id: NameId, rivals: &[Local]) -> Option<Local> {
        const FARTHEST: usize = 32;
        let tree = self.function.tree;
        if let [_] | [Local::Block(_), ..] = rivals {
            return rivals.first().copied();
        }
        let incoming = tree.names.get(id.index() + 1).filter(|next| next.role == Role::Incoming);
        let user = tree[id].op;
        let at = incoming.and_then(|from| from.block()).map_or(tree[user].span.start, |from| tree[from].span.end);
        let dominates = |local: &&Local| {
            let Some(block) = local.block(tree).map(|block| &tree[block]) else { return true };
            let beside = tree.ancestors(user).map(|op| tree[op].block).find(|&it| tree[it].region == block.region);
            let Some(user) = incoming.and_then(|from| from.block()).or(beside) else { return false };
            self.code.flow(block.region).is_none_or(|flow| flow.dominators().dominates(block.index, tree[user].index))
        };
        let before = &rivals[..rivals.partition_point(|local| local.start(tree) < at)];
        before.iter().rev().take(FARTHEST).find(dominates).or(before.last()).or(rivals.first()).copied()
    }
}

fn slot(it: &Numbered) -> (u32, bool) {
    (it.number, matches!(it.local, Local::Block(_)))
}

fn is_mlir_number(spelling: &str) -> bool {
    let digits = spelling.strip_prefix('%').or(spelling.strip_prefix("^bb"));
    digits.and_then(names::number).is_some()
}

fn printed_numbers(tree: &Tree, function: OpId, locals: &[Local], first_free: u32) -> HashMap<Local, u32> {
    let mut new = HashMap::default();
    // The values of each op's header (no region) and of each of its regions. Outer ops sort first.
    let mut scopes: std::collections::BTreeMap<_, Vec<Local>> = Default::default();
    let mut block_counts: HashMap<_, u32> = HashMap::default();
    for &local in locals {
        let region = local.block(tree).map(|block| tree[block].region);
        if let Local::Block(_) = local {
            let count = block_counts.entry(region).or_default();
            new.insert(local, std::mem::replace(count, *count + 1));
        } else if local.name(tree).is_some_and(|name| is_mlir_number(tree.spelling(name))) {
            let in_header = matches!(local.origin(tree), Some(Origin::Parameter(_)));
            scopes.entry((local.holder(tree), region.filter(|_| !in_header))).or_default().push(local);
        }
    }
    let mut ends = HashMap::default();
    for (&(holder, region), values) in &scopes {
        let around = holder.into_iter().flat_map(|op| tree.ancestors(op)).take_while(|&op| op >= function);
        let mut outer = around.flat_map(|op| [(Some(op), None), (tree.parent_op(op), Some(tree.region_of(op)))]);
        let start: u32 = outer.find_map(|scope| ends.get(&scope).copied()).unwrap_or(first_free);
        new.extend(values.iter().zip(0..).map(|(&value, index)| (value, start.saturating_add(index))));
        ends.insert((holder, region), start.saturating_add(values.len() as u32));
    }
    new
}
