//! The picture of one function.
//!
//! An op with regions is a node of its own, which follows its block and leads on to the block's successors. A loop
//! op is the header of its box: its regions run in order, and the last leads back to it.

use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_db::module::gpu::divergence;
use cyclens_db::{Defined, ItemRef, Snapshot};
use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::{self, DebugLocations};
use cyclens_ir::flow::Flow;
use cyclens_ir::gpu::dependences::Subject;
use cyclens_ir::gpu::divergence::{Divergence, is_fork};
use cyclens_ir::nesting::{NestId, Shape};
use cyclens_ir::wording;
use cyclens_syntax::{BlockId, Language, OpId, Opcode, Origin, RegionId, Span, SymbolId, SymbolKind, ValueId};
use foldhash::{HashMap, HashSet};

use super::model::{Cycle, Edge, EdgeKind, Node, NodeKind, Picture};
use crate::loop_hints;

/// How many entries a picture lists in all, shared evenly among its irreducible cycles.
const ENTRY_BUDGET: usize = 1 << 20;

/// The picture of the innermost function with a body round an offset, or on its line.
pub fn function_at(snapshot: &Snapshot, offset: usize) -> Option<Picture> {
    let item = snapshot.item_at(offset)?;
    let at = item.offset(offset) as usize;
    let is_round = |defined: &Defined| {
        let span = defined.definition.span;
        defined.definition.symbol_kind == SymbolKind::Function
            && defined.definition.is_defined
            && at <= span.end as usize
            && (span.start as usize <= at
                || item.text[at..span.start as usize].bytes().all(|byte| b" \t".contains(&byte)))
    };
    snapshot.module_of(item).definitions_in(item).filter(is_round).last().and_then(function)
}

/// None if the function has no block.
pub fn function(defined: Defined) -> Option<Picture> {
    let code = defined.item.code();
    let tree = &code.tree;
    let symbol = tree.symbol_of(tree[tree.name_at(defined.definition.name.start)?].op)?;
    let picture = Picture {
        name: defined.bare_name(),
        label: defined.label(),
        range: defined.item.range(defined.definition.span),
        is_sound: !tree[tree[symbol].op].damaged,
        ..Picture::default()
    };
    let divergence = divergence::of(defined.item.snapshot.module_of(defined.item), defined, &code).unwrap_or_default();
    let mut painter =
        Painter { item: defined.item, code: &code, divergence, picture, nodes: HashMap::default(), nests: Vec::new() };
    let parts = parts_of(&code, symbol);
    painter.list_nests(&parts);
    parts.iter().for_each(|&part| painter.add_node(part));
    parts.iter().for_each(|&part| painter.add_edges(part));
    painter.add_cycles();
    painter.add_sources(&parts);
    painter.picture.stretches.sort_by_key(|&(offset, _)| offset);
    (!parts.is_empty()).then_some(painter.picture)
}

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Block(BlockId),
    Op(OpId),
}

/// In the order of the text. Functions nested in this one have pictures of their own.
fn parts_of(code: &Code, function: SymbolId) -> Vec<Part> {
    let tree = &code.tree;
    let blocks = |op| tree.regions_of(op).flat_map(|region| tree.blocks_of(region)).copied().map(Part::Block);
    let mut waiting = vec![Part::Op(tree[function].op)];
    let mut parts = Vec::new();
    while let Some(part) = waiting.pop() {
        parts.push(part);
        let first = waiting.len();
        match part {
            Part::Block(block) => waiting.extend(region_ops(code, block).map(Part::Op)),
            Part::Op(op) => waiting.extend(blocks(op)),
        }
        waiting[first..].reverse();
    }
    parts.split_off(1)
}

fn region_ops(code: &Code, block: BlockId) -> impl Iterator<Item = OpId> {
    code.tree.ops_of(block).filter(|&op| code.tree[op].has_regions && code.tree.symbol_of(op).is_none())
}

struct Painter<'a> {
    item: ItemRef<'a>,
    code: &'a Code,
    divergence: Divergence,
    picture: Picture,
    nodes: HashMap<Part, usize>,
    /// The nest of each of the picture's cycles, ascending.
    nests: Vec<NestId>,
}

impl Painter<'_> {
    fn nest_of(&self, part: Part) -> Option<NestId> {
        match part {
            Part::Block(block) => self.code.nest_around(block),
            Part::Op(op) => self.code.nest_of_loop(op).or_else(|| self.code.nest_around(self.code.tree[op].block)),
        }
    }

    /// Every nest is the innermost one of its own header.
    fn list_nests(&mut self, parts: &[Part]) {
        self.nests = parts.iter().filter_map(|&part| self.nest_of(part)).collect();
        self.nests.sort_unstable();
        self.nests.dedup();
    }

    fn cycle_of(&self, nest: Option<NestId>) -> Option<usize> {
        self.nests.binary_search(&nest?).ok()
    }

    fn add_node(&mut self, part: Part) {
        let tree = &self.code.tree;
        let is_live = |part| self.nodes.get(&part).is_none_or(|&node| self.picture.nodes[node].is_reachable);
        let (start, anchor, (name, label, detail), is_reachable) = match part {
            Part::Block(block) => {
                let host = tree[tree[block].region].parent.map(Part::Op);
                let is_reachable = self.code.is_reachable(block) && host.is_none_or(is_live);
                (tree[block].span, tree.block_anchor(block), self.describe_block(block), is_reachable)
            }
            Part::Op(op) => (tree[op].span, tree[op].name, self.describe_op(op), is_live(Part::Block(tree[op].block))),
        };
        let index = self.picture.nodes.len();
        let label = wording::shortened(&label).into_owned();
        let cycle = self.cycle_of(self.nest_of(part));
        let (kind, branch) = match part {
            Part::Block(block) => (NodeKind::Block, tree.last_op(block).filter(|&op| !tree[op].has_regions)),
            Part::Op(op) => (NodeKind::Op, Some(op)),
        };
        self.picture.nodes.push(Node {
            kind,
            name,
            label,
            detail,
            range: self.item.range(anchor),
            source: None,
            cycle,
            is_reachable,
            is_divergent: branch
                .is_some_and(|op| self.divergence.diverges(Subject::Branch(op)) && is_fork(self.code, op)),
        });
        self.nodes.insert(part, index);
        self.claim(start, index);
        if let Part::Op(op) = part
            && tree[tree[op].block].ops.contains(tree[op].end)
        {
            self.claim(tree[tree[op].end].span, self.nodes[&Part::Block(tree[op].block)]);
        }
    }

    fn claim(&mut self, from: Span, node: usize) {
        self.picture.stretches.push((self.item.range(from).start, node));
    }

    fn describe_block(&self, block: BlockId) -> (String, String, String) {
        let tree = &self.code.tree;
        let is_code = |&op: &OpId| tree[op].opcode != Opcode::SuccessorList;
        let size = tree.ops_of(block).filter(is_code).count();
        let (size, label) = match tree.language {
            Language::Llvm | Language::Mir => (format!("{size} instr"), tree.block_reference(block)),
            Language::Mlir if tree[block].label.is_some() => (wording::count(size, "op"), tree.block_reference(block)),
            Language::Mlir => {
                let label = if self.picture.nodes.is_empty() { "entry" } else { "region" };
                (wording::count(size, "op"), label.to_owned())
            }
        };
        let last = tree.last_op(block).filter(is_code).map(|op| tree.op_name(op)).filter(|name| !name.is_empty());
        let detail = last.map_or(size.clone(), |last| format!("{size} · {}", wording::shortened(last)));
        (tree.block_name(block).into_owned(), label, detail)
    }

    /// Named with its induction variable, if it has one, since that is how people tell loops apart.
    fn describe_op(&self, op: OpId) -> (String, String, String) {
        let tree = &self.code.tree;
        let is_parameter = |value: ValueId| tree[value].origin == Origin::Parameter(op);
        let parameter = tree.names_of(op).iter().find(|name| name.value().is_some_and(is_parameter));
        let name = tree.op_name(op).to_owned();
        let label = parameter.map_or(name.clone(), |parameter| format!("{name} {}", &tree[parameter.span]));
        let detail = match self.code.nest_of_loop(op) {
            Some(_) => "loop op".to_owned(),
            None => wording::count(tree.regions_of(op).count(), "region"),
        };
        (name, label, detail)
    }

    fn connect(&mut self, from: Part, to: Part, kind: EdgeKind) {
        let (from, to) = (self.nodes[&from], self.nodes[&to]);
        let kind = if self.picture.nodes[from].is_reachable { kind } else { EdgeKind::Dead };
        self.picture.edges.push(Edge { from, to, kind });
    }

    /// The node that a block's successors follow.
    fn end_of(&self, block: BlockId) -> Part {
        region_ops(self.code, block).last().map_or(Part::Block(block), Part::Op)
    }

    fn add_edges(&mut self, part: Part) {
        match part {
            Part::Block(block) => self.add_block_edges(block),
            Part::Op(op) => self.add_region_edges(op),
        }
    }

    fn add_block_edges(&mut self, block: BlockId) {
        let code = self.code;
        let mut last = Part::Block(block);
        for op in region_ops(code, block).map(Part::Op) {
            self.connect(std::mem::replace(&mut last, op), op, EdgeKind::Flow);
        }
        let Some(flow) = code.flow(code.tree[block].region) else { return };
        self.picture.is_sound &= flow.is_sound;
        let from = code.tree[block].index;
        let mut seen = HashSet::default();
        for &to in flow.graph.successors(from).iter().filter(|&&to| seen.insert(to)) {
            self.connect(last, Part::Block(flow.block(&code.tree, to)), branch_kind(flow, from, to));
        }
    }

    fn add_region_edges(&mut self, op: OpId) {
        let tree = &self.code.tree;
        let entry = |region| Some((region, Part::Block(*tree.blocks_of(region).first()?)));
        let regions: Vec<(RegionId, Part)> = tree.regions_of(op).filter_map(entry).collect();
        if self.code.nest_of_loop(op).is_none() {
            return regions.iter().for_each(|&(_, entry)| self.connect(Part::Op(op), entry, EdgeKind::Region));
        }
        let mut ends = vec![Part::Op(op)];
        for (region, entry) in regions {
            ends.into_iter().for_each(|end| self.connect(end, entry, EdgeKind::Flow));
            let flow = self.code.flow(region);
            let leaves = |&&block: &&BlockId| flow.is_none_or(|flow| flow.edges_from(tree[block].index).is_empty());
            ends = tree.blocks_of(region).iter().filter(leaves).map(|&block| self.end_of(block)).collect();
        }
        ends.into_iter().for_each(|end| self.connect(end, Part::Op(op), EdgeKind::Back));
    }

    fn add_sources(&mut self, parts: &[Part]) {
        let (code, mut info) = (self.code, DebugInfo::new(self.item));
        for (cycle, &nest) in self.picture.cycles.iter_mut().zip(&self.nests) {
            let locations = DebugLocations::of_nest(code, nest);
            (cycle.source, cycle.hints) = (info.of(&locations), loop_hints::hints(self.item, code, nest));
        }
        if !debug_locations::has_locations(&code.tree.text, code.tree.language) {
            return;
        }
        for (node, &part) in self.picture.nodes.iter_mut().zip(parts) {
            let round = node.cycle.and_then(|cycle| self.picture.cycles[cycle].source.as_ref());
            let locations = match part {
                Part::Block(block) => DebugLocations::of_block(code, block),
                Part::Op(op) => DebugLocations::of_op(&code.tree, op),
            };
            node.source = info.of_part(&locations, Some(round.map_or(1, SourceLocation::depth)));
        }
    }

    fn add_cycles(&mut self) {
        let code = self.code;
        let is_irreducible =
            |&&nest: &&NestId| code.cycle(nest).is_some_and(|(flow, id)| !flow.cycles.is_reducible(id));
        let most_entries = (ENTRY_BUDGET / self.nests.iter().filter(is_irreducible).count().max(1)).max(2);
        let cycle = |&id: &NestId| {
            let nest = code.nesting.nests[id];
            let (entries, entry_count) = match (nest.shape, code.cycle(id)) {
                (Shape::Loop(op), _) => (vec![self.nodes[&Part::Op(op)]], 1),
                (_, cycle) => {
                    let (flow, cycle) = cycle?;
                    let node = |entry| self.nodes[&Part::Block(flow.block(&code.tree, entry))];
                    let entries = flow.cycles.entries(cycle).take(most_entries).map(node);
                    (entries.collect(), flow.cycles.entry_count(cycle))
                }
            };
            let kind = Some(code.nest_kind(id));
            let block_count = code.cycle(id).map(|(flow, cycle)| flow.cycles.blocks(cycle).len());
            Some(Cycle {
                ring: None,
                parent: self.cycle_of(nest.parent),
                depth: nest.depth,
                source: None,
                hints: Vec::new(),
                kind,
                entries,
                entry_count,
                block_count,
                has_divergent_exit: self.divergence.exit_of(code, id).is_some(),
            })
        };
        self.picture.cycles = self.nests.iter().filter_map(cycle).collect();
    }
}

fn branch_kind(flow: &Flow, from: u32, to: u32) -> EdgeKind {
    let cycles = &flow.cycles;
    // A block heads its innermost cycle at most, so if the edge enters two cycles, the outer is irreducible.
    let mut entered = cycles.enclosing(to).take(2).filter(|&cycle| !cycles.contains(cycle, from));
    if entered.any(|cycle| !cycles.is_reducible(cycle)) {
        EdgeKind::Entry
    } else if cycles.innermost(to).is_some_and(|cycle| cycles.header(cycle) == to && cycles.contains(cycle, from)) {
        EdgeKind::Back
    } else {
        EdgeKind::Flow
    }
}
