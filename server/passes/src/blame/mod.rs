//! Which pass made a change. One is named alone only if the log shows that no other could have, and called the
//! likeliest only if the log points at it.

mod coverage;
mod fragments;
mod nested;
mod new_functions;
mod suspects;

use std::sync::Arc;

use coverage::Coverage;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Banner, Contents, Language, Moment, Outcome};
use foldhash::HashMap;
use fragments::Fragments;
use nested::NestedPipelines;
use new_functions::NewFunctions;
use suspects::Suspects;

use crate::cause::{Cause, PrintOptions};
use crate::dump::{Dump, FunctionId};
use crate::functions::{Function, Functions};
use crate::printed::{Printed, PrintedFunction, Reach};
use crate::step::Step;

#[derive(Default)]
pub(crate) struct Blame {
    pending: Pending,
    coverage: Coverage,
    nested: NestedPipelines,
    fragments: Fragments,
    new_functions: NewFunctions,
}

/// The passes whose work no full print has shown yet, by what they ran on.
#[derive(Default)]
struct Pending {
    on_function: HashMap<FunctionId, Suspects>,
    /// On the whole module, which they did not print.
    on_all: Suspects,
    /// On a function that they do not name, since the latest full print.
    on_unknown: Suspects,
    /// On anything, since the latest dump of a whole module.
    on_any: Suspects,
    /// By a function's name, the pass that changed its type, and so its callers, and printed it without them.
    on_callers: HashMap<Key, Dump>,
}

impl Blame {
    /// The first position whose causes may still gain a suspect.
    pub fn first_unsettled(&self) -> Option<usize> {
        self.nested.first_unsettled().into_iter().chain(self.coverage.chosen.first_unsettled()).min()
    }

    pub fn finish(&mut self) {
        self.coverage.chosen.settle();
    }

    pub fn leave_module(&mut self) {
        self.new_functions.leave_module();
        self.pending.on_callers.clear();
    }

    /// Takes each dump before its functions are read.
    pub fn add_banner(&mut self, banner: &Banner, dump: &Dump, printed: &Printed) {
        self.coverage.add_banner(banner, dump, printed);
        if deletes_loop(banner) && printed.is_full(banner) {
            self.fragments.add_deletion(dump);
        }
        if dump.language.has_dialects() && printed.is_full(banner) {
            self.nested.enter(dump, !printed.whole_modules.is_empty() && banner.function().is_none());
        }
    }

    /// A pass ran, and printed only a loop or a region, or nothing at all. Gives the function that it ran on.
    pub fn add_partial(
        &mut self,
        functions: &mut Functions,
        banner: &Banner,
        dump: &Dump,
        printed: &Printed,
    ) -> Option<FunctionId> {
        let shown_by = options_to_show(banner, printed);
        self.pending.on_any.add(dump, shown_by);
        if banner.is_on_module() || banner.is_on_component() {
            self.new_functions.makers.add(dump, shown_by);
        }
        if banner.is_on_module() || banner.functions().any(|name| name == "...") {
            self.pending.on_all.add_latest(dump, shown_by);
            return None;
        }
        let names = printed.unselected.into_iter().chain(banner.functions().filter(|_| printed.unselected.is_none()));
        let mut subjects: Vec<FunctionId> = names.filter_map(|name| functions.named(name)).collect();
        if subjects.is_empty() {
            // It is the last pass on one function, or the first on the next.
            subjects.extend(functions.current);
            self.pending.on_unknown.add(dump, shown_by);
        }
        subjects.iter().for_each(|&id| self.pending.on_function.entry(id).or_default().add(dump, shown_by));
        let subject = subjects.first().copied().filter(|_| subjects.len() == 1);
        if subject.is_some() && subject != functions.current {
            functions.current = subject;
            self.fragments.restart(None);
        }
        if printed.contents == Contents::Fragment {
            self.fragments.add(dump, printed.first_text);
        } else if deletes_loop(banner) {
            self.fragments.add_deletion(dump);
        }
        subject
    }

    /// A pass ran on a function, and its dump does not show the function as it is now.
    pub fn add_unshown(&mut self, id: FunctionId, dump: &Dump) {
        self.pending.on_function.entry(id).or_default().add(dump, PrintOptions::BEFORE_AND_AFTER_ALL);
    }

    /// The cause of a function's new text. The function is still as it was before.
    pub fn of_version(
        &mut self,
        functions: &Functions,
        id: FunctionId,
        printed: &PrintedFunction,
        banner: &Banner,
        shown: &Dump,
    ) -> Arc<Cause> {
        let function = &functions[id];
        let cause = Arc::new(match function.counts() {
            Some(_) => self.of_change(functions, id, printed, shown),
            None => self.of_new_function(functions, function, printed, shown),
        });
        // `-print-changed` leaves out the back end's passes on IR.
        if banner.may_be_of_changes && function.language != printed.language() {
            cause.admit_gap();
        }
        match printed.language() {
            Language::Llvm => {
                printed.references().for_each(|it| self.new_functions.add_mention(it.key, &cause));
                let is_retyped = || function.signature.is_some() && function.signature != printed.signature();
                if banner.is_on_component() && !printed.is_in_module && !printed.is_restored && is_retyped() {
                    self.pending.on_callers.insert(printed.defined.definition.key, shown.clone());
                }
            }
            Language::Mlir if printed.reach != Reach::Module && !cause.is_unknown() => {
                if shown.moment == Moment::After && function.last_seen.moment != Moment::Before {
                    self.nested.add_unsettled(&cause, printed.line_count() > function.versions.lines());
                }
            }
            Language::Mlir | Language::Mir => {}
        }
        cause
    }

    /// Takes each function that a dump prints in full, once any change in it has its cause.
    pub fn add_print(&mut self, id: FunctionId, printed: &PrintedFunction, dump: &Dump) {
        if printed.reach == Reach::Other {
            self.pending.on_function.remove(&id);
        } else {
            self.coverage.chosen.add_print(id, dump, printed.language());
            self.pending.on_function.entry(id).or_default().restart(dump);
        }
    }

    /// The cause of a change outside the bodies of functions, and of the loss of a function.
    pub fn of_module(&self, functions: &Functions, shown: &Dump) -> [Arc<Cause>; 2] {
        let since = functions.last_whole(functions.module);
        [&self.pending.on_any, &self.new_functions.makers].map(|suspects| match since {
            Some(since) => Arc::new(self.with_gaps(suspects.clone().blame(shown), since)),
            None => Arc::new(Cause::unknown(shown)),
        })
    }

    /// Takes each dump of whole functions once it is read. `current` is the function that the pipeline is at.
    pub fn add_full(&mut self, banner: &Banner, step: &Step, current: Option<&PrintedFunction>, is_past_ir: bool) {
        let (dump, makers) = (&step.dump, &mut self.new_functions.makers);
        if let Some(current) = current {
            self.fragments.restart(Some((dump.clone(), current.text())));
        }
        if !step.prints.is_empty() {
            self.pending.on_unknown.clear();
        }
        if step.module.is_some() {
            self.pending.on_any.restart(dump);
            makers.restart(dump);
            if is_past_ir {
                makers.add(dump, PrintOptions::BEFORE_AND_AFTER_ALL);
            }
        } else {
            self.pending.on_any.add(dump, PrintOptions::MODULE_SCOPE);
            if banner.is_on_component() {
                makers.add(dump, PrintOptions::MODULE_SCOPE);
            }
        }
        step.causes().for_each(|cause| self.coverage.chosen.add_cause(cause));
    }

    /// The cause that a change to a function would have, if a dump showed one now.
    pub fn of_unprinted(&self, function: &Function, id: FunctionId, shown: &Dump) -> Cause {
        self.with_gaps(self.ran_on(function, id).blame(shown), function.last_seen.position)
    }

    /// The passes that surely ran on a function since its latest print.
    fn ran_on(&self, function: &Function, id: FunctionId) -> Suspects {
        let mut suspects = self.pending.on_function.get(&id).cloned().unwrap_or_default();
        suspects.add_since(&self.pending.on_all, function.last_seen.position);
        suspects
    }

    fn with_gaps(&self, cause: Cause, since: usize) -> Cause {
        if self.coverage.has_gap_since(since) {
            cause.admit_gap();
        }
        cause
    }

    fn of_change(&self, functions: &Functions, id: FunctionId, printed: &PrintedFunction, shown: &Dump) -> Cause {
        // A difference shows both sides of its pass.
        if printed.is_restored && shown.moment == Moment::After {
            return Suspects::default().blame(shown);
        }
        let (function, since) = (&functions[id], functions[id].last_seen.position);
        let mut suspects = self.ran_on(function, id);
        suspects.add_since(&self.pending.on_unknown, 0);
        let of_callees = printed.references().filter_map(|it| self.pending.on_callers.get(&it.key));
        of_callees.filter(|dump| dump.position > since).for_each(|dump| suspects.add(dump, PrintOptions::MODULE_SCOPE));
        if let Some(before) = function.counts().filter(|_| functions.current == Some(id)) {
            let pointed_at = self.fragments.evidence(before, printed.defined.counts());
            pointed_at.into_iter().for_each(|dump| suspects.add_with_evidence(dump, PrintOptions::NONE));
        }
        if let Some(dump) = self.nested.enclosing(shown, !suspects.is_empty()) {
            suspects.add(dump, PrintOptions::BEFORE_AND_AFTER_ALL);
        }
        let cause = if printed.reach == Reach::Other { suspects.blame_without(shown) } else { suspects.blame(shown) };
        self.with_gaps(cause, since)
    }

    fn of_new_function(
        &self,
        functions: &Functions,
        function: &Function,
        printed: &PrintedFunction,
        shown: &Dump,
    ) -> Cause {
        if printed.is_restored && shown.moment == Moment::After && !printed.language().is_machine_level() {
            return Suspects::default().blame(shown);
        }
        let is_new_run = shown.moment == Moment::Start || functions.has_finished_namesake(&function.name);
        let key = printed.defined.definition.key;
        let mut stems = function.name.rmatch_indices('.').take(8).map(|(dot, _)| &function.name[..dot]);
        let parent = stems.find_map(|stem| functions.named(stem)).map(|id| &functions[id]);
        let whole = function.module.and_then(|module| functions.last_whole(Some(module)));
        // With no dump of the module, it takes both signs to tell that the function is new.
        let of_parent = parent.map(|it| it.first_dump.position);
        let of_parent = of_parent.filter(|&at| self.new_functions.mention(key, at).is_some());
        let Some(absent) = whole.or(of_parent).filter(|_| !is_new_run) else { return Cause::unknown(shown) };
        let makers = self.new_functions.suspects(key, absent, parent.and_then(|parent| parent.last_cause.as_deref()));
        // A pass that ran on the function did not make it.
        let is_maker_unprinted = makers.is_empty() && printed.reach != Reach::Module;
        let cause = self.with_gaps(makers.blame(shown), absent);
        if is_maker_unprinted {
            cause.admit_gap();
        }
        cause
    }
}

fn deletes_loop(banner: &Banner) -> bool {
    banner.outcome == Outcome::Invalidated && !banner.is_on_component()
}

/// The options with which the log would show all that a pass with a partial dump did.
fn options_to_show(banner: &Banner, printed: &Printed) -> PrintOptions {
    match banner.outcome {
        Outcome::FilteredOut => PrintOptions::AFTER_ALL | PrintOptions::MODULE_SCOPE,
        Outcome::Invalidated if banner.may_be_of_changes => PrintOptions::AFTER_ALL | PrintOptions::MODULE_SCOPE,
        Outcome::Invalidated => PrintOptions::MODULE_SCOPE,
        _ if printed.is_loop => PrintOptions::MODULE_SCOPE,
        _ => PrintOptions::BEFORE_AND_AFTER_ALL,
    }
}
