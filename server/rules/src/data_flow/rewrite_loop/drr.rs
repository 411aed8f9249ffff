//! The rule on a TableGen file. Its places may lie in included files.

use cyclens_db::{Finding, Settings, Severity};
use cyclens_ir::wording;
use cyclens_patterns::drr::DrrFile;
use cyclens_patterns::{Doubt, Ring, Verdict};
use cyclens_syntax::{allowed_codes, line_end, line_start};
use cyclens_tablegen::{FileId, Location};

use super::{RULE, advice, severity};

pub struct RingFinding {
    pub severity: Severity,
    /// In the main file.
    pub at: Location,
    pub message: String,
    pub related: Vec<(Location, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marking {
    /// On the ring's first pattern.
    Once,
    EachPattern,
}

/// In the order of the text. A ring that lies wholly in included files is marked on the `include`.
pub fn findings(file: &DrrFile, settings: &Settings, marking: Marking) -> Vec<RingFinding> {
    let mut findings = Vec::new();
    let rings = file.rings.iter().filter(|ring| ring.verdict != Verdict::Guarded);
    let is_file_silenced =
        rings.clone().next().is_some() && is_silenced_throughout(&file.sources().file(FileId::MAIN).text);
    for ring in rings.filter(|ring| !is_file_silenced && !ring.patterns().any(|it| is_silenced(file, file.place(it)))) {
        let Some(severity) = settings.severity(&RULE, severity(ring)) else { continue };
        let mut places = marked_places(file, ring);
        places.truncate(if marking == Marking::Once { 1 } else { usize::MAX });
        let (message, related) = (message(file, ring), related(file, ring));
        findings.extend(places.into_iter().map(|at| {
            let related = related.iter().filter(|it| marking == Marking::Once || it.0 != at).cloned().collect();
            RingFinding { severity, at, message: message.clone(), related }
        }));
    }
    findings.sort_by_key(|finding| (finding.at, finding.severity));
    findings
}

/// Where the main file shows a ring, in the order of the text.
pub fn marked_places(file: &DrrFile, ring: &Ring) -> Vec<Location> {
    let places = || ring.patterns().map(|pattern| file.place(pattern));
    let mut own: Vec<Location> = places().filter(|at| at.file == FileId::MAIN).collect();
    if own.is_empty() {
        own.extend(places().filter_map(|at| file.sources().in_main_file(at)));
    }
    own.sort();
    own.dedup();
    own
}

/// What a message calls a pattern.
pub fn pattern_name(file: &DrrFile, pattern: usize) -> String {
    let name = match (&file.set.patterns[pattern].name, file.set.root(pattern)) {
        (Some(name), _) => name.to_string(),
        (None, Some(root)) => format!("the pattern on {}", root.label),
        (None, None) => "an anonymous pattern".to_owned(),
    };
    wording::shortened(&name).into_owned()
}

/// `A → B → A`, or the name of a pattern that is a ring by itself.
pub fn ring_name(file: &DrrFile, ring: &Ring) -> String {
    match ring.links[..] {
        [only] => pattern_name(file, only.pattern),
        _ => wording::ring(&ring.links, |link| pattern_name(file, link.pattern)),
    }
}

fn message(file: &DrrFile, ring: &Ring) -> String {
    let what = match ring.links.len() {
        1 => format!("What {} creates, it matches again", ring_name(file, ring)),
        _ => format!("Each of these patterns creates what the next one matches: {}", ring_name(file, ring)),
    };
    format!("{what}. {} {}", outcome(file, ring), advice(ring))
}

/// A sentence on whether the driver stops, and on what that depends.
pub fn outcome(file: &DrrFile, ring: &Ring) -> String {
    match (ring.verdict, &ring.guards[..]) {
        (Verdict::Loops, _) => "The greedy driver never stops.".to_owned(),
        (Verdict::Guarded, [only]) => format!("Only the constraint {} ends this ring.", wording::shortened(only)),
        (Verdict::Guarded, guards) => {
            format!("Only the constraints {} end this ring.", names(guards.iter().map(|it| &**it)))
        }
        (Verdict::MayLoop, _) => format!("The greedy driver never stops{}.", conditions(file, &ring.doubts)),
    }
}

fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    wording::list_of_at_most(4, Vec::from_iter(names).into_iter(), |name| wording::shortened(name).into_owned())
}

fn conditions(file: &DrrFile, doubts: &[Doubt]) -> String {
    let (mut constraints, mut calls, mut folders, mut obscure) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut ifs, mut is_rivalled) = (Vec::new(), false);
    for doubt in doubts {
        match doubt {
            Doubt::Constraint(name) => constraints.push(&**name),
            Doubt::NativeCall(name) => calls.push(&**name),
            Doubt::Folder(op) => folders.push(&**op),
            Doubt::ObscureOp(op) => obscure.push(&**op),
            Doubt::Rival(_) | Doubt::Tie(_) => is_rivalled = true,
            Doubt::Driver => ifs.push("it runs them, rather than a dialect conversion".to_owned()),
            Doubt::Unregistered(pattern) => ifs.push(format!("it is given {}", pattern_name(file, *pattern))),
        }
    }
    let clause = |items: Vec<&str>, before: &str, one: &str, many: &str| {
        let after = if items.len() == 1 { one } else { many };
        (!items.is_empty()).then(|| format!("{before}{}{after}", names(items.into_iter())))
    };
    ifs.extend(clause(constraints, "", " holds", " hold"));
    ifs.extend(clause(calls, "", " returns the op that it is given", " return the ops that they are given"));
    let mut takers = Vec::from_iter(clause(folders, "the folder of ", "", ""));
    takers.extend(clause(
        obscure,
        "a folder of ",
        ", whose definition is not all found,",
        ", whose definitions are not all found,",
    ));
    takers.extend(is_rivalled.then(|| "another pattern".to_owned()));
    let ifs = (!ifs.is_empty()).then(|| format!(" if {}", ifs.join(" and ")));
    let unless = (!takers.is_empty()).then(|| format!(", unless {} takes over", takers.join(" or ")));
    ifs.into_iter().chain(unless).collect()
}

fn related(file: &DrrFile, ring: &Ring) -> Vec<(Location, String)> {
    let mut related = Vec::new();
    for pattern in ring.patterns().take(<Finding>::MOST_RELATED) {
        let text = format!("{} {}", pattern_name(file, pattern), effect(file, pattern));
        related
            .extend((file.own_place(pattern) != file.place(pattern)).then(|| (file.own_place(pattern), text.clone())));
        related.push((file.place(pattern), text));
    }
    related.extend(ring.doubts.iter().filter_map(|doubt| {
        let (pattern, condition) = match *doubt {
            Doubt::Rival(pattern) => (pattern, "its C++ agrees"),
            Doubt::Tie(pattern) => (pattern, "it is added first"),
            _ => return None,
        };
        Some((file.place(pattern), format!("{} takes over if {condition}", pattern_name(file, pattern))))
    }));
    related.truncate(<Finding>::MOST_RELATED);
    related
}

/// `matches toy.sub and creates toy.add and toy.neg`.
pub fn effect(file: &DrrFile, pattern: usize) -> String {
    let root = wording::shortened(file.set.root(pattern).map_or("an unknown op", |op| &op.label));
    match names(file.set.creates(pattern).map(|op| &*op.label)) {
        created if created.is_empty() => format!("matches {root} and creates no op"),
        created => format!("matches {root} and creates {created}"),
    }
}

fn allows(line: &str) -> bool {
    let comment = line.split_once("//").map_or("", |(_, comment)| comment);
    allowed_codes(comment).is_some_and(|codes| comment[codes].split(',').any(|code| code.trim() == RULE.code))
}

fn is_comment(line: &&str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with("//")
}

fn is_silenced_throughout(text: &str) -> bool {
    text.lines().take_while(is_comment).any(allows)
}

/// By a comment on its line, or among those just above it.
fn is_silenced(file: &DrrFile, at: Location) -> bool {
    let (text, offset) = (&*file.sources().file(at.file).text, at.start as usize);
    let start = line_start(text, offset);
    allows(&text[start..line_end(text, offset)]) || text[..start].lines().rev().take_while(is_comment).any(allows)
}
