//! A picture as JSON. The command line and the language server differ only in how they give a place in the text.

use std::ops::{Not, Range};

use cyclens_ide::picture::Picture;
use serde::Serialize;

use crate::source_files::SourceJson;

/// Nodes and cycles refer to each other by index.
#[derive(Serialize)]
pub struct Graph<'a, At> {
    name: &'a str,
    label: &'a str,
    #[serde(flatten)]
    place: At,
    sound: bool,
    nodes: Vec<Node<'a, At>>,
    edges: Vec<Edge>,
    cycles: Vec<Cycle<'a>>,
}

#[derive(Serialize)]
struct Node<'a, At> {
    kind: &'static str,
    name: &'a str,
    label: &'a str,
    detail: &'a str,
    #[serde(flatten)]
    place: At,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<SourceJson>,
    cycle: Option<usize>,
    reachable: bool,
    #[serde(skip_serializing_if = "Not::not")]
    divergent: bool,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    kind: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cycle<'a> {
    parent: Option<usize>,
    depth: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<SourceJson>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hints: &'a [String],
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    header: usize,
    entries: &'a [usize],
    entry_count: usize,
    block_count: Option<usize>,
    #[serde(skip_serializing_if = "Not::not")]
    divergent_exit: bool,
}

impl<'a, At> Graph<'a, At> {
    /// `place` gives the fields that locate a range of the text.
    pub fn new(picture: &'a Picture, place: impl Fn(&Range<usize>) -> At) -> Self {
        let nodes = picture.nodes.iter().map(|node| Node {
            kind: node.kind.name(),
            name: &node.name,
            label: &node.label,
            detail: &node.detail,
            place: place(&node.range),
            source: node.source.as_ref().map(SourceJson::new),
            cycle: node.cycle,
            reachable: node.is_reachable,
            divergent: node.is_divergent,
        });
        let edges = picture.edges.iter().map(|edge| Edge { from: edge.from, to: edge.to, kind: edge.kind.name() });
        let cycles = picture.cycles.iter().map(|cycle| Cycle {
            parent: cycle.parent,
            depth: cycle.depth,
            source: cycle.source.as_ref().map(SourceJson::new),
            hints: &cycle.hints,
            kind: cycle.kind_name(),
            title: cycle.ring.as_ref().map(|ring| &*ring.title),
            header: cycle.header(),
            entries: &cycle.entries,
            entry_count: cycle.entry_count,
            block_count: cycle.block_count,
            divergent_exit: cycle.has_divergent_exit,
        });
        Graph {
            name: &picture.name,
            label: &picture.label,
            place: place(&picture.range),
            sound: picture.is_sound,
            nodes: nodes.collect(),
            edges: edges.collect(),
            cycles: cycles.collect(),
        }
    }
}
