//! The rings of a file: their lenses, their examples and their picture.

use std::ops::Range;

use cyclens_ir::wording;
use cyclens_patterns::drr::DrrFile;
use cyclens_patterns::{Ring, Verdict};
use cyclens_rules::data_flow::rewrite_loop::drr::{marked_places, outcome, pattern_name, ring_name};
use cyclens_tablegen::FileId;

use super::touches;
use crate::picture::{Cycle, Edge, EdgeKind, Node, NodeKind, Picture, RingCaption};

pub struct RingLens {
    pub range: Range<usize>,
    pub title: String,
    pub action: RingAction,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RingAction {
    ShowExample,
    ShowGraph,
}

pub struct Example {
    pub file_name: String,
    pub text: String,
}

/// A place that several rings share gets the lenses of the most certain.
pub fn lenses(file: &DrrFile) -> Vec<RingLens> {
    let mut places: Vec<_> =
        file.rings.iter().flat_map(|ring| marked_places(file, ring).into_iter().map(move |at| (at, ring))).collect();
    places.sort_by_key(|&(at, ring)| (at, ring.verdict));
    places.dedup_by_key(|(at, _)| *at);
    let lenses = places.into_iter().flat_map(|(at, ring)| {
        let lens = |title, action| RingLens { range: at.range(), title, action };
        let example =
            (ring.verdict != Verdict::Guarded).then(|| lens("Show example".to_owned(), RingAction::ShowExample));
        [lens(title(ring), RingAction::ShowGraph)].into_iter().chain(example)
    });
    lenses.collect()
}

fn title(ring: &Ring) -> String {
    let size = format!("Ring of {}", wording::count(ring.links.len(), "pattern"));
    format!("{size}: {}", verdict(ring))
}

fn verdict(ring: &Ring) -> String {
    match ring.verdict {
        Verdict::Loops => "loops".to_owned(),
        Verdict::MayLoop => "may loop".to_owned(),
        Verdict::Guarded => {
            format!(
                "guarded by {}",
                wording::list_of_at_most(3, ring.guards.iter(), |it| wording::shortened(it).into())
            )
        }
    }
}

/// That of the ring whose lens is at an offset.
pub fn example(file: &DrrFile, offset: usize) -> Option<Example> {
    let rings = file.rings.iter().filter(|ring| marked_places(file, ring).into_iter().any(|at| touches(at, offset)));
    let ring = rings.min_by_key(|ring| ring.verdict)?;
    // Editors flag an arrow in code as a suspicious character.
    let comment = |text: String| format!("// {}\n", text.replace(['\n', '\r'], " ").replace('→', "->"));
    let text =
        comment(format!("An input for {}.", ring_name(file, ring))) + &comment(outcome(file, ring)) + &ring.example;
    let name = file.set.patterns[ring.links[0].pattern].name.as_deref().unwrap_or("ring");
    Some(Example { file_name: format!("{name}-example.mlir"), text })
}

/// Each ring is a box of its own, so a pattern that is on two is drawn twice. None if there is no ring.
pub fn picture(file: &DrrFile) -> Option<Picture> {
    let main = file.sources().file(FileId::MAIN);
    let name = main.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_sound = file.sources().problems.is_empty();
    let mut picture = Picture { label: name.clone(), name, range: 0..main.text.len(), is_sound, ..Picture::default() };
    for (index, ring) in file.rings.iter().enumerate() {
        let first = picture.nodes.len();
        picture.nodes.extend(ring.patterns().map(|pattern| node(file, pattern, index)));
        let last = picture.nodes.len() - 1;
        picture.edges.extend((first..last).map(|from| Edge { from, to: from + 1, kind: EdgeKind::Flow }));
        picture.edges.push(Edge { from: last, to: first, kind: EdgeKind::Back });
        picture.cycles.push(Cycle {
            parent: None,
            depth: 1,
            source: None,
            hints: vec![outcome(file, ring)],
            kind: None,
            ring: Some(RingCaption { verdict: ring.verdict.name(), title: verdict(ring) }),
            entries: vec![first],
            entry_count: 1,
            block_count: None,
            has_divergent_exit: false,
        });
    }
    picture.stretches = picture.nodes.iter().enumerate().map(|(index, node)| (node.range.start, index)).collect();
    picture.stretches.sort_unstable();
    picture.stretches.dedup_by_key(|stretch| stretch.0);
    (!file.rings.is_empty()).then_some(picture)
}

fn node(file: &DrrFile, pattern: usize, ring: usize) -> Node {
    let label = |op: &cyclens_patterns::Op| wording::shortened(&op.label).into_owned();
    let created: Vec<String> = file.set.creates(pattern).take(8).map(label).collect();
    let created = if created.is_empty() { "no op".to_owned() } else { created.join(", ") };
    Node {
        kind: NodeKind::Pattern,
        name: pattern_name(file, pattern),
        label: pattern_name(file, pattern),
        detail: format!("{} → {created}", file.set.root(pattern).map(label).unwrap_or_default()),
        range: file.sources().in_main_file(file.place(pattern)).map_or(0..0, |at| at.range()),
        source: None,
        cycle: Some(ring),
        is_reachable: true,
        is_divergent: false,
    }
}
