//! Each function's way through the dumps of a log.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cyclens_db::summary::FlowCounts;
use cyclens_db::{Module, Rule, Snapshot};
use cyclens_syntax::{Banner, Contents, Language, Moment, names};
use foldhash::HashMap;

use crate::cause::{Cause, Dump, Suspects};
use crate::change::Change;
use crate::hazards::{self, Found, Hazard};
use crate::printed::{Printed, PrintedFunction};

/// An index into [`History::functions`].
pub type FunctionId = usize;

/// Tells apart the modules of a log, whose functions may share names.
type ModuleId = usize;

#[derive(Default)]
pub struct History {
    /// In the order of their first dumps.
    pub functions: Vec<Function>,
    /// Some dumps are differences, which are not read.
    pub has_differences: bool,
    by_name: HashMap<Box<str>, Vec<FunctionId>>,
    by_module: HashMap<(FunctionId, ModuleId), FunctionId>,
    module_ids: HashMap<Box<str>, ModuleId>,
    /// The position of the latest dump of the whole of each module, and under None, of any.
    last_whole: HashMap<Option<ModuleId>, usize>,
    /// The LLVM module whose functions are being printed.
    source: Option<ModuleId>,
    /// The function that the pipeline is at. Not every loop pass names it.
    current: Option<FunctionId>,
    others: HashMap<(Option<ModuleId>, u64), Subject>,
    /// The passes since the latest dump of a whole module.
    since_whole: Suspects,
}

pub struct Function {
    /// With no sigil or quotes.
    pub name: Box<str>,
    /// As a message names it: `@main`.
    pub label: String,
    /// Its first dump, then each that changed its counts.
    pub changes: Vec<Change>,
    /// Those of its latest dump.
    pub hazards: Vec<Hazard>,
    /// A dump after its last complete one, in which it is cut off.
    pub cut_off: Option<Dump>,
    module: Option<ModuleId>,
    arity: Option<usize>,
    last_seen: usize,
    suspects: Suspects,
}

/// The hazards of one rule about one name, outside any function's body.
#[derive(Default)]
struct Subject {
    hazards: Vec<Hazard>,
    last_seen: usize,
}

/// A function that a dump prints in full.
pub struct Sighting {
    pub function: FunctionId,
    pub counts: FlowCounts,
    pub(crate) text: Range<usize>,
    pub(crate) name: Range<usize>,
    /// Its index in the function's changes, if it made one.
    pub(crate) change: Option<usize>,
}

/// What one dump adds to a history.
pub(crate) struct Step {
    pub dump: Dump,
    pub sightings: Vec<Sighting>,
    /// The function that its pass ran on.
    pub subject: Option<FunctionId>,
    /// The offset and rule of each finding that is new.
    pub new_findings: Vec<(usize, &'static Rule, Arc<Cause>)>,
}

impl History {
    /// Whether a later dump of its whole module lacks a function.
    pub fn is_deleted(&self, function: &Function) -> bool {
        self.is_gone(function.module, function.last_seen)
    }

    /// The hazards that remain outside the bodies of functions, oldest first.
    pub fn module_hazards(&self) -> Vec<&Hazard> {
        let remaining = self.others.iter().filter(|((module, _), subject)| !self.is_gone(*module, subject.last_seen));
        let mut hazards: Vec<&Hazard> = remaining.flat_map(|(_, subject)| &subject.hazards).collect();
        hazards.sort_by_key(|hazard| (hazard.cause.dump().position, &hazard.message));
        hazards
    }

    fn is_gone(&self, module: Option<ModuleId>, last_seen: usize) -> bool {
        self.last_whole.get(&module).is_some_and(|&whole| last_seen < whole)
    }

    /// Adds the dumps of a text. `position` must rise with each; `is_end` says that nothing follows the text.
    pub(crate) fn add_all(
        &mut self,
        snapshot: &Snapshot,
        is_end: bool,
        position: impl Fn(Module) -> usize,
        mut on_step: impl FnMut(Step),
    ) {
        let mut findings = snapshot.module_findings().peekable();
        let count = snapshot.modules().len();
        for module in snapshot.modules() {
            let own = std::iter::from_fn(|| findings.next_if(|(owner, _)| owner.index == module.index));
            let linked = own.filter_map(|(_, it)| Found::new(it, module.item_of(it.at), it.at.span)).collect();
            if let Some(banner) = module.banner() {
                let printed = Printed::read(module, linked, is_end && module.index + 1 == count);
                on_step(self.add(&banner, position(module), printed));
            }
        }
    }

    fn add(&mut self, banner: &Banner, position: usize, printed: Printed) -> Step {
        let dump = Dump { position, moment: banner.moment, pass: (*banner.pass).into() };
        let mut step = Step { dump, sightings: Vec::new(), subject: None, new_findings: Vec::new() };
        self.source = printed.source.map(|name| self.module_id(name)).or(self.source);
        self.has_differences |= printed.contents == Contents::Difference;
        if banner.moment != Moment::Never {
            printed.functions.iter().for_each(|function| self.add_function(function, &mut step));
            self.add_others(printed.others, &mut step);
            if printed.whole_modules.is_empty() {
                self.since_whole.add(&step.dump);
            } else {
                self.since_whole.restart(&step.dump);
            }
            for name in printed.whole_modules {
                let module = Some(self.module_id(name));
                self.last_whole.extend([(module, position), (None, position)]);
            }
        }
        let only = if let [only] = &step.sightings[..] { Some(only.function) } else { None };
        step.subject = only.or_else(|| self.named(banner.function()?));
        self.current = step.subject.or(self.current);
        let is_partial = matches!(printed.contents, Contents::Fragment | Contents::Difference) || printed.is_empty;
        if is_partial && banner.moment != Moment::Never && !banner.is_on_module() {
            step.subject = self.current;
            self.current.inspect(|&id| self.functions[id].suspects.add(&step.dump));
        }
        step
    }

    fn add_function(&mut self, printed: &PrintedFunction, step: &mut Step) {
        let (defined, dump) = (printed.defined, &step.dump);
        let (language, counts) = (defined.item.snapshot.language, defined.definition.counts);
        let name = names::bare(defined.spelling(), language);
        let module = if language == Language::Llvm { self.source } else { printed.module.map(|it| self.module_id(it)) };
        let arity =
            (language == Language::Mlir).then(|| defined.item.text_at(defined.definition.header).matches('%').count());
        let id = match self.find(&name, module, counts, arity) {
            // No pass prints a function twice.
            Some(id) if self.functions[id].last_seen == dump.position => return,
            Some(id) if printed.is_broken => {
                self.functions[id].suspects.add(dump);
                self.functions[id].cut_off = Some(dump.clone());
                return;
            }
            None if printed.is_broken => return,
            Some(id) => id,
            None => self.new_function(&name, defined.label()),
        };
        if let Some(module) = module.filter(|_| self.functions[id].module.is_none()) {
            self.functions[id].module = Some(module);
            self.by_module.insert((self.by_name[&*name][0], module), id);
        }
        let was_absent = module.is_some() && self.last_whole.contains_key(&module);
        let function = &mut self.functions[id];
        let before = function.changes.last().map(|change| change.after);
        let cause = std::cell::LazyCell::new(|| {
            Arc::new(match before {
                None if !was_absent || dump.moment != Moment::After => Cause::Unknown(dump.clone()),
                _ => function.suspects.blame(dump),
            })
        });
        for index in hazards::carry_over(&mut function.hazards, &printed.found, || cause.clone()) {
            step.new_findings.push((printed.found[index].offset(), printed.found[index].rule, cause.clone()));
        }
        let change = (before != Some(counts)).then_some(function.changes.len());
        function.changes.extend(change.map(|_| Change { cause: cause.clone(), before, after: counts }));
        drop(cause);
        function.suspects.restart(dump);
        (function.last_seen, function.cut_off, function.arity) = (dump.position, None, arity);
        let (text, name) = (defined.item.range(defined.definition.span), defined.item.range(defined.definition.name));
        step.sightings.push(Sighting { function: id, counts, text, name, change });
    }

    /// Most dumps leave out what these findings are about, so one that is missing has not gone.
    fn add_others(&mut self, found: Vec<Found>, step: &mut Step) {
        let mut by_subject: BTreeMap<u64, Vec<Found>> = BTreeMap::new();
        found.into_iter().for_each(|found| by_subject.entry(found.subject()).or_default().push(found));
        let dump = &step.dump;
        let is_first = !self.last_whole.contains_key(&self.source);
        for (key, found) in by_subject {
            let subject = self.others.entry((self.source, key)).or_default();
            subject.last_seen = dump.position;
            let cause = || if is_first { Cause::Unknown(dump.clone()) } else { self.since_whole.blame(dump) };
            for index in hazards::carry_over(&mut subject.hazards, &found, || Arc::new(cause())) {
                step.new_findings.push((
                    found[index].offset(),
                    found[index].rule,
                    subject.hazards[index].cause.clone(),
                ));
            }
        }
    }

    fn module_id(&mut self, name: &str) -> ModuleId {
        let next = self.module_ids.len();
        self.module_ids.get(name).copied().unwrap_or_else(|| *self.module_ids.entry(name.into()).or_insert(next))
    }

    fn new_function(&mut self, name: &str, label: String) -> FunctionId {
        let id = self.functions.len();
        self.by_name.entry(name.into()).or_default().push(id);
        let (changes, hazards, cut_off, module, arity, last_seen, suspects) = Default::default();
        self.functions.push(Function {
            name: name.into(),
            label,
            changes,
            hazards,
            cut_off,
            module,
            arity,
            last_seen,
            suspects,
        });
        id
    }

    /// The function that a banner names.
    fn named(&self, name: &str) -> Option<FunctionId> {
        self.find(name, self.source, FlowCounts::default(), None)
    }

    fn find(
        &self,
        name: &str,
        module: Option<ModuleId>,
        counts: FlowCounts,
        arity: Option<usize>,
    ) -> Option<FunctionId> {
        const MOST_COMPARED: usize = 16;
        let namesakes = self.by_name.get(name)?;
        let latest = namesakes.iter().copied().rev().take(MOST_COMPARED);
        let has_arity = |&id: &FunctionId| arity.is_none() || self.functions[id].arity == arity;
        let Some(module) = module else {
            // Printed alone, it does not say which module it is from. But a pass on one function keeps its
            // parameters, and most passes leave the counts as they were.
            let likeness = |&id: &FunctionId| {
                let function = &self.functions[id];
                (function.changes.last().is_some_and(|change| change.after == counts), function.last_seen)
            };
            return latest.filter(has_arity).max_by_key(likeness);
        };
        let homeless = || latest.filter(|&id| self.functions[id].module.is_none()).max_by_key(has_arity);
        self.by_module.get(&(namesakes[0], module)).copied().or_else(homeless)
    }
}
