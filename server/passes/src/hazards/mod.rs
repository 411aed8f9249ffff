//! Follows findings from one dump to the next, each with the pass that brought it in.

mod barriers;
mod matching;
mod modules;

use std::sync::Arc;

use barriers::{BarrierFunctions, Barriers, Provenance};
use cyclens_db::Rule;
use cyclens_rules::gpu::divergent_barrier;
use foldhash::HashMap;
pub use matching::Hazard;
use modules::ModuleHazards;

use crate::cause::Cause;
use crate::dump::FunctionId;
use crate::found::Found;
use crate::printed::PrintedFunction;

/// The offset, the rule and the cause of a finding that a document marks for the first time.
pub(crate) type NewFinding = (usize, &'static Rule, Arc<Cause>);

#[derive(Default)]
pub(crate) struct Hazards {
    pub of_modules: ModuleHazards,
    barrier_functions: BarrierFunctions,
    /// As of each function's latest print.
    barriers: HashMap<FunctionId, Barriers>,
}

/// What one change to a function does to its hazards.
pub(crate) struct HazardChanges {
    pub gained: Vec<&'static Rule>,
    pub lost: Vec<&'static Rule>,
    pub first_marked: Vec<NewFinding>,
}

impl Hazards {
    pub fn leave_module(&mut self) {
        self.barrier_functions.clear();
    }

    /// Takes the functions of each dump, before any of them alone.
    pub fn add_dump(&mut self, functions: &[PrintedFunction]) {
        self.barrier_functions.add(functions);
    }

    /// Replaces a function's `hazards` with those of its new text.
    pub fn add_version(
        &mut self,
        id: FunctionId,
        hazards: &mut Vec<Hazard>,
        printed: &PrintedFunction,
        cause: &Arc<Cause>,
    ) -> HazardChanges {
        let rule = &divergent_barrier::RULE;
        let calls = self.barrier_functions.divergent_calls(printed);
        let at_calls = calls.iter().map(|(span, message)| Found::of(rule, message, printed.defined.item, *span));
        let found: Vec<Found> = printed.found.iter().copied().chain(at_calls).collect();
        let barriers =
            Barriers::of(printed, &self.barrier_functions, found.iter().filter(|it| it.rule == rule).count());
        let provenance = barriers.provenance(self.barriers.insert(id, barriers).unwrap_or_default());
        let original = hazards.iter().find(|it| it.rule == rule && provenance == Provenance::CopyOfDivergent);
        let original = original.map(|hazard| hazard.cause.clone());
        let is_revealed = |it: &Found| it.rule == rule && provenance != Provenance::CopyOfSound && !cause.is_unknown();
        let cause_of = |found: &Found| match is_revealed(found) {
            true => original.clone().unwrap_or_else(|| Arc::new(Cause::revealed(&cause.shown))),
            false => cause.clone(),
        };
        let matched = matching::carry_over(hazards, &found, printed.language(), cause_of);
        let new = matched.new.iter().map(|&index| &found[index]);
        let marked = matched.first_marked.into_iter();
        HazardChanges {
            gained: new.filter(|found| !is_revealed(found)).map(|found| found.rule).collect(),
            lost: matched.lost,
            first_marked: marked.map(|(index, cause)| (found[index].offset(), found[index].rule, cause)).collect(),
        }
    }
}
