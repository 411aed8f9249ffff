//! The chain of uses that pulls a symbol into each of its parts.

use std::collections::VecDeque;

use cyclens_db::{Defined, DefinitionId};
use cyclens_graph::{Graph, Node};

use crate::plan::{Refusal, Split};
use crate::uses::{Edge, Shape, Uses};

pub struct Reason<'a> {
    pub part: usize,
    /// From one of the part's roots to the symbol. Each uses the next.
    pub chain: Vec<Defined<'a>>,
    /// The chain in words, where the names alone do not tell.
    pub reason: String,
}

/// For each node that reaches the symbol, the next node on a shortest way there.
struct Ways(Vec<Option<Node>>);

impl Ways {
    /// One search backwards, so that many parts cost no more than one.
    fn to(symbol: Node, node_count: usize, edges: &[Edge]) -> Ways {
        let graph = Graph::from_edges(node_count, edges);
        let mut next = vec![None; node_count];
        let mut queue = VecDeque::from([symbol]);
        while let Some(node) = queue.pop_front() {
            for &user in graph.predecessors(node) {
                if user != symbol && next[user as usize].is_none() {
                    next[user as usize] = Some(node);
                    queue.push_back(user);
                }
            }
        }
        Ways(next)
    }

    fn from(&self, root: Node) -> Option<Vec<Node>> {
        self.0[root as usize]?;
        Some(std::iter::successors(Some(root), |&node| self.0[node as usize]).collect())
    }
}

impl<'a> Split<'a> {
    /// One for each part that holds the symbol, in the order of the parts.
    pub fn why(&self, symbol: DefinitionId) -> Result<Vec<Reason<'a>>, Refusal> {
        let parts = self.parts_of(symbol)?;
        let uses = Uses::new(self.module, self.categories(), self.categories());
        let taken = Ways::to(symbol, uses.node_count, &uses.takes);
        let named = Ways::to(symbol, uses.node_count, &[&uses.takes[..], &uses.declares].concat());
        let reason = |part: usize| {
            let roots = [uses.parts.start + part as Node, uses.every_part];
            let is_root = taken.0[uses.every_part as usize] == Some(symbol);
            let roots = &roots[usize::from(is_root)..];
            let way = [&taken, &named].into_iter().find_map(|ways| roots.iter().find_map(|&root| ways.from(root)))?;
            Some(self.reason(part, &way, &uses))
        };
        Ok(parts.into_iter().filter_map(reason).collect())
    }

    fn reason(&self, part: usize, way: &[Node], uses: &Uses) -> Reason<'a> {
        let mut chain: Vec<Defined> = Vec::new();
        let mut remarks = Vec::new();
        for (index, &node) in way.iter().enumerate().skip(1) {
            let label = |id: Node| self.module.definition(id).label();
            let id = if node < uses.parts.start { Some(node) } else { uses.stood_for(node) };
            match id {
                Some(id) if chain.last().is_none_or(|last| last.id != id) => chain.push(self.module.definition(id)),
                None if uses.pointer_calls.contains(&node) && remarks.len() < 3 => {
                    let (caller, callee) = (label(way[index - 1]), label(way[index + 1]));
                    remarks.push(format!("{caller} calls through a pointer of the type of {callee}"));
                }
                _ => {}
            }
        }
        let root = if chain.len() == 1 { "it".to_owned() } else { chain[0].label() };
        let origin = if way[0] == uses.every_part {
            format!("{root} may not be discarded, so every part has it")
        } else {
            format!("{root} is a kernel of this part")
        };
        remarks.insert(0, origin);
        if matches!(uses.shapes[way[way.len() - 1] as usize], Shape::VariableAlias | Shape::FunctionAlias) {
            remarks.push("an alias is only declared".to_owned());
        }
        Reason { part, chain, reason: remarks.join("; ") }
    }
}
