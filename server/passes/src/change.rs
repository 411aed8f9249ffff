//! A step in the history of a function, and its wording.

use std::sync::Arc;

use cyclens_db::debug_info::SourceLocation;
use cyclens_db::summary::FlowCounts;
use cyclens_db::{Rule, Severity};
use cyclens_ir::nesting::NestKind;
use cyclens_ir::wording;
use cyclens_rules::control_flow::irreducible_cycle;

use crate::cause::Cause;

#[derive(Clone, Debug)]
pub struct Change {
    pub cause: Arc<Cause>,
    /// None in a function's first dump.
    pub before: Option<FlowCounts>,
    pub after: FlowCounts,
    /// The rule of each hazard that is new.
    pub gained: Vec<&'static Rule>,
    pub lost: Vec<&'static Rule>,
    /// Those that it is sure to be about. Only a stream looks for them.
    pub cycles: Vec<ChangedCycle>,
}

#[derive(Clone, Debug)]
pub struct ChangedCycle {
    pub event: CycleEvent,
    /// Its header's label or its op's name: before the change if it is lost or copied, and otherwise after.
    pub title: String,
    pub source: Option<SourceLocation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CycleEvent {
    Lost,
    Gained,
    /// Several take its place.
    Copied,
    Becomes(NestKind),
}

impl CycleEvent {
    fn words(self) -> &'static str {
        match self {
            CycleEvent::Lost => "lost",
            CycleEvent::Gained => "new",
            CycleEvent::Copied => "copied",
            CycleEvent::Becomes(NestKind::Irreducible) => "now irreducible",
            CycleEvent::Becomes(NestKind::Reducible) => "now a reducible cycle",
            CycleEvent::Becomes(NestKind::Structured) => "now a loop op",
        }
    }
}

impl Change {
    /// False where only hazards changed.
    pub fn changes_counts(&self) -> bool {
        self.before != Some(self.after)
    }

    /// `lost: %for.cond at a.c:2:3`. Cycles with no source share a phrase.
    pub fn cycle_phrases(&self) -> Vec<String> {
        const MOST: usize = 8;
        let groups = self.cycles.chunk_by(|a, b| a.event == b.event && a.source.is_none() && b.source.is_none());
        let phrase = |cycles: &[ChangedCycle]| {
            let mut titles: Vec<&str> = cycles.iter().map(|cycle| &*cycle.title).collect();
            titles.dedup();
            let titles = wording::list(titles.iter(), |title| wording::shortened(title).into_owned());
            let source = cycles[0].source.as_ref().map(|source| format!(" at {source}")).unwrap_or_default();
            format!("{}: {titles}{source}", cycles[0].event.words())
        };
        let more: usize = groups.clone().skip(MOST).map(<[_]>::len).sum();
        groups.take(MOST).map(phrase).chain((more > 0).then(|| format!("and {more} more"))).collect()
    }

    pub fn gains_irreducible(&self) -> bool {
        self.before.is_some_and(|before| before.irreducible < self.after.irreducible)
    }

    /// What it does to cycles and to the hazards that are more than hints. None if no pass made a first dump.
    pub fn summary(&self) -> Option<String> {
        if self.before.is_none() && !self.cause.is_unknown() {
            return Some("makes the function".to_owned());
        }
        let counts_irreducible = self.before?.irreducible != self.after.irreducible;
        let clause = |(verb, rules): (&str, &[&'static Rule])| {
            let is_news = |rule: &&&Rule| {
                rule.severity != Severity::Hint && !(counts_irreducible && **rule == &irreducible_cycle::RULE)
            };
            let mut codes: Vec<&str> = rules.iter().filter(is_news).map(|rule| rule.code).collect();
            codes.sort_unstable();
            codes.dedup();
            (!codes.is_empty()).then(|| format!("{verb} {}", wording::list(codes.iter(), |code| code.to_string())))
        };
        let hazards = [("brings in", &self.gained[..]), ("removes", &self.lost[..])].into_iter().filter_map(clause);
        Some(self.cycle_summary().into_iter().chain(hazards).collect::<Vec<_>>().join("; ")).filter(|it| !it.is_empty())
    }

    /// `gains an irreducible cycle`. None if only the number of blocks changed, and in a function's first dump.
    pub fn cycle_summary(&self) -> Option<String> {
        let (before, after) = (self.before?, self.after);
        let rise = |part: fn(FlowCounts) -> u32| i64::from(part(after)) - i64::from(part(before));
        let (irreducible, loop_ops) = (rise(|it| it.irreducible), rise(|it| it.loop_ops));
        let cycles = rise(|it| it.cycles) - loop_ops;
        // A cycle that only turns irreducible, or back, is not also lost or gained.
        let others = (cycles - irreducible).clamp(cycles.min(0), cycles.max(0));
        let other = if irreducible == 0 { ("a", "cycle") } else { ("a", "reducible cycle") };
        let kinds = [(irreducible, ("an", "irreducible cycle")), (others, other), (loop_ops, ("a", "loop op"))];
        let clause = |(verb, sign): (&str, i64)| {
            let counted = kinds.iter().filter(|(rise, _)| rise.signum() == sign);
            let nouns: Vec<String> = counted
                .map(|&(rise, (article, noun))| match rise.unsigned_abs() {
                    1 => format!("{article} {noun}"),
                    number => wording::count(number as usize, noun),
                })
                .collect();
            (!nouns.is_empty()).then(|| format!("{verb} {}", nouns.join(" and ")))
        };
        let clauses: Vec<String> = [("gains", 1), ("loses", -1)].into_iter().filter_map(clause).collect();
        if !clauses.is_empty() {
            return Some(clauses.join(" and "));
        }
        (before.depth != after.depth).then(|| format!("goes from depth {} to {}", before.depth, after.depth))
    }
}
