//! The findings of the rules that read a whole module, and any others outside the bodies of functions.
//!
//! Most dumps leave out what these are about, so one that is missing has not gone.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::NewFinding;
use super::matching::{Hazard, carry_over};
use crate::cause::Cause;
use crate::dump::ModuleId;
use crate::found::Found;

#[derive(Default)]
pub(crate) struct ModuleHazards(HashMap<(Option<ModuleId>, u64), Subject>);

/// The hazards of one rule about one name.
#[derive(Default)]
struct Subject {
    hazards: Vec<Hazard>,
    last_seen: usize,
}

impl ModuleHazards {
    /// Gives those that are new.
    pub fn add(
        &mut self,
        found: Vec<Found>,
        module: Option<ModuleId>,
        position: usize,
        cause_at: impl Fn(usize) -> Arc<Cause>,
    ) -> Vec<NewFinding> {
        let mut by_subject: BTreeMap<u64, Vec<Found>> = BTreeMap::new();
        found.into_iter().for_each(|found| by_subject.entry(found.subject()).or_default().push(found));
        let mut new = Vec::new();
        for (key, found) in by_subject {
            let subject = self.0.entry((module, key)).or_default();
            subject.last_seen = position;
            let (cause, language) = (std::cell::LazyCell::new(|| cause_at(found[0].offset())), found[0].item.language);
            let matched = carry_over(&mut subject.hazards, &found, language, |_| cause.clone());
            new.extend(matched.new.iter().map(|&index| (found[index].offset(), found[index].rule, cause.clone())));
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
