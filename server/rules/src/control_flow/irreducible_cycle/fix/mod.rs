//! Makes an irreducible cycle reducible, with a guard block that becomes its only entry.
//!
//! The guard takes every edge from outside the cycle and every edge to the header, and a selector sends each on to
//! where it went. Two things follow, on which the fix relies:
//!
//! - Whatever dominated a use still does. No block of a cycle dominates an entry besides itself, and a block outside
//!   that dominates one entry dominates them all, so the paths that the guard adds avoid no definition.
//! - The header is the guard's last successor, so the search that defines cycles keeps its order and every other cycle
//!   keeps its blocks. Each use of the fix leaves at least one irreducible cycle fewer.

mod llvm;
mod mlir;

use cyclens_graph::{CycleId, Node};
use cyclens_syntax::{Language, NameKind, Tree};
use foldhash::{HashMap, HashSet};

use super::{Fix, Site};
use crate::flow::{Edge, Flow};

/// The guard passes a value for each phi along each edge. Past this many nobody would want the result.
const MOST_VALUES: usize = 1 << 18;

/// What the guard takes over.
struct Routes {
    /// The header is last.
    entries: Vec<Node>,
    /// Each with the index of its entry, in the order of their blocks.
    edges: Vec<(Edge, usize)>,
}

pub(super) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let (code, tree) = (&site.code, &site.code.tree);
    let (flow, header) = site.changeable_block()?;
    let cycle = flow.cycles.innermost(header).filter(|&cycle| flow.cycles.header(cycle) == header && header != 0)?;
    let can_redirect = match tree.language {
        Language::Llvm => llvm::can_redirect,
        Language::Mlir => mlir::can_redirect,
    };
    let routes = Routes::new(flow, cycle, |edge| can_redirect(tree, flow, edge))?;
    let entries = code.labels(flow, flow.cycles.entries(cycle));
    let title = format!("Make the cycle reducible: route {entries} through a guard block");
    let region = flow.region;
    let fix = match tree.language {
        Language::Llvm => {
            let guard = llvm::Guard::plan(tree, flow, routes)?;
            site.patch(title, move |patch| guard.write(patch, region))
        }
        Language::Mlir => {
            let guard = mlir::Guard::plan(tree, flow, routes)?;
            site.patch(title, move |patch| guard.write(patch, region))
        }
    };
    Some(fix)
}

impl Routes {
    /// None if an edge that can be taken cannot be redirected.
    fn new(flow: &Flow, cycle: CycleId, can_redirect: impl Fn(Edge) -> bool) -> Option<Routes> {
        let header = flow.cycles.header(cycle);
        let mut entries: Vec<Node> = flow.cycles.entries(cycle).collect();
        entries.rotate_left(1);
        let indices: HashMap<Node, usize> = entries.iter().copied().zip(0..).collect();
        let mut edges = Vec::new();
        for &edge in &flow.edges {
            let Some(&entry) = indices.get(&edge.to) else { continue };
            if edge.to != header && flow.cycles.contains(cycle, edge.from) {
                continue;
            }
            if can_redirect(edge) {
                edges.push((edge, entry));
            } else if flow.search.reaches(edge.from) {
                return None;
            }
        }
        Some(Routes { entries, edges })
    }
}

/// Gives out names, without a sigil, that an item does not use yet.
struct FreshNames {
    taken: HashSet<String>,
    suffixes: HashMap<String, u32>,
}

impl FreshNames {
    fn new(tree: &Tree) -> FreshNames {
        let locals = tree.name_ids().filter(|&name| matches!(tree[name].kind, NameKind::Value | NameKind::Block));
        FreshNames {
            taken: locals.map(|name| tree.bare_name(name).into_owned()).collect(),
            suffixes: HashMap::default(),
        }
    }

    /// `wish` starts with a letter. Characters that would need quotes are left out.
    fn take(&mut self, wish: &str) -> String {
        let stem: String = wish.chars().filter(|&c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_')).collect();
        let suffix = self.suffixes.entry(stem.clone()).or_default();
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{stem}{suffix}");
        }
        name
    }
}
