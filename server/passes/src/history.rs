//! Each function's way through the dumps of a log.

use std::hash::BuildHasher;
use std::sync::Arc;

use cyclens_db::{Module, Snapshot};
use cyclens_syntax::{Banner, Contents, Moment, Outcome};
use foldhash::fast::FixedState;

use crate::blame::Blame;
use crate::change::Change;
use crate::diff_form::{DiffForm, Restored};
use crate::dump::{Dump, FunctionId};
use crate::ending::{Ending, LastPass};
use crate::functions::Functions;
use crate::hazards::{Hazard, Hazards};
use crate::printed::{Printed, PrintedFunction, Reach};
use crate::step::{FunctionPrint, ModulePrint, Step};

#[derive(Default)]
pub struct History {
    pub functions: Functions,
    pub(crate) blame: Blame,
    pub(crate) ending: Ending,
    hazards: Hazards,
    diff_form: DiffForm,
}

impl History {
    /// The hazards that remain outside the bodies of functions, oldest first.
    pub fn module_hazards(&self) -> Vec<&Hazard> {
        self.hazards.of_modules.remaining(|module, last_seen| !self.functions.is_gone(module, last_seen))
    }

    /// None if the log names no pass.
    pub fn last_pass(&self) -> Option<LastPass> {
        self.ending.last_pass()
    }

    /// Adds the dumps of a text. `position` must rise with each; `is_end` says that nothing follows the text.
    pub(crate) fn add_all(
        &mut self,
        snapshot: &Snapshot,
        is_end: bool,
        position: impl Fn(Module) -> usize,
        mut on_step: impl FnMut(&mut History, Step),
    ) {
        let count = snapshot.modules().len();
        for module in snapshot.modules() {
            let Some(banner) = module.banner() else { continue };
            let printed = Printed::read(module, is_end && module.index + 1 == count);
            if printed.contents == Contents::Difference {
                self.add_difference(&banner, position(module), module, &mut on_step);
            } else {
                if banner.moment == Moment::Start {
                    self.diff_form.start(&printed.functions);
                }
                let step = self.add(&banner, position(module), printed);
                on_step(self, step);
            }
        }
        if is_end {
            self.blame.finish();
        }
    }

    /// A dump of `-print-changed=diff` counts as one before its pass and one after it.
    fn add_difference(
        &mut self,
        banner: &Banner,
        position: usize,
        module: Module,
        on_step: &mut impl FnMut(&mut History, Step),
    ) {
        let sides = self.diff_form.restore(banner, &module.first_item().text);
        sides.named.iter().for_each(|(placeholder, name)| self.functions.rename(placeholder, name));
        let after = (if sides.after.is_empty() { Moment::Never } else { Moment::After }, sides.after);
        for (moment, side) in [(Moment::Before, sides.before), after] {
            if moment != Moment::Before || !side.is_empty() {
                let restored = Restored::read(side, &module.snapshot.settings);
                let printed = Printed::read(restored.module(), false).restored();
                let step = self.add(&Banner { moment, ..banner.clone() }, position, printed);
                on_step(self, Step { restored: Some(restored), ..step });
            }
        }
        sides.deleted.iter().for_each(|name| self.functions.remove(name));
    }

    fn add(&mut self, banner: &Banner, position: usize, printed: Printed) -> Step {
        let dump = Dump { position, moment: banner.moment, pass: (*banner.pass).into(), language: printed.language };
        let is_whole = !printed.whole_modules.is_empty();
        let is_on_module = is_whole || printed.source.is_some() || banner.is_on_module();
        self.blame.add_banner(banner, &dump, &printed);
        let mut step = Step::new(dump);
        if printed.is_full(banner) {
            self.add_full(banner, printed, &mut step);
        } else if banner.moment != Moment::Never || banner.outcome == Outcome::FilteredOut {
            step.subject = self.blame.add_partial(&mut self.functions, banner, &step.dump, &printed);
            step.is_fragment = printed.contents == Contents::Fragment;
        }
        let subject = step.subject.filter(|_| !is_on_module).map(|id| self.functions[id].name.clone());
        let thread = step.subject.filter(|_| step.dump.language.has_dialects() && !is_whole);
        self.ending.add(banner, &step.dump, banner.function().map(Arc::from).or(subject), thread);
        step
    }

    fn add_full(&mut self, banner: &Banner, mut printed: Printed, step: &mut Step) {
        printed.mark_bystanders(banner);
        if printed.source.is_some() && printed.source != self.functions.module {
            self.functions.module = printed.source;
            self.blame.leave_module();
            self.hazards.leave_module();
        }
        self.hazards.add_dump(&printed.functions);
        let ids: Vec<_> = printed.functions.iter().map(|it| self.add_function(banner, it, &printed, step)).collect();
        let only = step.prints.first().filter(|_| step.prints.len() == 1).map(|print| print.function);
        step.subject = only.or_else(|| self.functions.named(banner.function()?));
        self.functions.current = step.subject.or(self.functions.current);

        let (position, is_whole) = (step.dump.position, !printed.whole_modules.is_empty());
        if is_whole || !printed.others.is_empty() {
            let [cause, cause_of_deletion] = self.blame.of_module(&self.functions, &step.dump);
            // A finding that a function shows when it is printed alone is not one that needs the whole module.
            let cause_at = |offset: usize| {
                let print = step.prints.iter().find(|it| !is_whole && it.text.contains(&offset));
                print.and_then(|print| print.cause.clone()).unwrap_or_else(|| cause.clone())
            };
            let new = self.hazards.of_modules.add(printed.others, self.functions.module, position, cause_at);
            step.new_findings.extend(new);
            let bodies = printed.functions.iter().map(PrintedFunction::range).collect();
            step.module = is_whole.then_some(ModulePrint { end: printed.end, bodies, cause, cause_of_deletion });
        }
        let current = ids.iter().position(|&id| id.is_some() && id == self.functions.current);
        let is_past_ir = is_whole && self.functions.is_past_ir(&printed.functions);
        self.blame.add_full(banner, step, current.map(|index| &printed.functions[index]), is_past_ir);
        printed.whole_modules.into_iter().for_each(|module| self.functions.add_whole(module, position));
    }

    /// None if the print tells nothing of the function as it is now.
    fn add_function(
        &mut self,
        banner: &Banner,
        printed: &PrintedFunction,
        all: &Printed,
        step: &mut Step,
    ) -> Option<FunctionId> {
        let (dump, hash) = (step.dump.clone(), FixedState::default().hash_one(&*printed.text()));
        let identity = self.functions.identify(printed, hash, &dump);
        match identity.known.map(|id| (id, &self.functions[id])) {
            Some((_, function)) if function.last_seen == dump => return None,
            // A pass on all the machine functions prints the module's IR instead of them.
            Some((id, function)) if function.is_lowered_past(printed) => {
                self.blame.add_unshown(id, &dump);
                self.functions[id].last_seen = dump;
                return None;
            }
            Some((id, _)) if printed.is_broken => {
                self.blame.add_unshown(id, &dump);
                self.functions[id].cut_off = Some(dump);
                return None;
            }
            None if printed.is_broken || self.functions.is_past_ir(&all.functions) => return None,
            Some(_) | None => {}
        }
        let id = self.functions.accept(identity, printed, &dump);
        let mut print = FunctionPrint {
            function: id,
            counts: printed.defined.counts(),
            text: printed.range(),
            name: printed.name_range(),
            is_bystander: printed.reach == Reach::Other,
            cause: None,
            change: None,
        };
        let attributes = FixedState::default().hash_one(printed.attributes());
        let is_changed = self.functions[id].versions.hash() != Some(hash);
        if self.functions[id].versions.replace_attributes(attributes) || is_changed {
            self.add_version(banner, printed, hash, &mut print, step);
        }
        self.blame.add_print(id, printed, &dump);
        let function = &mut self.functions[id];
        function.versions.set_scope(printed.is_in_module);
        (function.last_seen, function.language) = (dump, printed.language());
        (function.cut_off, function.is_removed) = (None, false);
        step.prints.push(print);
        Some(id)
    }

    /// Takes a print that is not the same as the one before.
    fn add_version(
        &mut self,
        banner: &Banner,
        printed: &PrintedFunction,
        hash: u64,
        print: &mut FunctionPrint,
        step: &mut Step,
    ) {
        let cause = self.blame.of_version(&self.functions, print.function, printed, banner, &step.dump);
        let function = &mut self.functions[print.function];
        function.versions.add(cause.dump(), hash, printed.line_count(), printed.is_in_module);
        let hazards = self.hazards.add_version(print.function, &mut function.hazards, printed, &cause);
        step.new_findings.extend(hazards.first_marked);
        let (before, after, gained, lost) = (function.counts(), print.counts, hazards.gained, hazards.lost);
        if before != Some(after) || !gained.is_empty() || !lost.is_empty() {
            print.change = Some(function.changes.len());
            function.changes.push(Change { cause: cause.clone(), before, after, gained, lost, cycles: Vec::new() });
        }
        (function.last_cause, function.signature) = (Some(cause.clone()), printed.signature());
        print.cause = Some(cause);
    }
}
