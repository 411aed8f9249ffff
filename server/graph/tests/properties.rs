//! Seeded random graphs, against the definitions and against petgraph.

use std::collections::BTreeSet;

use cyclens_graph::{Components, CycleForest, Dominators, Graph, Node, Search, shortest_path};
use petgraph::algo;
use petgraph::graph::{DiGraph, NodeIndex};

type Nodes = BTreeSet<Node>;

/// Half the edges stay near their source, which makes deep nests likely.
fn random_graphs() -> impl Iterator<Item = Graph> {
    (0..1500).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.u32(1..24);
        let edges: Vec<_> = (0..rng.u32(0..=3 * count))
            .map(|_| {
                let from = rng.u32(..count);
                (from, if rng.bool() { (from + rng.u32(..3)) % count } else { rng.u32(..count) })
            })
            .collect();
        Graph::from_edges(count as usize, &edges)
    })
}

fn to_petgraph(graph: &Graph, keep: impl Fn(Node) -> bool) -> DiGraph<(), ()> {
    let mut copy = DiGraph::new();
    graph.nodes().for_each(|_| _ = copy.add_node(()));
    for from in graph.nodes().filter(|&from| keep(from)) {
        copy.extend_with_edges(graph.successors(from).iter().filter(|&&to| keep(to)).map(|&to| (from, to)));
    }
    copy
}

fn cyclic_regions(graph: &Graph, within: &Nodes) -> BTreeSet<Nodes> {
    let copy = to_petgraph(graph, |node| within.contains(&node));
    algo::kosaraju_scc(&copy)
        .into_iter()
        .filter(|region| region.len() > 1 || copy.contains_edge(region[0], region[0]))
        .map(|region| region.iter().map(|node| node.index() as Node).collect())
        .collect()
}

fn visit_recursively(graph: &Graph, node: Node, preorder: &mut Vec<Node>) {
    if !preorder.contains(&node) {
        preorder.push(node);
        graph.successors(node).iter().rev().for_each(|&next| visit_recursively(graph, next, preorder));
    }
}

#[test]
fn graph_keeps_edge_order_and_duplicates() {
    let graph = Graph::from_edges(4, &[(2, 1), (0, 2), (0, 1), (0, 2)]);
    assert_eq!(graph.successors(0), [2, 1, 2]);
    assert_eq!(graph.predecessors(1), [2, 0]);
    assert!(graph.successors(3).is_empty());
}

#[test]
fn empty_graph_has_empty_answers() {
    for graph in [Graph::default(), Graph::from_edges(0, &[])] {
        let search = Search::new(&graph, 0);
        assert!(search.preorder().is_empty() && CycleForest::new(&graph, &search).is_empty());
        assert_eq!(Components::new(&graph).count(), 0);
        Dominators::new(&graph, &search);
    }
}

#[test]
fn forest_meets_its_definition() {
    let mut nested_irreducible = 0;
    for graph in random_graphs() {
        let search = Search::new(&graph, 0);
        let forest = CycleForest::new(&graph, &search);
        let mut preorder = Vec::new();
        visit_recursively(&graph, 0, &mut preorder);
        assert_eq!(search.preorder(), preorder);

        let blocks = |id| forest.blocks(id).iter().copied().collect::<Nodes>();
        let children = |parent| forest.ids().filter(|&id| forest.parent(id) == parent).map(blocks).collect();
        assert_eq!(cyclic_regions(&graph, &preorder.iter().copied().collect()), children(None), "{graph:?}");

        for id in forest.ids() {
            let mut region = blocks(id);
            let header = *preorder.iter().find(|node| region.contains(node)).unwrap();
            let outside = |node: &Node| !region.contains(node) && preorder.contains(node);
            let is_entry = |&node: &Node| node == header || graph.predecessors(node).iter().any(outside);
            let entries: Vec<Node> = forest.blocks(id).iter().copied().filter(is_entry).collect();

            assert_eq!((forest.header(id), forest.blocks(id).len()), (header, region.len()));
            assert_eq!(forest.entries(id).collect::<Vec<_>>(), entries, "{graph:?}");
            assert_eq!((forest.entry_count(id), forest.is_reducible(id)), (entries.len(), entries.len() == 1));
            assert_eq!(forest.has_exit(id), region.iter().any(|&node| graph.successors(node).iter().any(outside)));
            assert_eq!(forest.depth(id), forest.parent(id).map_or(1, |parent| forest.depth(parent) + 1));
            assert!(forest.parent(id) < Some(id));
            for node in graph.nodes() {
                assert_eq!(forest.contains(id, node), region.contains(&node));
                assert_eq!(forest.is_entry(id, node), entries.contains(&node));
                assert_eq!(forest.enclosing(node).any(|round| round == id), region.contains(&node));
            }
            region.remove(&header);
            assert_eq!(cyclic_regions(&graph, &region), children(Some(id)), "{graph:?}");
            nested_irreducible += usize::from(forest.depth(id) > 2 && entries.len() > 2);
        }
    }
    assert!(nested_irreducible > 100, "the graphs are too tame: {nested_irreducible}");
}

#[test]
fn dominators_match_petgraph() {
    for graph in random_graphs() {
        let dominators = Dominators::new(&graph, &Search::new(&graph, 0));
        let expected = algo::dominators::simple_fast(&to_petgraph(&graph, |_| true), 0.into());
        for node in graph.nodes() {
            assert_eq!(dominators.immediate(node).map(NodeIndex::from), expected.immediate_dominator(node.into()));
            let all: Nodes =
                expected.dominators(node.into()).into_iter().flatten().map(|n| n.index() as Node).collect();
            assert_eq!(graph.nodes().filter(|&other| dominators.dominates(other, node)).collect::<Nodes>(), all);
        }
    }
}

#[test]
fn components_match_petgraph() {
    for graph in random_graphs() {
        let components = Components::new(&graph);
        let expected: Vec<_> =
            cyclic_regions(&graph, &graph.nodes().collect()).into_iter().map(Vec::from_iter).collect();
        assert_eq!(components.cyclic().collect::<Vec<_>>(), expected);
        assert_eq!(components.count(), algo::kosaraju_scc(&to_petgraph(&graph, |_| true)).len());
        for node in graph.nodes() {
            assert_eq!(components.is_cyclic(node), expected.iter().any(|members| members.contains(&node)));
            assert!(graph.successors(node).iter().all(|&next| components.of(next) <= components.of(node)));
        }
    }
}

#[test]
fn paths_are_shortest_and_keep_to_allowed_nodes() {
    for graph in random_graphs() {
        let allowed = |node: Node| node % 5 != 4;
        for to in [0, graph.node_count() as Node - 1] {
            let copy = to_petgraph(&graph, |node| allowed(node) || node == to);
            let distance =
                |&first: &Node| algo::dijkstra(&copy, first.into(), None, |_| 1).get(&NodeIndex::from(to)).copied();
            let path = shortest_path(&graph, 0, to, allowed);
            assert_eq!(path.as_ref().map(|path| path.len() - 2), graph.successors(0).iter().filter_map(distance).min());
            if let Some(path) = path {
                assert_eq!((path[0], path[path.len() - 1]), (0, to));
                assert!(path.windows(2).all(|step| graph.successors(step[0]).contains(&step[1])));
                assert!(path[1..path.len() - 1].iter().all(|&node| allowed(node)));
            }
        }
    }
}
