//! Which cycles a change makes and removes, and where they are in the source.
//!
//! A function that is printed alone comes without its metadata, and passes renumber its blocks. So each cycle is
//! followed from print to print by what it holds, and keeps the source that the last dump with metadata gave it.

use std::hash::BuildHasher;

use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_db::{ItemRef, Snapshot};
use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::{self, DebugLocations};
use cyclens_ir::nesting::{NestId, NestKind};
use cyclens_syntax::{Language, Opcode, Span, Text, line_end, prints, read_item};
use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::change::{ChangedCycle, CycleEvent};
use crate::dump::FunctionId;
use crate::functions::Functions;
use crate::step::Step;

#[derive(Default)]
pub(super) struct CycleNames(HashMap<FunctionId, Latest>);

/// The latest version of a function with cycles.
enum Latest {
    /// Its item and its span there. With no source to carry on, it is read only if its cycles change.
    Unread(Text, Span, Language),
    Read(Vec<Cycle>),
}

struct Cycle {
    title: String,
    kind: NestKind,
    source: Option<SourceLocation>,
    /// Sorted hashes of the names and the lines of its own ops.
    contents: Vec<u32>,
}

impl CycleNames {
    /// Every pair of cycles is compared.
    const MOST_CYCLES: u32 = 500;

    /// `snapshot` is that of the step's dump.
    pub fn add(&mut self, functions: &mut Functions, step: &Step, snapshot: &Snapshot) {
        for print in step.prints.iter().filter(|print| print.cause.is_some()) {
            let earlier = self.0.remove(&print.function);
            let change = print.change.map(|index| &mut functions[print.function].changes[index]);
            let change = change.filter(|it| it.cycle_summary().is_some());
            let Some(item) = snapshot.item_at(print.text.start) else { continue };
            let span = Span { start: item.offset(print.text.start), end: item.offset(print.text.end) };
            if print.counts.cycles > Self::MOST_CYCLES || print.counts.cycles == 0 && change.is_none() {
                continue;
            }
            if change.is_none() && !debug_locations::has_locations(&item.text, item.language) {
                self.0.insert(print.function, Latest::Unread(item.text.clone(), span, item.language));
                continue;
            }
            let before = match earlier {
                Some(Latest::Read(cycles)) => cycles,
                Some(Latest::Unread(text, span, language)) if change.is_some() => {
                    cycles_of(&Code::new(read_item(&text, language), &snapshot.settings.loop_ops), span, None)
                }
                _ => Vec::new(),
            };
            let mut after = cycles_of(&item.code_in_passing(), span, Some(item));
            let changed = follow(&before, &mut after);
            if let Some(change) = change.filter(|it| it.before.is_some_and(|it| it.cycles as usize == before.len())) {
                change.cycles = changed;
            }
            self.0.insert(print.function, Latest::Read(after));
        }
    }
}

/// Those of the function at a span, each followed by those inside it. The item, if given, tells their sources.
fn cycles_of(code: &Code, function: Span, item: Option<ItemRef>) -> Vec<Cycle> {
    let tree = &code.tree;
    let mut contents: HashMap<NestId, Vec<u32>> = HashMap::default();
    for op in tree.op_ids().filter(|&op| function.covers(tree[op].span) && tree[op].opcode != Opcode::DebugRecord) {
        let Some(nest) = code.nest_of_loop(op).or_else(|| code.nest_around(tree[op].block)) else { continue };
        let text = &tree[tree[op].span];
        let line = text[..line_end(text, 0)].split(", !").next().unwrap_or(text);
        let name = FixedState::default().hash_one(tree.op_name(op)) as u32;
        contents.entry(nest).or_default().extend(prints::nameless_lines(line).chain([name]));
    }
    let owner = |nest: NestId| code.nesting.nests[nest].function.map(|symbol| tree[tree[symbol].op].span.start);
    let mut info = item.map(DebugInfo::new);
    let cycle = |nest: NestId| {
        let mut contents = contents.remove(&nest).unwrap_or_default();
        contents.sort_unstable();
        let source = info.as_mut().and_then(|info| info.of(&DebugLocations::of_nest(code, nest)));
        Cycle { title: code.nest_title(nest), kind: code.nest_kind(nest), source, contents }
    };
    code.nests_in_tree_order().into_iter().filter(|&nest| owner(nest) == Some(function.start)).map(cycle).collect()
}

impl Cycle {
    /// The share of their contents that both have, and more if they have the same name or source.
    fn likeness(&self, other: &Cycle) -> f32 {
        let (mut theirs, mut shared) = (other.contents.iter().peekable(), 0);
        for own in &self.contents {
            while theirs.next_if(|&it| it < own).is_some() {}
            shared += usize::from(theirs.next_if_eq(&own).is_some());
        }
        let is_numbered = self.title.trim_end_matches(char::is_numeric).len() <= "%bb.".len();
        let has_same_name = self.kind != NestKind::Structured && !is_numbered && self.title == other.title;
        let has_same_source = self.source.is_some() && self.source == other.source;
        let all = self.contents.len() + other.contents.len() - shared;
        shared as f32 / all.max(1) as f32 + f32::from(has_same_name) + f32::from(has_same_source)
    }

    fn changed(&self, event: CycleEvent) -> ChangedCycle {
        ChangedCycle { event, title: self.title.clone(), source: self.source.clone() }
    }
}

/// Hands the sources on to the cycles `after`, and gives the changes that can be told for sure.
fn follow(before: &[Cycle], after: &mut [Cycle]) -> Vec<ChangedCycle> {
    /// Above this, two cycles are the same even if others have moved past them.
    const ALIKE: f32 = 0.7;
    const RELATED: f32 = 0.2;
    // A cycle may have changed its kind only if there are fewer of that, and more of another.
    let count = |cycles: &[Cycle], kind| cycles.iter().filter(|it| it.kind == kind).count();
    let has_more = |kind| count(after, kind) > count(before, kind);
    let some_kind_grows = [NestKind::Reducible, NestKind::Irreducible, NestKind::Structured].into_iter().any(has_more);
    let may_turn = |it: &Cycle| some_kind_grows && count(after, it.kind) < count(before, it.kind);
    let may_turn: Vec<bool> = before.iter().map(may_turn).collect();
    let likeness =
        |old: &Cycle, may_turn, new: &Cycle| if may_turn || old.kind == new.kind { old.likeness(new) } else { 0.0 };
    let row = |(old, &may_turn)| after.iter().map(|new| likeness(old, may_turn, new)).collect();
    let likeness: Vec<Vec<f32>> = before.iter().zip(&may_turn).map(row).collect();
    let (mut old, mut new): (Vec<usize>, Vec<usize>) = ((0..before.len()).collect(), (0..after.len()).collect());
    let mut pairs = take_clear_pairs(&likeness, &mut old, &mut new, ALIKE);
    if old.len() == new.len() {
        pairs.extend(old.drain(..).zip(new.drain(..)));
    } else {
        pairs.extend(take_clear_pairs(&likeness, &mut old, &mut new, RELATED));
    }
    let mut changed = Vec::new();
    for (from, to) in pairs {
        after[to].source = after[to].source.take().or_else(|| before[from].source.clone());
        if before[from].kind != after[to].kind && may_turn[from] {
            changed.push(after[to].changed(CycleEvent::Becomes(after[to].kind)));
        }
    }
    if old.is_empty() || new.is_empty() {
        changed.extend(old.iter().map(|&index| before[index].changed(CycleEvent::Lost)));
        changed.extend(new.iter().map(|&index| after[index].changed(CycleEvent::Gained)));
    } else if let [original] = old[..] {
        // Several are as like it as each other, so they are its copies.
        for &copy in new.iter().filter(|&&copy| likeness[original][copy] >= RELATED) {
            after[copy].source = after[copy].source.take().or_else(|| before[original].source.clone());
        }
        changed.push(before[original].changed(CycleEvent::Copied));
    }
    changed
}

/// Takes out the pairs in which each is clearly more like the other than like any that is left.
fn take_clear_pairs(
    likeness: &[Vec<f32>],
    old: &mut Vec<usize>,
    new: &mut Vec<usize>,
    least: f32,
) -> Vec<(usize, usize)> {
    const MARGIN: f32 = 0.05;
    let clear_best = |among: &[usize], score: &dyn Fn(usize) -> f32| {
        let best = among.iter().copied().max_by(|&a, &b| score(a).total_cmp(&score(b)))?;
        (score(best) >= least && among.iter().all(|&it| it == best || score(it) + MARGIN <= score(best)))
            .then_some(best)
    };
    let partner = |&from: &usize| {
        let to = clear_best(new, &|to| likeness[from][to])?;
        (clear_best(old, &|from| likeness[from][to]) == Some(from)).then_some((from, to))
    };
    let pairs: Vec<(usize, usize)> = old.iter().filter_map(partner).collect();
    old.retain(|from| pairs.iter().all(|pair| pair.0 != *from));
    new.retain(|to| pairs.iter().all(|pair| pair.1 != *to));
    pairs
}
