//! Which findings of a dump are those of the one before.
//!
//! Passes renumber, rename, merge and move blocks, so neither a message nor a position identifies a finding. The
//! number of findings does: a rule has a new one in a function only when it has more there than before. Likeness
//! then decides which of them are the old ones.

use std::sync::Arc;

use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_db::{Rule, Severity};
use cyclens_rules::reads_machine_ir;
use cyclens_syntax::Language;
use foldhash::HashMap;

use crate::cause::Cause;
use crate::found::{Found, Likeness};

/// A finding with the pass that brought it in.
#[derive(Clone, Debug)]
pub struct Hazard {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// As of its latest dump in the language in which it was first found.
    pub message: Arc<str>,
    /// As of the latest dump that told it. A function that is printed alone comes with no metadata.
    pub source: Option<SourceLocation>,
    pub cause: Arc<Cause>,
    /// It was first found in Machine IR.
    is_machine_level: bool,
    /// As in [`Found`].
    is_marked: bool,
    likeness: Likeness,
}

pub(super) struct Matched {
    /// Indices into what was found.
    pub new: Vec<usize>,
    /// Those that a document can mark for the first time, new or not.
    pub first_marked: Vec<(usize, Arc<Cause>)>,
    pub lost: Vec<&'static Rule>,
}

/// Replaces `hazards` with those `found` now, in a text of some language.
pub(super) fn carry_over(
    hazards: &mut Vec<Hazard>,
    found: &[Found],
    language: Language,
    cause: impl Fn(&Found) -> Arc<Cause>,
) -> Matched {
    let likenesses: Vec<Likeness> = found.iter().map(Found::likeness).collect();
    let mut twins: Vec<Option<Hazard>> = vec![None; found.len()];
    // Instruction selection mends nothing by making a rule blind.
    let is_checked = |hazard: &mut Hazard| !language.is_machine_level() || reads_machine_ir(hazard.rule);
    let mut old: Vec<Hazard> = hazards.extract_if(.., is_checked).collect();
    // Where nothing else tells them apart, the oldest is taken to be the one that stays.
    old.sort_by_key(|hazard| hazard.cause.dump().position);
    for level in 0..Likeness::default().len() {
        if old.is_empty() {
            break;
        }
        let mut unmatched: HashMap<u64, Vec<usize>> = HashMap::default();
        for (index, likeness) in likenesses.iter().enumerate().rev().filter(|&(index, _)| twins[index].is_none()) {
            unmatched.entry(likeness[level]).or_default().push(index);
        }
        old.retain(|hazard| {
            let twin = unmatched.get_mut(&hazard.likeness[level]).and_then(Vec::pop);
            twin.inspect(|&index| twins[index] = Some(hazard.clone())).is_none()
        });
    }
    let new: Vec<usize> = (0..found.len()).filter(|&index| twins[index].is_none()).collect();
    let is_first_marked =
        |&index: &usize| found[index].is_marked && twins[index].as_ref().is_none_or(|it| !it.is_marked);
    let (first_marked, kept): (Vec<usize>, _) = ((0..found.len()).filter(is_first_marked).collect(), hazards.len());
    for (((found, likeness), source), twin) in found.iter().zip(likenesses).zip(sources_of(found)).zip(twins) {
        let Found { rule, severity, message, is_marked, .. } = *found;
        let is_machine_level = language.is_machine_level();
        hazards.push(match twin {
            // The message goes on naming the blocks that the dump of its pass shows.
            Some(twin) if is_machine_level && !twin.is_machine_level => Hazard { likeness, ..twin },
            Some(twin) => {
                let (source, is_marked) = (source.or(twin.source), is_marked || twin.is_marked);
                Hazard { severity, message: message.clone(), source, is_marked, likeness, ..twin }
            }
            None => Hazard {
                rule,
                severity,
                message: message.clone(),
                source,
                cause: cause(found),
                is_machine_level,
                is_marked,
                likeness,
            },
        });
    }
    let first_marked = first_marked.into_iter().map(|index| (index, hazards[kept + index].cause.clone())).collect();
    Matched { new, first_marked, lost: old.iter().map(|hazard| hazard.rule).collect() }
}

fn sources_of(found: &[Found]) -> Vec<Option<SourceLocation>> {
    let by_item = found.chunk_by(|a, b| a.item.index == b.item.index).flat_map(|found| {
        let mut info = DebugInfo::new(found[0].item);
        found.iter().map(move |found| {
            let locations = info.locations_at(found.span);
            info.of(&locations)
        })
    });
    by_item.collect()
}
