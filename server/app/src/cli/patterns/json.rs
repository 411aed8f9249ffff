//! `cyclens patterns --format json`.

use cyclens_patterns::drr::{Driver, DrrFile};
use cyclens_patterns::{Doubt, Ring};
use serde::Serialize;

use super::Place;

#[derive(Serialize)]
pub struct Report<'a> {
    patterns: Vec<Pattern<'a>>,
    rings: Vec<RingJson<'a>>,
    /// Null unless there was a ring to judge and C++ that tells.
    driver: Option<DriverJson<'a>>,
}

#[derive(Serialize)]
struct Pattern<'a> {
    name: Option<&'a str>,
    source: &'a Place,
    root: Option<&'a str>,
    creates: Vec<&'a str>,
    benefit: i64,
}

#[derive(Serialize)]
struct RingJson<'a> {
    patterns: Vec<Option<&'a str>>,
    /// Into the list of all patterns, which tells anonymous ones apart.
    indices: Vec<usize>,
    verdict: &'static str,
    example: &'a str,
    guards: Vec<&'a str>,
    doubts: Vec<DoubtJson<'a>>,
}

#[derive(Serialize)]
struct DoubtJson<'a> {
    kind: &'static str,
    name: Option<&'a str>,
}

#[derive(Serialize)]
struct DriverJson<'a> {
    kind: &'static str,
    file: &'a str,
}

pub fn report<'a>(file: &'a DrrFile, places: &'a [Place]) -> Report<'a> {
    let name = |pattern: usize| file.set.patterns[pattern].name.as_deref();
    let pattern = |(index, source)| Pattern {
        name: name(index),
        source,
        root: file.set.root(index).and_then(|op| op.name()),
        creates: file.set.creates(index).filter_map(|op| op.name()).collect(),
        benefit: file.set.patterns[index].benefit,
    };
    let doubt = |doubt: &'a Doubt| {
        let (kind, name) = match doubt {
            Doubt::Constraint(name) => ("constraint", Some(&**name)),
            Doubt::NativeCall(name) => ("native-call", Some(&**name)),
            Doubt::Folder(op) => ("folder", Some(&**op)),
            Doubt::ObscureOp(op) => ("unknown-op", Some(&**op)),
            Doubt::Rival(pattern) => ("rival", name(*pattern)),
            Doubt::Tie(pattern) => ("tie", name(*pattern)),
            Doubt::Unregistered(pattern) => ("unregistered", name(*pattern)),
            Doubt::Driver => ("driver", None),
        };
        DoubtJson { kind, name }
    };
    let ring = |ring: &'a Ring| RingJson {
        patterns: ring.patterns().map(name).collect(),
        indices: ring.patterns().collect(),
        verdict: ring.verdict.name(),
        example: &ring.example,
        guards: ring.guards.iter().map(|guard| &**guard).collect(),
        doubts: ring.doubts.iter().map(doubt).collect(),
    };
    let kind = match file.usage.driver {
        Driver::Greedy => "greedy",
        Driver::Bounded => "bounded",
        Driver::Unclear => "unclear",
    };
    Report {
        patterns: places.iter().enumerate().map(pattern).collect(),
        rings: file.rings.iter().map(ring).collect(),
        driver: file.usage.file.as_deref().map(|file| DriverJson { kind, file }),
    }
}
