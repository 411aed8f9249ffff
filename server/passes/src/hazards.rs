//! Follows findings from one dump to the next.
//!
//! Passes renumber, rename, merge and move blocks, so neither a message nor a position identifies a finding. The
//! number of findings does: a rule has a new one in a function only when it has more there than before. Likeness
//! then decides which of them are the old ones.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_db::{Finding, ItemRef, Rule, Severity};
use cyclens_rules::reads_machine_ir;
use cyclens_syntax::{Language, Span};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::blame::Cause;
use crate::dump::ModuleId;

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

/// Hashes that an old and a new finding may share, from the most telling to the least, which is the rule alone.
type Likeness = [u64; 4];

/// A finding in the dump being read.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub rule: &'static Rule,
    severity: Severity,
    message: &'a Arc<str>,
    pub item: ItemRef<'a>,
    pub span: Span,
    /// A document has a diagnostic for it.
    is_marked: bool,
}

impl<'a> Found<'a> {
    /// None for an error that a log cannot be sure of.
    pub fn new<At>(finding: &'a Finding<At>, item: ItemRef<'a>, span: Span) -> Option<Found<'a>> {
        let Finding { rule, severity, ref message, .. } = *finding;
        (!finding.is_guess_in_a_log()).then_some(Found { rule, severity, message, item, span, is_marked: true })
    }

    /// One that takes earlier dumps to find.
    pub fn of(rule: &'static Rule, message: &'a Arc<str>, item: ItemRef<'a>, span: Span) -> Found<'a> {
        Found { rule, severity: rule.severity, message, item, span, is_marked: false }
    }

    pub fn offset(&self) -> usize {
        self.item.range(self.span).start
    }

    /// What identifies a finding outside any function: its rule and the name that it marks.
    fn subject(&self) -> u64 {
        let marked = self.item.text_at(self.span);
        let is_numbered = marked.starts_with(['%', '!', '#', '^']);
        self.hash(marked.bytes().filter(|byte| !(is_numbered && byte.is_ascii_digit()) && *byte != b' '))
    }

    fn likeness(&self) -> Likeness {
        let is_lasting = |byte: &u8| !byte.is_ascii_digit() && !byte.is_ascii_whitespace();
        let from_mark = &self.item.text[self.span.start as usize..];
        let from_mark = &from_mark[..from_mark.floor_char_boundary(512)];
        // A label's line lists its predecessors, which change sooner than the code below it.
        let code = from_mark.split_once('\n').map_or(from_mark, |(_, below)| below);
        let code = code.split("\n\n").next().unwrap_or(code).bytes().filter(is_lasting).take(96);
        let wording = self.message.bytes().filter(is_lasting);
        [self.hash(code.clone().chain(wording.clone())), self.hash(code), self.hash(wording), self.hash([])]
    }

    fn hash(&self, bytes: impl IntoIterator<Item = u8>) -> u64 {
        let mut state = FixedState::default().build_hasher();
        state.write(self.rule.code.as_bytes());
        bytes.into_iter().for_each(|byte| state.write_u8(byte));
        state.finish()
    }
}

pub(crate) struct Turnover {
    /// Indices into what was found.
    pub new: Vec<usize>,
    /// Those that a document can mark for the first time, new or not.
    pub first_marked: Vec<(usize, Arc<Cause>)>,
    pub lost: Vec<&'static Rule>,
}

/// Replaces `hazards` with those `found` now, in a text of some language.
pub(crate) fn carry_over(
    hazards: &mut Vec<Hazard>,
    found: &[Found],
    language: Language,
    cause: impl Fn(&Found) -> Arc<Cause>,
) -> Turnover {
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
    Turnover { new, first_marked, lost: old.iter().map(|hazard| hazard.rule).collect() }
}

fn sources_of(found: &[Found]) -> Vec<Option<SourceLocation>> {
    let by_item = found.chunk_by(|a, b| a.item.index == b.item.index).flat_map(|found| {
        let mut info = DebugInfo::new(found[0].item);
        found.iter().map(move |found| {
            let clues = info.clues_at(found.span);
            info.of(&clues)
        })
    });
    by_item.collect()
}

/// The findings of the rules that read a whole module, and any others outside the bodies of functions.
///
/// Most dumps leave out what these are about, so one that is missing has not gone.
#[derive(Default)]
pub(crate) struct ModuleHazards(HashMap<(Option<ModuleId>, u64), Subject>);

/// The hazards of one rule about one name.
#[derive(Default)]
struct Subject {
    hazards: Vec<Hazard>,
    last_seen: usize,
}

impl ModuleHazards {
    /// Gives the offset, rule and cause of each that is new.
    pub fn add(
        &mut self,
        found: Vec<Found>,
        module: Option<ModuleId>,
        position: usize,
        cause_at: impl Fn(usize) -> Arc<Cause>,
    ) -> Vec<(usize, &'static Rule, Arc<Cause>)> {
        let mut by_subject: BTreeMap<u64, Vec<Found>> = BTreeMap::new();
        found.into_iter().for_each(|found| by_subject.entry(found.subject()).or_default().push(found));
        let mut new = Vec::new();
        for (key, found) in by_subject {
            let subject = self.0.entry((module, key)).or_default();
            subject.last_seen = position;
            let (cause, language) = (std::cell::LazyCell::new(|| cause_at(found[0].offset())), found[0].item.language);
            let turnover = carry_over(&mut subject.hazards, &found, language, |_| cause.clone());
            new.extend(turnover.new.iter().map(|&index| (found[index].offset(), found[index].rule, cause.clone())));
        }
        new
    }

    /// Oldest first. `remains` takes a module and the position at which a hazard was last seen in it.
    pub fn remaining(&self, remains: impl Fn(Option<ModuleId>, usize) -> bool) -> Vec<&Hazard> {
        let remaining = self.0.iter().filter(|((module, _), subject)| remains(*module, subject.last_seen));
        let mut hazards: Vec<&Hazard> = remaining.flat_map(|(_, subject)| &subject.hazards).collect();
        hazards.sort_by_key(|hazard| (hazard.cause.dump().position, &hazard.message));
        hazards
    }
}
