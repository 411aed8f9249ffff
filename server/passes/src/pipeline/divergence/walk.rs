//! Goes through one function's versions in two logs, for as long as they agree.

use std::io;
use std::sync::Arc;

use super::alignment::aligned_runs;
use super::{Divergence, DivergenceKind};
use crate::cause::Cause;
use crate::dump::Dump;
use crate::pipeline::Pipeline;
use crate::pipeline::recorder::{Timeline, Version};

pub(super) struct Walk<'a> {
    pipelines: [&'a Pipeline; 2],
    timelines: [&'a Timeline; 2],
    function: Option<Arc<str>>,
    /// In each log, the first version that is not known to agree.
    next: [usize; 2],
    /// In each log, the first run after the latest agreement.
    first_run: [usize; 2],
}

impl<'a> Walk<'a> {
    pub fn new(pipelines: [&'a Pipeline; 2], timelines: [&'a Timeline; 2], function: Option<Arc<str>>) -> Walk<'a> {
        Walk { pipelines, timelines, function, next: [0; 2], first_run: [0; 2] }
    }

    pub fn finish(mut self) -> io::Result<Option<Divergence<'a>>> {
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
            if let Some(versions) = if agreed.is_some() { agreed } else { self.catch_up()? } {
                self.accept(versions);
                continue;
            }
            let (found, changes) = self.divergence()?;
            // What many passes did to the module's globals cannot be held against a log that does not print them there.
            let is_undecided = self.function.is_none()
                && found.suspects.len() > 1
                && matches!(found.kind, DivergenceKind::PassOnlyIn(_));
            let is_same = matches!(found.versions, [Some(a), Some(b)] if self.is_same([(0, a), (1, b)])?);
            if !(is_undecided || is_same) || changes == [false; 2] {
                return Ok(Some(found));
            }
            for log in (0..2).filter(|&log| changes[log]) {
                self.first_run[log] = self.timelines[log].versions[self.next[log]].run + 1;
                self.next[log] += 1;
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
            let has_gap = cause.suspects().contains(&Cause::NOT_PRINTED);
            let own_run = self.timelines[other].runs.iter().position(|run| run.dump.has_banner_of(&cause.shown));
            let is_part = |part: &Version| match cause.dumps().count() {
                _ if cause.is_unknown() => own_run.is_some_and(|run| part.run <= run),
                // `-print-changed` leaves out the back end's passes on IR, whose names end with their flags.
                _ if has_gap && part.cause.shown.pass.ends_with(')') => true,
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

    /// With the logs whose upcoming version it is about.
    fn divergence(&self) -> io::Result<(Divergence<'a>, [bool; 2])> {
        let (upcoming, pairs) = (
            self.upcoming(),
            aligned_runs(self.timelines, self.first_run, self.upcoming().map(|it| it.map(|it| it.run))),
        );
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
        let found =
            Divergence { function, kind, pass, suspects, settled_by, lines, ends_alike, reached, pipelines, versions };
        Ok((found, changed.map(|version| version.is_some())))
    }
}

fn has_same_text(a: &Version, b: &Version) -> bool {
    a.text == b.text && a.definitions == b.definitions
}
