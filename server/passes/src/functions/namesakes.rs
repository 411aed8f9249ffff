//! Which function a print is of, where several have its name.
//!
//! LLVM runs on one module at a time, which its dumps name. MLIR runs on many, and a function printed alone does not
//! say which it is from, so there the text decides.

use std::sync::Arc;

use cyclens_syntax::prints;
use foldhash::HashMap;

use super::function::Function;
use crate::dump::{Dump, FunctionId, ModuleId};

#[derive(Default)]
pub(super) struct Namesakes {
    by_name: HashMap<Arc<str>, Vec<FunctionId>>,
    /// By the first function of the name.
    by_module: HashMap<(FunctionId, ModuleId), FunctionId>,
    seen: HashMap<FunctionId, Seen>,
}

/// What an MLIR function is recognised by, as one dump prints it.
pub(super) struct Features {
    /// None if it is printed alone.
    pub module: Option<ModuleId>,
    pub module_has_name: bool,
    pub arity: usize,
    /// It names a function that the log has printed.
    pub has_callee: bool,
    pub lines: Lines,
}

/// The features of one function's earlier prints.
struct Seen {
    latest: Features,
    /// Its first prints since it was last printed at another level, where a nested pipeline starts over.
    first: Vec<(Dump, Lines)>,
}

/// The lines at the start of a function, as a set of hashes that leave out the names of values.
#[derive(Clone)]
pub(super) struct Lines(Arc<[u32]>);

impl Lines {
    pub fn of(text: &str) -> Lines {
        const SAMPLE: usize = 1 << 13;
        let mut hashes: Vec<u32> = prints::nameless_lines(&text[..text.floor_char_boundary(SAMPLE)]).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Lines(hashes.into())
    }

    fn has(&self, line: &u32) -> bool {
        self.0.binary_search(line).is_ok()
    }

    /// The share of their lines that both have.
    fn likeness(&self, other: &Lines) -> f32 {
        let shared = self.0.iter().filter(|line| other.has(line)).count();
        shared as f32 / (self.0.len() + other.0.len() - shared).max(1) as f32
    }
}

impl Seen {
    /// Whether a print is rather of another function at a pass that this one has been through: it has lines that this
    /// one had neither then nor now, lacks some that it had, and is no closer to it now than it was then.
    fn is_other(&self, dump: &Dump, lines: &Lines) -> bool {
        let Some((then_dump, then)) = self.first.iter().find(|(earlier, _)| earlier.has_banner_of(dump)) else {
            return false;
        };
        let now = &self.latest.lines;
        let is_far = lines.likeness(now) < 0.5;
        let gains = lines.0.iter().any(|line| !then.has(line) && !now.has(line));
        let loses = then.0.iter().any(|line| !lines.has(line) && (is_far || now.has(line)));
        let is_repeat = self.first.last().is_some_and(|(last, _)| last == then_dump) && then.0 == now.0;
        // An inliner runs one pass again and again on a function whose calls it replaces.
        let goes_back = if is_repeat { !self.latest.has_callee } else { lines.likeness(then) >= lines.likeness(now) };
        gains && loses && goes_back
    }
}

impl Namesakes {
    const MOST_COMPARED: usize = 64;
    const MOST_FIRST_PRINTS: usize = 4;
    /// On one thread, a pipeline runs to its end on one function before it takes the next.
    const BONUS_OF_CURRENT: f32 = 0.25;

    pub fn add(&mut self, name: &Arc<str>, id: FunctionId) {
        self.by_name.entry(name.clone()).or_default().push(id);
    }

    pub fn set_module(&mut self, name: &str, module: ModuleId, id: FunctionId) {
        self.by_module.extend(self.by_name.get(name).map(|namesakes| ((namesakes[0], module), id)));
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Whether the namesake before the latest belongs to an earlier run of the compiler.
    pub fn has_finished(&self, functions: &[Function], name: &str) -> bool {
        let earlier = self.by_name.get(name).and_then(|namesakes| namesakes.iter().rev().nth(1));
        earlier.is_some_and(|&id| functions[id].is_finished)
    }

    /// The function of that module, or else the latest that is not known to be of another.
    pub fn by_module(&self, functions: &[Function], name: &str, module: Option<ModuleId>) -> Option<FunctionId> {
        let namesakes = self.by_name.get(name)?;
        let latest = namesakes.last().copied().filter(|&id| module.is_none() || functions[id].module.is_none());
        module.and_then(|module| self.by_module.get(&(namesakes[0], module)).copied()).or(latest)
    }

    /// None if it is a function that the log has not printed yet.
    pub fn by_text(
        &self,
        functions: &[Function],
        name: &str,
        features: &Features,
        dump: &Dump,
        current: Option<FunctionId>,
    ) -> Option<FunctionId> {
        let namesakes = self.by_name.get(name)?;
        let of_module = features.module.and_then(|module| self.by_module.get(&(namesakes[0], module)));
        let ids = namesakes.iter().rev().take(Self::MOST_COMPARED).chain(of_module).copied();
        let fits = |&(id, seen): &(FunctionId, &Seen)| {
            // A pass on one function keeps its parameters, and no pass prints a function twice.
            let fits = match features.module {
                None => seen.latest.arity == features.arity,
                Some(module) => functions[id].module.is_none_or(|own| own == module),
            };
            fits && functions[id].last_seen != *dump
        };
        let rank = |&(id, seen): &(FunctionId, &Seen)| {
            let likeness = features.lines.likeness(&seen.latest.lines);
            let has_pass_ahead = !functions[id].last_seen.has_banner_of(dump);
            let is_current = current == Some(id) && has_pass_ahead && features.module.is_none();
            let score = likeness + if is_current { Self::BONUS_OF_CURRENT } else { 0.0 };
            (!seen.is_other(dump, &features.lines), likeness == 1.0, score.to_bits(), has_pass_ahead, !id)
        };
        let (id, seen) = ids.filter_map(|id| Some((id, self.seen.get(&id)?))).filter(fits).max_by_key(rank)?;
        // A dump of the module has shown every function that there is.
        let is_sure = functions[id].module.is_some() && (features.module.is_none() || features.module_has_name);
        (is_sure || !seen.is_other(dump, &features.lines)).then_some(id)
    }

    /// The lines of the latest function of a name, if `is_same` says that its text has not changed.
    pub fn known_lines(&self, name: &str, is_same: impl Fn(FunctionId) -> bool) -> Option<Lines> {
        let id = self.by_name.get(name)?.last().filter(|&&id| is_same(id))?;
        Some(self.seen.get(id)?.latest.lines.clone())
    }

    pub fn set_features(&mut self, id: FunctionId, dump: &Dump, features: Features) {
        let earlier = self.seen.remove(&id).filter(|seen| seen.latest.module.is_some() == features.module.is_some());
        let mut first = earlier.map(|seen| seen.first).unwrap_or_default();
        if first.len() < Self::MOST_FIRST_PRINTS && first.iter().all(|(earlier, _)| !earlier.has_banner_of(dump)) {
            first.push((dump.clone(), features.lines.clone()));
        }
        self.seen.insert(id, Seen { latest: features, first });
    }
}
