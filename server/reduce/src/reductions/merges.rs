//! A block joins the one block that branches to it.

use cyclens_edit::Patch;
use cyclens_edit::changes::apply;
use cyclens_edit::phis;
use cyclens_syntax::{BlockId, Role, Span, Tree};
use foldhash::{HashMap, HashSet};

use crate::code::flow::{edge_counts, edges, inner_blocks};
use crate::code::forwarding::{Forwarding, Source};
use crate::module::{Item, Module};
use crate::parts::Parts;

pub fn into_predecessors(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        let counts = edge_counts(tree);
        let pair = |from| {
            let [edge] = &edges(tree, from)?[..] else { return None };
            let is_plain = counts[edge.to.index()] == 1 && tree.arguments(edge.to).next().is_none();
            (is_plain && edge.to != from && body(tree, edge.to).is_some()).then_some((from, edge.to))
        };
        inner_blocks(tree).filter_map(pair).collect()
    };
    Parts::of_items(module, list, merge)
}

/// From the first op that is no phi to the start of the terminator, and the terminator.
fn body(tree: &Tree, block: BlockId) -> Option<(Span, Span)> {
    let first = tree.ops_of(block).find(|&op| tree.op_name(op) != "phi")?;
    let terminator = tree[tree.last_op(block)?].span;
    Some((Span { start: tree[first].span.start, end: terminator.start }, terminator))
}

fn merge(chunk: &[(BlockId, BlockId)], patch: &mut Patch) {
    let tree = patch.tree;
    let (next, joining): (HashMap<_, _>, HashSet<_>) = chunk.iter().map(|&(from, to)| ((from, to), to)).unzip();
    let (mut heads, mut forwarding, mut chains) = (HashMap::default(), Forwarding::default(), Vec::new());
    for &(head, first) in chunk.iter().filter(|(from, _)| !joining.contains(from)) {
        let chain: Vec<BlockId> = std::iter::successors(Some(first), |block| next.get(block).copied()).collect();
        for phi in chain.iter().filter_map(|&block| phis::of_block(tree, block)).flatten() {
            let only = tree.instruction(phi.op).and_then(|it| it.incoming().next());
            if let Some((result, only)) = tree.results(phi.op).next().zip(only) {
                forwarding.add(result, Source { span: only.value.span, value: only.value.value(tree) });
            }
        }
        heads.extend(chain.iter().map(|&block| (block, head)));
        chains.push((head, chain));
    }
    let mut renames = Patch::new(tree, None);
    forwarding.write(&mut renames);
    for name in tree.names.iter().filter(|name| name.role == Role::Incoming) {
        if let Some(&head) = name.block().and_then(|block| heads.get(&block)) {
            renames.replace(name.span, &tree.block_reference(head));
        }
    }
    let renames = renames.into_changes();
    let renamed = |span: Span| {
        let place = |offset| renames.partition_point(|(it, _)| it.start < offset);
        apply(&tree[span], span.start, &renames[place(span.start)..place(span.end)])
    };
    for (head, chain) in chains {
        let bodies: Vec<(Span, Span)> = chain.iter().filter_map(|&block| body(tree, block)).collect();
        let spans = bodies.iter().map(|it| it.0).chain(bodies.last().map(|it| it.1));
        tree.last_op(head)
            .into_iter()
            .for_each(|op| patch.replace(tree[op].span, &spans.clone().map(renamed).collect::<String>()));
        chain.iter().for_each(|&block| patch.delete(tree[block].span));
    }
    renames.iter().for_each(|(span, text)| patch.replace(*span, text));
}
