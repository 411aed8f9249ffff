//! Where two logs part.
//!
//! Threads interleave a log's functions, and inlining changes their order, so each function is followed on its own.
//! Only its changes have to agree: a pass that one pipeline lacks is no difference as long as it does nothing.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use cyclens_ir::wording;
use cyclens_syntax::Moment;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::recorder::{Timeline, Version};
use super::{Comparison, Pipeline};
use crate::dump::{Dump, FunctionId};

/// The first pass after which one function differs between two logs.
pub struct Divergence<'a> {
    /// With no sigil. None for what is outside the bodies of functions.
    pub function: Option<Arc<str>>,
    pub kind: DivergenceKind,
    /// Empty if the inputs differ.
    pub pass: Arc<str>,
    /// Every pass that it may have been. It has several if one of them printed too little to tell.
    pub suspects: Vec<&'a str>,
    /// The options that would tell them apart.
    pub settled_by: Vec<&'static str>,
    /// Of the pass's banner in each log that has it.
    pub lines: [Option<usize>; 2],
    /// The function is the same in the last dumps of both.
    pub ends_alike: bool,
    /// Where a log lacks the pass, how far it had got.
    reached: [usize; 2],
    pipelines: [&'a Pipeline; 2],
    versions: [Option<&'a Version>; 2],
}

/// An index is that of a log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DivergenceKind {
    /// No earlier dump could have shown it.
    FirstDumps,
    /// Both logs have the pass.
    Result,
    /// The other log has no dump of the pass at that point.
    PassOnlyIn(usize),
    FunctionOnlyIn(usize),
}

impl Divergence<'_> {
    pub fn comparison(&self) -> io::Result<Comparison> {
        let [first, second] = [0, 1].map(|log| self.versions[log].map(|it| self.pipelines[log].read(it)).transpose());
        Ok(Comparison::new([first?.as_ref(), second?.as_ref()], self.function.is_some()))
    }

    /// `names` are those of the logs.
    pub fn sentence(&self, names: [&str; 2]) -> String {
        let function = self.function.as_ref().map(|name| format!("@{}", wording::shortened(name)));
        let (subject, pass) = (function.as_deref().unwrap_or("The module"), wording::shortened(&self.pass));
        match self.kind {
            DivergenceKind::FirstDumps if pass.is_empty() => format!("{subject} differs in the inputs"),
            DivergenceKind::FirstDumps => format!("{subject} differs in its first dumps already, at {pass}"),
            DivergenceKind::Result => format!("{subject} first differs after {pass}"),
            DivergenceKind::PassOnlyIn(log) => {
                format!("{subject} first differs after {pass}, which only {} has there", names[log])
            }
            DivergenceKind::FunctionOnlyIn(log) if pass.is_empty() => format!("{subject} is only in {}", names[log]),
            DivergenceKind::FunctionOnlyIn(log) => format!("{subject} is only in {}, from {pass} on", names[log]),
        }
    }

    /// By a log that has both passes, if there is one.
    fn is_before(&self, other: &Divergence) -> bool {
        let shared = (0..2).find_map(|log| Some((self.lines[log]?, other.lines[log]?)));
        shared.map_or(self.reached < other.reached, |(own, other)| own < other)
    }
}

/// One for each function that is `wanted` and ever differs, the earliest first. The rest of the module goes by None.
pub fn divergences<'a>(
    pipelines: [&'a Pipeline; 2],
    wanted: impl Fn(Option<&str>) -> bool,
) -> io::Result<Vec<Divergence<'a>>> {
    static NO_DUMPS: Timeline = Timeline { versions: Vec::new(), runs: Vec::new() };
    let mut by_name: BTreeMap<&Arc<str>, [Vec<FunctionId>; 2]> = BTreeMap::new();
    for (log, pipeline) in pipelines.iter().enumerate() {
        let functions = pipeline.history.functions.iter().enumerate().filter(|(_, it)| wanted(Some(&it.name)));
        functions.for_each(|(id, function)| by_name.entry(&function.name).or_default()[log].push(id));
    }
    let functions = by_name.iter().flat_map(|(&name, ids)| {
        (0..ids[0].len().max(ids[1].len())).map(move |namesake| {
            let timeline = |log: usize| ids[log].get(namesake).map(|&id| &pipelines[log].recorded.timelines[id]);
            (Some(name.clone()), [0, 1].map(|log| timeline(log).unwrap_or(&NO_DUMPS)))
        })
    });
    let modules = pipelines.map(|pipeline| &pipeline.recorded.module);
    let module = (wanted(None) && modules.iter().all(|it| !it.versions.is_empty())).then_some((None, modules));
    let mut found = Vec::new();
    for (function, timelines) in functions.chain(module) {
        found.extend(Walk { pipelines, timelines, function, next: [0; 2], first_run: [0; 2] }.finish()?);
    }
    found.sort_by_key(|it| (it.reached, it.function.is_none()));
    let first =
        (0..found.len()).reduce(|first, other| if found[other].is_before(&found[first]) { other } else { first });
    first.inspect(|&first| found[..=first].rotate_right(1));
    Ok(found)
}

/// Goes through one function's versions in both logs, for as long as they agree.
struct Walk<'a> {
    pipelines: [&'a Pipeline; 2],
    timelines: [&'a Timeline; 2],
    function: Option<Arc<str>>,
    /// In each log, the first version that is not known to agree.
    next: [usize; 2],
    /// In each log, the first run after the latest agreement.
    first_run: [usize; 2],
}

impl<'a> Walk<'a> {
    fn finish(mut self) -> io::Result<Option<Divergence<'a>>> {
        let [first, second] = self.timelines.map(|timeline| timeline.runs.iter());
        let in_step = first.zip(second).take_while(|(a, b)| a.dump.has_banner_of(&b.dump)).count();
        loop {
            // Most versions have the same text in both, and are never read.
            if self.agree(in_step, |a, b| Ok(has_same_text(a, b)))? {
                self.accept(self.next);
                continue;
            }
            let next = self.next;
            (0..2).try_for_each(|log| self.skip_renumberings(log))?;
            if self.upcoming().iter().all(Option::is_none) {
                return Ok(None);
            }
            if next != self.next {
                continue;
            }
            let agreed = self.agree(in_step, |a, b| self.is_same([(0, a), (1, b)]))?.then_some(self.next);
            match if agreed.is_some() { agreed } else { self.catch_up()? } {
                Some(versions) => self.accept(versions),
                None => return self.divergence().map(Some),
            }
        }
    }

    fn upcoming(&self) -> [Option<&'a Version>; 2] {
        [0, 1].map(|log| self.timelines[log].versions.get(self.next[log]))
    }

    fn current(&self, log: usize) -> Option<&'a Version> {
        self.timelines[log].versions[..self.next[log]].last()
    }

    fn accept(&mut self, versions: [usize; 2]) {
        self.first_run = [0, 1].map(|log| self.timelines[log].versions[versions[log]].run + 1);
        self.next = versions.map(|version| version + 1);
    }

    /// Takes two versions, each with its log.
    fn is_same(&self, [(first, a), (second, b)]: [(usize, &Version); 2]) -> io::Result<bool> {
        let is_function = self.function.is_some();
        Ok(has_same_text(a, b) || self.pipelines[first].read(a)?.is_same(&self.pipelines[second].read(b)?, is_function))
    }

    /// Whether the same pass makes the same change next. The first `in_step` runs of both are of the same passes.
    fn agree(&self, in_step: usize, is_same: impl Fn(&Version, &Version) -> io::Result<bool>) -> io::Result<bool> {
        let [Some(a), Some(b)] = self.upcoming() else { return Ok(false) };
        let is_same_run = a.run == b.run || a.run.min(b.run) >= in_step;
        let is_same_pass = a.cause.dumps().any(|own| b.cause.dumps().any(|other| own.pass == other.pass));
        let is_unattributed = [a, b].iter().any(|it| it.cause.dumps().next().is_none());
        Ok(is_same_run && (is_same_pass || is_unattributed) && is_same(a, b)?)
    }

    fn skip_renumberings(&mut self, log: usize) -> io::Result<()> {
        while let (Some(current), Some(next)) = (self.current(log), self.upcoming()[log])
            && self.is_same([(log, current), (log, next)])?
        {
            self.next[log] += 1;
        }
        Ok(())
    }

    /// Where one log shows the work of several passes at once, the other may get there in several steps.
    fn catch_up(&self) -> io::Result<Option<[usize; 2]>> {
        for (log, other) in [(0, 1), (1, 0)] {
            let Some(whole) = self.upcoming()[log] else { continue };
            let cause = &whole.cause;
            let own_run = self.timelines[other].runs.iter().position(|run| run.dump.has_banner_of(&cause.shown));
            let is_part = |part: &Version| match cause.dumps().count() {
                _ if cause.is_unknown() => own_run.is_some_and(|run| part.run <= run),
                0 | 1 => false,
                _ => part.cause.dumps().any(|own| cause.dumps().any(|it| it.pass == own.pass)),
            };
            let parts = self.timelines[other].versions.iter().enumerate().skip(self.next[other]);
            for (index, part) in parts.take_while(|(_, part)| is_part(part)) {
                if self.is_same([(log, whole), (other, part)])? {
                    return Ok(Some([0, 1].map(|it| if it == log { self.next[log] } else { index })));
                }
            }
        }
        Ok(None)
    }

    /// The runs since the latest agreement, paired by their passes, up to the first that shows a change.
    fn aligned_runs(&self) -> Vec<[Option<usize>; 2]> {
        const LOOKAHEAD: usize = 64;
        const MOST_RUNS: usize = 4096;
        let changes = self.upcoming().map(|version| version.map(|it| it.run));
        let length = (0..2).filter_map(|log| Some(changes[log]? - self.first_run[log])).min().unwrap_or(0);
        // A function with very many loops has as many runs between two full prints.
        let start =
            |log: usize| (self.first_run[log] + length.saturating_sub(MOST_RUNS)).min(self.timelines[log].runs.len());
        let [first, second] = [0, 1].map(|log| {
            let runs = self.timelines[log].runs[start(log)..].iter().take(2 * length.min(MOST_RUNS) + LOOKAHEAD);
            runs.map(|run| (&*run.dump.pass, run.dump.moment == Moment::Before)).collect::<Vec<_>>()
        });
        let mut pairs = Vec::new();
        for op in capture_diff_slices(Algorithm::Myers, &first, &second) {
            let runs = |log: usize, range: Range<usize>| range.map(move |index| Some(start(log) + index));
            let (tag, old, new) = op.as_tag_tuple();
            if tag == DiffTag::Equal {
                pairs.extend(runs(0, old).zip(runs(1, new)).map(<[_; 2]>::from));
            } else {
                pairs.extend(runs(0, old).map(|run| [run, None]).chain(runs(1, new).map(|run| [None, run])));
            }
        }
        let shows_change =
            |pair: &[Option<usize>; 2]| (0..2).any(|log| pair[log].is_some() && pair[log] == changes[log]);
        pairs.truncate(pairs.iter().position(shows_change).map_or(pairs.len(), |last| last + 1));
        pairs
    }

    fn divergence(self) -> io::Result<Divergence<'a>> {
        let (upcoming, pairs) = (self.upcoming(), self.aligned_runs());
        let run = |pair: [Option<usize>; 2], log: usize| pair[log].map(|index| &self.timelines[log].runs[index]);
        let last = pairs.last().copied().unwrap_or_default();
        let changed = [0, 1].map(|log| upcoming[log].filter(|version| last[log] == Some(version.run)));
        let causes = || changed.iter().flatten().map(|version| &*version.cause);
        let is_suspect = |dump: &Dump| causes().any(|cause| cause.dumps().any(|it| it.pass == dump.pass));

        // Of the passes that printed only a part, one may have printed another in each log, or be in only one.
        let differs =
            |&pair: &[_; 2]| matches!([0, 1].map(|log| run(pair, log)?.fragment), [Some(a), Some(b)] if a != b);
        let is_extra = |&pair: &[_; 2]| match [0, 1].map(|log| run(pair, log)) {
            [Some(only), None] | [None, Some(only)] => only.fragment.is_some() && is_suspect(&only.dump),
            _ => false,
        };
        let proven =
            pairs.iter().copied().find(|pair| differs(pair) && run(*pair, 0).is_some_and(|it| is_suspect(&it.dump)));
        let culprit = proven.or_else(|| pairs.iter().copied().find(is_extra));
        let dumps = [0, 1].map(|log| match (culprit, changed[log]) {
            (Some(pair), _) => run(pair, log).map(|run| &run.dump),
            (None, Some(version)) => Some(version.cause.dump()),
            (None, None) => run(last, log).map(|run| &run.dump),
        });
        let own = (0..2)
            .find(|&log| changed[log].is_some() && dumps[log].is_some())
            .or((0..2).find(|&log| dumps[log].is_some()));
        let own = own.unwrap_or(0);
        let pass = dumps[own].map(|dump| dump.pass.clone()).unwrap_or_default();
        let lines = dumps.map(|dump| dump.filter(|dump| dump.pass == pass).map(|dump| dump.position));

        let mut suspects: Vec<&str> = Vec::new();
        for suspect in causes().flat_map(|cause| cause.suspects()).filter(|it| proven.is_none() || **it == *pass) {
            suspects.extend((!suspects.contains(&suspect)).then_some(suspect));
        }
        let settled_by = causes().map(|cause| cause.settled_by()).filter(|_| suspects.len() > 1).max_by_key(Vec::len);
        let kind = match (0..2).find(|&log| self.timelines[1 - log].versions.is_empty()) {
            Some(log) => DivergenceKind::FunctionOnlyIn(log),
            None if causes().any(|cause| cause.is_unknown()) => DivergenceKind::FirstDumps,
            None if lines.contains(&None) => DivergenceKind::PassOnlyIn(own),
            None => DivergenceKind::Result,
        };
        let reached = [0, 1].map(|log| {
            let latest = pairs.iter().rev().find_map(|pair| pair[log]).or(self.first_run[log].checked_sub(1));
            let latest = latest.map(|index| self.timelines[log].runs[index].dump.position);
            lines[log].or(latest).or(lines[1 - log]).unwrap_or(0)
        });
        let ends_alike = match self.timelines.map(|timeline| timeline.versions.last()) {
            [Some(a), Some(b)] => self.is_same([(0, a), (1, b)])?,
            _ => false,
        };
        let versions = [0, 1].map(|log| changed[log].or(self.current(log)).or(upcoming[log]));
        let (function, pipelines, settled_by) = (self.function.clone(), self.pipelines, settled_by.unwrap_or_default());
        Ok(Divergence { function, kind, pass, suspects, settled_by, lines, ends_alike, reached, pipelines, versions })
    }
}

fn has_same_text(a: &Version, b: &Version) -> bool {
    a.text == b.text && a.definitions == b.definitions
}
