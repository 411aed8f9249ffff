//! Each function's way through the dumps of a log.

use std::hash::BuildHasher;
use std::sync::Arc;

use cyclens_db::{Module, Snapshot};
use cyclens_rules::gpu::divergent_barrier;
use cyclens_syntax::{Banner, Contents, Language, Moment, Outcome, names};
use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::barriers::{Barriers, Provenance, Waiters};
use crate::blame::{Births, Cause, Fragments, Gaps, Likelihood, NestedPipelines, Suspects};
use crate::change::Change;
use crate::dump::{Dump, ModuleId};
use crate::ending::{Ending, LastPass};
use crate::function::{Function, FunctionId};
use crate::hazards::{self, Found, Hazard, ModuleHazards};
use crate::namesakes::{Lines, Look, Namesakes};
use crate::printed::{Printed, PrintedFunction, Reach};
use crate::step::{FunctionPrint, ModulePrint, Step};

#[derive(Default)]
pub struct History {
    /// In the order of their first dumps.
    pub functions: Vec<Function>,
    /// Some dumps are differences, which are not read.
    pub has_differences: bool,
    pub(crate) ending: Ending,
    nested: NestedPipelines,
    gaps: Gaps,
    waiters: Waiters,
    namesakes: Namesakes,
    /// The position of the latest dump of the whole of each module, and under None, of any.
    last_whole: HashMap<Option<ModuleId>, usize>,
    /// The LLVM module whose functions are being printed.
    source: Option<ModuleId>,
    /// The function that the pipeline is at. Not every loop pass names it.
    current: Option<FunctionId>,
    fragments: Fragments,
    births: Births,
    module_hazards: ModuleHazards,
    /// The passes since the latest dump of a whole module.
    since_whole: Suspects,
    /// The passes that ran on the whole module and did not print it.
    on_all: Suspects,
    /// The passes since the latest full print that do not say which function they ran on.
    unplaced: Suspects,
}

impl History {
    /// Whether a later dump of its whole module lacks a function.
    pub fn is_deleted(&self, function: &Function) -> bool {
        !function.is_finished && self.is_gone(function.module, function.last_seen.position)
    }

    /// The hazards that remain outside the bodies of functions, oldest first.
    pub fn module_hazards(&self) -> Vec<&Hazard> {
        self.module_hazards.remaining(|module, last_seen| !self.is_gone(module, last_seen))
    }

    /// None if the log names no pass.
    pub fn last_pass(&self) -> Option<LastPass> {
        self.ending.last_pass()
    }

    /// The first position whose causes may still gain a suspect.
    pub(crate) fn first_unsettled(&self) -> Option<usize> {
        self.nested.first_unsettled().into_iter().chain(self.gaps.first_unsettled()).min()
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
        let count = snapshot.modules().len();
        for module in snapshot.modules() {
            if let Some(banner) = module.banner() {
                let printed = Printed::read(module, is_end && module.index + 1 == count);
                on_step(self.add(&banner, position(module), printed));
            }
        }
        if is_end {
            self.gaps.settle();
        }
    }

    fn add(&mut self, banner: &Banner, position: usize, printed: Printed) -> Step {
        let mut step = Step::new(Dump { position, moment: banner.moment, pass: (*banner.pass).into() });
        self.has_differences |= printed.contents == Contents::Difference;
        let is_whole = !printed.whole_modules.is_empty();
        let is_on_module = is_whole || printed.source.is_some() || banner.is_on_module();
        let is_partial = printed.contents != Contents::Ir || printed.is_empty || printed.unselected.is_some();
        let is_mlir = printed.language.has_dialects();
        self.gaps.add_banner(banner, &step.dump, is_mlir);
        if banner.outcome == Outcome::FilteredOut || is_partial && banner.moment != Moment::Never {
            self.add_partial(banner, &printed, &mut step);
        } else if banner.moment != Moment::Never {
            if is_mlir {
                self.nested.enter(&step.dump, is_whole && banner.function().is_none());
            }
            self.add_full(banner, printed, &mut step);
            step.causes().for_each(|cause| self.gaps.add_cause(cause));
        }
        let subject = step.subject.filter(|_| !is_on_module).map(|id| self.functions[id].name.clone());
        let function = banner.function().map(Arc::from).or(subject);
        self.ending.add(banner, &step.dump, function, step.subject.filter(|_| is_mlir && !is_whole));
        step
    }

    /// A pass ran, and printed only a loop or a region, or nothing at all.
    fn add_partial(&mut self, banner: &Banner, printed: &Printed, step: &mut Step) {
        let dump = &step.dump;
        let is_fragment = printed.contents == Contents::Fragment;
        let likelihood = if is_fragment { Likelihood::Remote } else { Likelihood::Unprinted };
        self.since_whole.add(dump, Likelihood::Remote);
        if banner.is_on_module() || banner.is_on_component() {
            self.births.add_maker(dump);
        }
        if banner.is_on_module() || banner.functions().any(|name| name == "...") {
            return self.on_all.add_latest(dump, likelihood);
        }
        let names = printed.unselected.into_iter().chain(banner.functions().filter(|_| printed.unselected.is_none()));
        let mut subjects: Vec<FunctionId> = names.filter_map(|name| self.named(name)).collect();
        if subjects.is_empty() {
            // It is the last pass on one function, or the first on the next.
            subjects.extend(self.current);
            self.unplaced.add(dump, Likelihood::Remote);
        }
        subjects.iter().for_each(|&id| self.functions[id].suspects.add(dump, likelihood));
        step.subject = subjects.first().copied().filter(|_| subjects.len() == 1);
        if step.subject.is_some() && step.subject != self.current {
            self.current = step.subject;
            self.fragments.restart(None);
        }
        if is_fragment {
            self.fragments.add(dump, printed.first_text);
        }
    }

    fn add_full(&mut self, banner: &Banner, mut printed: Printed, step: &mut Step) {
        printed.mark_bystanders(banner);
        if printed.source.is_some() && printed.source != self.source {
            self.source = printed.source;
            self.births.leave_module();
            self.waiters.clear();
        }
        self.waiters.add(&printed.functions);
        let ids: Vec<_> = printed.functions.iter().map(|it| self.add_function(it, &printed, step)).collect();
        let dump = step.dump.clone();
        let only = step.prints.first().filter(|_| step.prints.len() == 1).map(|print| print.function);
        step.subject = only.or_else(|| self.named(banner.function()?));
        self.current = step.subject.or(self.current);
        if let Some(index) = ids.iter().position(|&id| id.is_some() && id == self.current) {
            self.fragments.restart(Some((dump.clone(), printed.functions[index].text())));
        }
        if !step.prints.is_empty() {
            self.unplaced.clear();
        }
        let is_first = !self.last_whole.contains_key(&self.source);
        let blame = |suspects: &Suspects| match is_first {
            true => Arc::new(Cause::unknown(&dump)),
            false => Arc::new(suspects.clone().blame(&dump)),
        };
        // A finding that a function shows when it is printed alone is not one that needs the whole module.
        let cause_at = |offset: usize| {
            let print = step.prints.iter().find(|it| printed.whole_modules.is_empty() && it.text.contains(&offset));
            print.and_then(|print| print.cause.clone()).unwrap_or_else(|| blame(&self.since_whole))
        };
        let new = self.module_hazards.add(printed.others, self.source, dump.position, cause_at);
        step.new_findings.extend(new);
        if printed.whole_modules.is_empty() {
            self.since_whole.add(&dump, Likelihood::Remote);
            if banner.is_on_component() {
                self.births.add_maker(&dump);
            }
            return;
        }
        let bodies = printed.functions.iter().map(PrintedFunction::range).collect();
        let (cause, cause_of_deletion) = (blame(&self.since_whole), blame(self.births.makers()));
        step.module = Some(ModulePrint { end: printed.end, bodies, cause, cause_of_deletion });
        self.since_whole.restart(&dump);
        self.births.restart(&dump);
        if self.is_past_ir(&printed.functions) {
            self.births.add_maker(&dump);
        }
        for module in printed.whole_modules {
            self.last_whole.extend([(Some(module), dump.position), (None, dump.position)]);
        }
    }

    /// Whether the module's first function has gone on into Machine IR.
    fn is_past_ir(&self, printed: &[PrintedFunction]) -> bool {
        let first = printed.first().and_then(|first| self.named(&first.name()));
        first.map(|id| &self.functions[id]).is_some_and(|it| !it.is_finished && is_out_of_date(it, &printed[0]))
    }

    /// None if the print tells nothing of the function as it is now.
    fn add_function(&mut self, printed: &PrintedFunction, all: &Printed, step: &mut Step) -> Option<FunctionId> {
        let (name, dump, text) = (printed.name(), &step.dump, printed.text());
        let hash = FixedState::default().hash_one(&*text);
        let (module, look) = match printed.language() {
            Language::Llvm | Language::Mir => (self.source, None),
            Language::Mlir => (printed.module_id(), Some(self.look_of(printed, &name, hash))),
        };
        let known = match &look {
            Some(look) => self.namesakes.by_text(&self.functions, &name, look, dump, self.current),
            None => self.continued(&name, printed, dump),
        };
        let id = match known {
            Some(id) if self.functions[id].last_seen.position == dump.position => return None,
            // A pass on all the machine functions prints the module's IR instead of them.
            Some(id) if is_out_of_date(&self.functions[id], printed) => {
                self.functions[id].suspects.add(dump, Likelihood::Unprinted);
                self.functions[id].last_seen = dump.clone();
                return None;
            }
            Some(id) if printed.is_broken => {
                self.functions[id].suspects.add(dump, Likelihood::Unprinted);
                self.functions[id].cut_off = Some(dump.clone());
                return None;
            }
            Some(id) => id,
            None if printed.is_broken || self.is_past_ir(&all.functions) => return None,
            None => {
                let function = Function::new(&name, printed.defined.label(), printed.language(), dump);
                self.namesakes.add(&function.name, self.functions.len());
                self.functions.push(function);
                self.functions.len() - 1
            }
        };
        if let Some(module) = module.filter(|_| self.functions[id].module.is_none()) {
            self.functions[id].module = Some(module);
            self.namesakes.set_module(&name, module, id);
        }
        if printed.reach != Reach::Other {
            self.gaps.add_print(id, dump, printed.language());
        }
        let (counts, text, name) = (printed.defined.definition.counts, printed.range(), printed.name_range());
        let mut print = FunctionPrint { function: id, counts, text, name, cause: None, change: None };
        if self.functions[id].versions.hash() != Some(hash) {
            self.add_version(printed, hash, &mut print, step);
        }
        let function = &mut self.functions[id];
        function.versions.set_scope(printed.is_in_module);
        function.suspects.restart(&step.dump);
        if printed.reach == Reach::Other {
            function.suspects.clear();
        }
        (function.last_seen, function.cut_off, function.language) = (step.dump.clone(), None, printed.language());
        if let Some(look) = look {
            self.namesakes.set_look(id, &step.dump, look);
        }
        step.prints.push(print);
        Some(id)
    }

    fn look_of(&self, printed: &PrintedFunction, name: &str, hash: u64) -> Look {
        let item = printed.defined.item;
        let known = self.namesakes.known_lines(name, |id| self.functions[id].versions.hash() == Some(hash));
        let mut callees = printed.references();
        Look {
            module: printed.module_id(),
            module_has_name: printed.module.is_some_and(|name| !name.is_empty()),
            arity: item.text_at(printed.defined.definition.header).matches('%').count(),
            has_callee: callees.any(|it| self.namesakes.has(&names::bare(item.text_at(it.span), Language::Mlir))),
            lines: known.unwrap_or_else(|| Lines::of(&printed.text())),
        }
    }

    /// The LLVM function that a print goes on with. None where the compiler has started over.
    fn continued(&mut self, name: &str, printed: &PrintedFunction, dump: &Dump) -> Option<FunctionId> {
        let id = self.named(name)?;
        let function = &mut self.functions[id];
        let is_restart = is_out_of_date(function, printed) && function.first_dump.has_banner_of(dump);
        function.is_finished = is_restart || dump.moment == Moment::Start && function.last_seen != *dump;
        (!function.is_finished).then_some(id)
    }

    /// The function that a banner names.
    fn named(&self, name: &str) -> Option<FunctionId> {
        self.namesakes.by_module(&self.functions, name, self.source)
    }

    /// Takes a print whose text is not that of the one before.
    fn add_version(&mut self, printed: &PrintedFunction, hash: u64, print: &mut FunctionPrint, step: &mut Step) {
        let (id, dump) = (print.function, &step.dump);
        let cause = Arc::new(self.blame(id, printed, dump));
        let function = &mut self.functions[id];
        let lines = memchr::memchr_iter(b'\n', printed.text().as_bytes()).count() as u32 + 1;
        match printed.language() {
            Language::Llvm => printed.references().for_each(|it| self.births.add_mention(it.key, &cause)),
            Language::Mlir if printed.reach != Reach::Module && !cause.is_unknown() => {
                if dump.moment == Moment::After && function.last_seen.moment != Moment::Before {
                    self.nested.add_unsettled(&cause, lines > function.versions.lines());
                }
            }
            Language::Mlir | Language::Mir => {}
        }
        function.versions.add(cause.dump(), hash, lines, printed.is_in_module);
        let rule = &divergent_barrier::RULE;
        let calls = self.waiters.divergent_calls(printed);
        let at_calls = calls.iter().map(|(span, message)| Found::of(rule, message, printed.defined.item, *span));
        let found: Vec<Found> = printed.found.iter().copied().chain(at_calls).collect();
        let barriers = Barriers::of(printed, &self.waiters, found.iter().filter(|it| it.rule == rule).count());
        let provenance = barriers.provenance(std::mem::replace(&mut function.barriers, barriers));
        let original = function.hazards.iter().find(|it| it.rule == rule && provenance == Provenance::CopyOfDivergent);
        let original = original.map(|hazard| hazard.cause.clone());
        let is_revealed = |it: &Found| it.rule == rule && provenance != Provenance::CopyOfSound && !cause.is_unknown();
        let cause_of = |found: &Found| match is_revealed(found) {
            true => original.clone().unwrap_or_else(|| Arc::new(Cause::revealed(dump))),
            false => cause.clone(),
        };
        let turnover = hazards::carry_over(&mut function.hazards, &found, printed.language(), cause_of);
        let new = turnover.new.iter().map(|&index| &found[index]);
        let marked = turnover.first_marked.into_iter();
        step.new_findings.extend(marked.map(|(index, cause)| (found[index].offset(), found[index].rule, cause)));
        let (gained, lost) =
            (new.filter(|found| !is_revealed(found)).map(|found| found.rule).collect::<Vec<_>>(), turnover.lost);
        let before = function.counts();
        if before != Some(print.counts) || !gained.is_empty() || !lost.is_empty() {
            print.change = Some(function.changes.len());
            function.changes.push(Change { cause: cause.clone(), before, after: print.counts, gained, lost });
        }
        function.last_cause = Some(cause.clone());
        print.cause = Some(cause);
    }

    /// The passes that surely ran on a function since its latest print.
    pub(crate) fn suspects_of(&self, id: FunctionId) -> Suspects {
        let mut suspects = self.functions[id].suspects.clone();
        suspects.add_since(&self.on_all, self.functions[id].last_seen.position);
        suspects
    }

    fn blame(&self, id: FunctionId, printed: &PrintedFunction, shown: &Dump) -> Cause {
        let function = &self.functions[id];
        let Some(before) = function.counts() else { return self.blame_for_birth(function, printed, shown) };
        let mut suspects = self.suspects_of(id);
        suspects.add_since(&self.unplaced, 0);
        let after = printed.defined.definition.counts;
        // A pass on a loop or a region is no likely maker of an irreducible cycle, whatever else it did.
        if self.current == Some(id) && before != after && after.irreducible <= before.irreducible {
            self.fragments.reshapers().into_iter().for_each(|dump| suspects.add(dump, Likelihood::Seen));
        }
        self.nested.enclosing(shown, !suspects.is_empty()).inspect(|dump| suspects.add(dump, Likelihood::Unprinted));
        if printed.reach == Reach::Other { suspects.blame_without(shown) } else { suspects.blame(shown) }
    }

    fn blame_for_birth(&self, function: &Function, printed: &PrintedFunction, shown: &Dump) -> Cause {
        let is_new_run = shown.moment == Moment::Start || self.namesakes.has_finished(&self.functions, &function.name);
        let key = printed.defined.definition.key;
        let mut stems = function.name.rmatch_indices('.').take(8).map(|(dot, _)| &function.name[..dot]);
        let parent = stems.find_map(|stem| self.named(stem)).map(|id| &self.functions[id]);
        let whole = function.module.and_then(|module| self.last_whole.get(&Some(module))).copied();
        // With no dump of the module, it takes both signs to tell that the function is new.
        let of_parent = parent.map(|it| it.first_dump.position).filter(|&at| self.births.mention(key, at).is_some());
        let Some(absent) = whole.or(of_parent).filter(|_| !is_new_run) else { return Cause::unknown(shown) };
        let makers = self.births.suspects(key, absent, parent.and_then(|parent| parent.last_cause.as_deref()));
        // A pass that ran on the function did not make it.
        let is_maker_unprinted = makers.is_empty() && printed.reach != Reach::Module;
        let cause = makers.blame(shown);
        if is_maker_unprinted {
            cause.admit_gap();
        }
        cause
    }
}

/// Whether a print shows the IR of a function that has since become Machine IR.
fn is_out_of_date(function: &Function, printed: &PrintedFunction) -> bool {
    match (function.language, printed.language()) {
        (Language::Mir, Language::Llvm) => true,
        (Language::Llvm | Language::Mlir, _) | (Language::Mir, Language::Mir | Language::Mlir) => false,
    }
}
