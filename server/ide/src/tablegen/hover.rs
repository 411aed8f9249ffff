//! What a pattern matches and creates, and what can come of that.

use cyclens_ir::{markdown, wording};
use cyclens_patterns::drr::{Driver, DrrFile};
use cyclens_rules::data_flow::rewrite_loop::drr::{effect, outcome, pattern_name, ring_name};

use super::touches;
use crate::hover::Hover;

/// A `foreach` or a `defm` makes many patterns of one place.
const MOST_PATTERNS: usize = 3;

pub fn hover(file: &DrrFile, offset: usize) -> Option<Hover> {
    let place = |pattern| [file.place(pattern), file.own_place(pattern)].into_iter().find(|&at| touches(at, offset));
    let mut patterns: Vec<usize> = (0..file.set.patterns.len()).filter(|&it| place(it).is_some()).collect();
    let Some(range) = patterns.first().and_then(|&it| place(it)).map(|at| at.range()) else {
        return include(file, offset);
    };
    patterns.sort_by_cached_key(|&it| file.rings.iter().position(|ring| ring.has(it)).unwrap_or(usize::MAX));
    let mut sections: Vec<String> = patterns.iter().take(MOST_PATTERNS).map(|&it| section(file, it)).collect();
    let more = patterns.len() - sections.len();
    sections.extend((more > 0).then(|| format!("And {} from here.", wording::count(more, "more pattern"))));
    Some(Hover { range, markdown: sections.join("\n\n---\n\n") })
}

fn section(file: &DrrFile, pattern: usize) -> String {
    let name = |pattern| markdown::code(&pattern_name(file, pattern));
    let mut lines = vec![file.source_text(pattern)];
    lines.extend(file.constraint_texts(pattern).iter().map(|constraint| format!("  if {constraint}")));
    lines.extend(file.result_texts(pattern).iter().map(|result| format!("→ {result}")));
    let benefit = file.set.patterns[pattern].benefit;
    let mut paragraphs = vec![
        format!("{} {}, with benefit {benefit}.", name(pattern), markdown::text(&effect(file, pattern))),
        markdown::code_block(&lines.join("\n"), "tablegen"),
        match wording::list(file.set.followers(pattern).into_iter(), name) {
            followers if followers.is_empty() => "No pattern matches what it creates.".to_owned(),
            followers => format!("It can be followed by {followers}."),
        },
    ];
    for ring in file.rings.iter().filter(|ring| ring.has(pattern)).take(MOST_PATTERNS) {
        let (name, outcome) = (markdown::text(&ring_name(file, ring)), markdown::text(&outcome(file, ring)));
        paragraphs.push(format!("**Ring** ({}): {name}. {outcome}", ring.verdict.name()));
    }
    if let (Driver::Bounded, Some(cpp)) = (file.usage.driver, &file.usage.file) {
        paragraphs.push(format!(
            "No ring is marked: {} runs these patterns with a driver that bounds recursion.",
            markdown::code(cpp)
        ));
    }
    paragraphs.join("\n\n")
}

fn include(file: &DrrFile, offset: usize) -> Option<Hover> {
    let missing =
        file.sources().includes.iter().find(|include| include.file.is_none() && touches(include.at, offset))?;
    let markdown =
        "Cyclens does not find this file, so what it defines is unknown. Add its folder to `cyclens.includeDirs`.";
    Some(Hover { range: missing.at.range(), markdown: markdown.to_owned() })
}
