//! The cycle that carries a value from one iteration to the next.

use cyclens_graph::{Components, Graph, Node};
use cyclens_ir::code::Code;
use cyclens_ir::nesting::NestId;
use cyclens_ir::values::{self, branches};
use cyclens_ir::{Carrying, markdown, wording};
use cyclens_syntax::{BlockId, OpId, Origin, Role, ValueId};

/// A phi, a block argument or a loop's argument that takes a new value each time round.
#[derive(Clone, Copy)]
struct Carrier {
    nest: NestId,
    value: ValueId,
    /// What comes round, where that is known.
    next: Option<ValueId>,
}

#[derive(Default)]
struct DataFlow {
    edges: Vec<(Node, Node)>,
    carriers: Vec<Carrier>,
}

/// A value is carried if it is a carrier, is passed round to one, or both depends on one and feeds it.
pub(super) fn sentence(code: &Code, value: ValueId) -> Option<String> {
    let tree = &code.tree;
    let innermost = match tree[value].origin {
        Origin::Parameter(op) => code.nest_of_loop(op),
        _ => code.nest_around(values::defining_block(tree, value)?),
    }?;
    let flow = DataFlow::new(code);
    let carrier = flow.carriers.iter().find(|it| it.value == value).or_else(|| {
        let components = Components::new(&Graph::from_edges(tree.values.len(), &flow.edges));
        let around: foldhash::HashSet<NestId> = code.nesting.outwards(Some(innermost)).collect();
        let is_linked =
            |it: &&Carrier| it.next == Some(value) || components.of(node(it.value)) == components.of(node(value));
        let linked = flow.carriers.iter().filter(|it| around.contains(&it.nest)).filter(is_linked);
        linked.rev().max_by_key(|it| (code.nesting.nests[it.nest].depth, it.next == Some(value)))
    })?;
    let through =
        (carrier.value != value).then(|| format!(", through {}", markdown::code(&values::label(tree, carrier.value))));
    Some(format!(
        "**Carried** round the {} {} (depth {}){}.",
        if code.cycle(carrier.nest).is_some() { "cycle at" } else { "loop" },
        markdown::code(&wording::shortened(&code.nest_title(carrier.nest))),
        code.nesting.nests[carrier.nest].depth,
        through.unwrap_or_default(),
    ))
}

fn node(value: ValueId) -> Node {
    value.index() as Node
}

impl DataFlow {
    fn new(code: &Code) -> DataFlow {
        let (tree, mut flow) = (&code.tree, DataFlow::default());
        for op in tree.op_ids() {
            flow.edges.extend(values::edges_of(tree, op).map(|(from, to)| (node(from), node(to))));
            flow.add_merges(code, op);
            if tree[op].has_regions {
                flow.add_regions(code, op);
            }
        }
        flow
    }

    /// What a phi takes from each block, or an MLIR branch passes to each.
    fn add_merges(&mut self, code: &Code, op: OpId) {
        let (tree, block) = (&code.tree, code.tree[op].block);
        let names = tree.names_of(op);
        for (index, from) in names.iter().enumerate().filter(|(_, name)| name.role == Role::Incoming) {
            let nest = from.block().and_then(|from| closed_by(code, from, block));
            let next = names[..index].last().filter(|name| name.role == Role::Use).and_then(|name| name.value());
            self.carriers.extend(nest.zip(tree.results(op).next()).map(|(nest, value)| Carrier { nest, value, next }));
        }
        for to in names.iter().filter(|name| name.role == Role::Successor).filter_map(|name| name.block()) {
            if let Some(nest) = closed_by(code, block, to) {
                self.carriers.extend(tree.arguments(to).map(|value| Carrier { nest, value, next: None }));
            }
        }
        for passed in branches::passed(tree, op) {
            let nest = values::defining_block(tree, passed.argument).and_then(|to| closed_by(code, block, to));
            self.pass(passed.value, passed.argument, nest);
        }
    }

    /// What the regions yield becomes the op's results, and in a loop the last arguments of the regions that run next.
    fn add_regions(&mut self, code: &Code, op: OpId) {
        let tree = &code.tree;
        let regions: Vec<_> = tree.regions_of(op).collect();
        let yielded = |region| tree.blocks_of(region).last().and_then(|&block| tree.last_op(block));
        let entry_arguments = |region| tree.blocks_of(region).first().into_iter().flat_map(|&it| tree.arguments(it));
        if let Some(result) = tree.results(op).next() {
            let operands = regions.iter().filter_map(|&it| yielded(it)).flat_map(|it| tree.operands(it).flatten());
            self.edges.extend(operands.map(|operand| (node(operand), node(result))));
        }
        let Some(nest) = code.nest_of_loop(op) else { return };
        let mut parameters = Vec::new();
        let names = tree.names_of(op);
        for (index, name) in names.iter().enumerate().filter(|(_, name)| name.is_definition()) {
            let Some(value) = name.value().filter(|&value| tree[value].origin == Origin::Parameter(op)) else {
                continue;
            };
            let initial = names.get(index + 1).filter(|next| !next.is_definition()).and_then(|next| next.value());
            self.edges.extend(initial.map(|initial| (node(initial), node(value))));
            parameters.push(value);
        }
        parameters.extend(regions.iter().take(1).flat_map(|&first| entry_arguments(first)));
        self.carriers.extend(parameters.iter().map(|&value| Carrier { nest, value, next: None }));
        let carrying = Carrying::of(tree.op_name(op));
        let mut hand_over = |region, receivers: Vec<ValueId>, round| {
            let operands = yielded(region).into_iter().flat_map(|it| tree.operands(it));
            let operands: Vec<_> = operands.skip(usize::from(carrying == Some(Carrying::AfterCondition))).collect();
            for (from, to) in operands.into_iter().rev().zip(receivers.into_iter().rev()) {
                from.inspect(|&from| self.pass(from, to, round));
            }
        };
        let Some(&last) = regions.last() else { return };
        hand_over(last, parameters, Some(nest));
        for &[region, next] in regions.array_windows() {
            match carrying {
                Some(Carrying::Shared) => hand_over(last, entry_arguments(next).collect(), Some(nest)),
                _ => hand_over(region, entry_arguments(next).collect(), None),
            }
        }
    }

    fn pass(&mut self, from: ValueId, to: ValueId, round: Option<NestId>) {
        self.edges.push((node(from), node(to)));
        self.carriers.extend(round.map(|nest| Carrier { nest, value: to, next: Some(from) }));
    }
}

/// The innermost cycle in which an edge leads back to an entry.
fn closed_by(code: &Code, from: BlockId, to: BlockId) -> Option<NestId> {
    let (from, to, innermost) = (&code.tree[from], &code.tree[to], code.nest_around(to));
    for nest in code.nesting.outwards(innermost) {
        let (flow, cycle) = code.cycle(nest)?;
        if flow.region != to.region || flow.region != from.region || !flow.cycles.is_entry(cycle, to.index) {
            return None;
        }
        if flow.cycles.contains(cycle, from.index) {
            return Some(nest);
        }
    }
    None
}
