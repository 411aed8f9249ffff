//! Shapes on which recursion would overflow the stack, and a quadratic step would take minutes.

use cyclens_graph::{Components, CycleForest, Dominators, Graph, Node, Search};

const N: Node = 100_000;

fn analyse(edges: impl Iterator<Item = (Node, Node)>) -> (CycleForest, Dominators, Components) {
    let edges: Vec<_> = edges.collect();
    let last = edges.iter().map(|&(from, to)| from.max(to)).max().unwrap();
    let graph = Graph::from_edges(last as usize + 1, &edges);
    let search = Search::new(&graph, 0);
    (CycleForest::new(&graph, &search), Dominators::new(&graph, &search), Components::new(&graph))
}

fn chain(length: Node) -> impl Iterator<Item = (Node, Node)> {
    (0..length).map(|node| (node, node + 1))
}

fn nest() -> impl Iterator<Item = (Node, Node)> {
    chain(2 * N + 1).chain((1..=N).map(|header| (2 * N + 1 - header, header)))
}

#[test]
fn deep_nest() {
    let (forest, dominators, components) = analyse(nest());
    assert_eq!(forest.depth(forest.innermost(N).unwrap()), N);
    assert!(forest.ids().all(|id| forest.is_reducible(id) && forest.has_exit(id)));
    assert!(dominators.dominates(1, 2 * N + 1));
    assert_eq!(components.cyclic().map(<[Node]>::len).collect::<Vec<_>>(), [2 * N as usize]);
}

#[test]
fn deep_nest_entered_at_its_core() {
    let (forest, ..) = analyse([(0, N + 1)].into_iter().chain(nest()));
    assert_eq!(forest.len(), N as usize);
    assert!(forest.ids().all(|id| forest.entries(id).eq([forest.header(id), N + 1])));
}

#[test]
fn deep_nest_entered_at_every_node() {
    let (forest, dominators, _) = analyse((2..=2 * N).map(|node| (0, node)).chain(nest()));
    assert_eq!(forest.len(), N as usize);
    assert!(forest.ids().all(|id| forest.entry_count(id) == forest.blocks(id).len()));
    assert_eq!(dominators.immediate(N), Some(0));
}

#[test]
fn ladder_of_irreducible_cycles() {
    let rung = |top: Node| [(top, top + 1), (top, top + 2), (top + 1, top + 2), (top + 2, top + 1), (top + 2, top + 3)];
    let (forest, ..) = analyse((0..N).flat_map(|step| rung(3 * step)));
    assert_eq!(forest.len(), N as usize);
    assert!(forest.ids().all(|id| forest.depth(id) == 1 && forest.entries(id).count() == 2));
}

#[test]
fn giant_switch_in_a_loop() {
    let (forest, dominators, _) = analyse(chain(1).chain((2..N).flat_map(|case| [(1, case), (case, 1)])));
    let sizes: Vec<_> = forest.ids().map(|id| (forest.blocks(id).len(), forest.has_exit(id))).collect();
    assert_eq!(sizes, [(N as usize - 1, false)]);
    assert_eq!(dominators.immediate(N - 1), Some(1));
}

#[test]
fn long_chain_into_a_wide_fan() {
    let fan = (N + 1..2 * N).flat_map(|leaf| [(0, leaf), (N, leaf)]);
    let (forest, dominators, _) = analyse(fan.chain(chain(N)));
    assert!(forest.is_empty());
    assert!((N + 1..2 * N).all(|leaf| dominators.immediate(leaf) == Some(0)));
}
