//! What one pass received, put together from the dumps before it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cyclens_db::{Control, ItemRef, Severity, Snapshot};
use cyclens_ir::wording;
use cyclens_rules::{CHECKS, Report};
use cyclens_syntax::{Banner, Language, Moment, NameKind, Text, line_end, line_start, next_line, prints};
use cyclens_toolchain::lone_command;
use cyclens_toolchain::output::pipeline::Chain;
use foldhash::HashMap;

use super::pass_options::PassOptions;
use crate::cause::Cause;
use crate::dump::{FunctionId, line_breaks};
use crate::history::History;
use crate::step::Step;

pub struct Extraction {
    /// A line of the dump that is asked for.
    line: usize,
    /// Set once that dump has been read. An error says what the log lacks.
    pub result: Option<Result<PassInput, String>>,
    pub(super) options: PassOptions,
    module: Option<KeptModule>,
    /// The latest text of each function that has changed since.
    changed: BTreeMap<FunctionId, Text>,
    /// How many dumps of each machine function have each banner.
    runs: HashMap<(FunctionId, Arc<str>, bool), u32>,
}

struct KeptModule {
    /// With its banner.
    text: Text,
    /// Without.
    range: Range<usize>,
    bodies: BTreeMap<FunctionId, Range<usize>>,
}

pub struct PassInput {
    pub pass: Arc<str>,
    pub language: Language,
    pub text: String,
    /// The words before the path of a file with the text, or what the log lacks for them.
    pub command: Result<Vec<String>, String>,
    /// The log tells the pass's options, and so the command has them.
    pub has_options: bool,
}

const MODULE_SCOPE: &str = "print the log with -print-module-scope, or --mlir-print-ir-module-scope";

impl Extraction {
    pub fn new(line: usize) -> Extraction {
        let (result, options, module, changed, runs) = Default::default();
        Extraction { line, result, options, module, changed, runs }
    }

    /// `text` is what the step's offsets are in, and `dump` what the log has under its banner.
    pub(crate) fn add(&mut self, history: &History, step: &Step, text: &Text, dump: &str) {
        let first = step.dump.position;
        let is_wanted = first <= self.line && self.line < first + line_breaks(dump).max(1);
        if self.result.is_some() {
            return;
        }
        let banner = Banner { moment: step.dump.moment, ..Banner::parse(&text[..line_end(text, 0)]) };
        self.options.add(&banner, step);
        if !is_wanted || step.dump.moment == Moment::Before {
            self.keep(history, step, text);
        }
        if is_wanted {
            let listed = self.options.find(&banner, step, dump);
            self.result = Some(self.input(history, step, &banner, listed.as_ref()));
        }
    }

    fn keep(&mut self, history: &History, step: &Step, text: &Text) {
        for print in step.prints.iter().filter(|it| history.functions[it.function].language.is_machine_level()) {
            let key = (print.function, step.dump.pass.clone(), step.dump.moment == Moment::Before);
            *self.runs.entry(key).or_default() += 1;
        }
        match &step.module {
            Some(module) if !self.is_nested(history, step) => {
                let bodies = step.prints.iter().map(|print| (print.function, print.text.clone())).collect();
                step.prints.iter().for_each(|print| _ = self.changed.remove(&print.function));
                let range = next_line(text, 0)..end_of_aliases(text, module.end.min(text.len()));
                self.module = Some(KeptModule { text: text.clone(), range, bodies });
            }
            _ => {
                let changed = step.prints.iter().filter(|print| print.cause.is_some());
                self.changed.extend(changed.map(|print| (print.function, text.slice(print.text.clone()).detached())));
            }
        }
    }

    /// Whether a dump is of a module inside the kept one.
    fn is_nested(&self, history: &History, step: &Step) -> bool {
        let functions = self.module.iter().flat_map(|kept| kept.bodies.keys()).map(|&id| &history.functions[id]);
        let mut are_printed =
            functions.filter(|it| !history.functions.is_deleted(it)).map(|it| it.last_seen == step.dump);
        step.module.is_some()
            && are_printed.clone().any(|is_printed| is_printed)
            && !are_printed.all(|is_printed| is_printed)
    }

    fn input(
        &self,
        history: &History,
        step: &Step,
        banner: &Banner,
        listed: Option<&Chain>,
    ) -> Result<PassInput, String> {
        let (pass, language) = (step.dump.pass.clone(), step.dump.language);
        let has_options = listed.is_some() || banner.argument.is_some_and(|argument| argument.ends_with('}'));
        if pass.is_empty() {
            return Err("that dump is the input, and belongs to no pass".to_owned());
        }
        let on_function = step.module.is_none() || banner.function().is_some();
        let subjects: Vec<FunctionId> = match step.subject {
            Some(subject) if on_function => vec![subject],
            _ if on_function && !step.prints.is_empty() => step.prints.iter().map(|it| it.function).collect(),
            _ => self
                .changed
                .keys()
                .copied()
                .filter(|&id| !history.functions.is_deleted(&history.functions[id]))
                .collect(),
        };
        let subject = step.subject.filter(|_| on_function);
        let unprinted = unprinted_passes(history, step);
        if let Some(id) = subject.filter(|&id| self.changed.get(&id).is_some_and(|it| it.starts_with('#'))) {
            let command = Err(self.way_to_machine_input(id, step, banner));
            return Ok(PassInput {
                pass,
                language: Language::Mir,
                text: format!("{}\n", &*self.changed[&id]),
                command,
                has_options,
            });
        }
        let missing =
            || format!("the log prints nothing before {pass}; add -print-before-all or --mlir-print-ir-before-all");
        let (text, is_complete) = self.assemble(&subjects, on_function, language).ok_or_else(missing)?;
        let anchor = subject.and_then(|id| prints::op_name(self.text_of(id)?)).filter(|_| language.has_dialects());
        let command = if !unprinted.is_empty() {
            let passes = wording::list(unprinted.iter(), |pass| pass.replace(Cause::NOT_PRINTED, "unprinted passes"));
            Err(format!(
                "this is the latest full print before {pass}, but {passes} may have changed it since; {MODULE_SCOPE}"
            ))
        } else if self.is_nested(history, step) {
            Err(format!("{pass} ran on a module inside this one"))
        } else if !is_complete {
            Err(format!("this names things that its dump leaves out, so it cannot be run; {MODULE_SCOPE}"))
        } else {
            lone_command(banner, language, anchor, listed)
                .ok_or_else(|| format!("the log does not say which flag runs {pass}"))
        };
        Ok(PassInput { pass, language, text, command, has_options })
    }

    fn text_of(&self, id: FunctionId) -> Option<&str> {
        let in_module = || self.module.as_ref().and_then(|kept| Some(&kept.text[kept.bodies.get(&id)?.clone()]));
        self.changed.get(&id).map(|text| &**text).or_else(in_module)
    }

    /// The kept module with the latest text of some functions, or else those alone, and whether a tool would read it.
    fn assemble(&self, subjects: &[FunctionId], on_function: bool, language: Language) -> Option<(String, bool)> {
        let patches: Vec<(FunctionId, &str)> =
            subjects.iter().filter_map(|&id| Some((id, &**self.changed.get(&id)?))).collect();
        let alone: String = subjects.iter().filter_map(|&id| self.text_of(id)).flat_map(|text| [text, "\n"]).collect();
        // A function printed alone numbers its metadata and attributes in its own way.
        let fits = patches.is_empty() || language.has_dialects() || !has_numbered_names(&read(&alone, language));
        let has_all = |kept: &&KeptModule| !on_function || subjects.iter().all(|&id| kept.has_at_top(id));
        let Some(kept) = self.module.as_ref().filter(has_all).filter(|_| fits || !on_function) else {
            let is_complete = fits
                && on_function
                && (self.module.is_none() || language.has_dialects())
                && is_valid(&read(&alone, language));
            return (!alone.is_empty()).then_some((alone, is_complete));
        };
        let end = kept.range.end..kept.range.end;
        let mut places: Vec<_> =
            patches.iter().map(|(id, text)| (kept.bodies.get(id).unwrap_or(&end), *text)).collect();
        places.sort_by_key(|(place, _)| place.start);
        let (mut text, mut from) = (String::new(), kept.range.start);
        for (place, patch) in places {
            text.extend([&kept.text[from..place.start], patch, if place.is_empty() { "\n" } else { "" }]);
            from = place.end;
        }
        text = format!("{text}{}", &kept.text[from..kept.range.end]).trim_end().to_owned() + "\n";
        let is_complete = patches.is_empty() || fits && is_valid(&read(&text, language));
        Some((text, is_complete))
    }

    fn way_to_machine_input(&self, id: FunctionId, step: &Step, banner: &Banner) -> String {
        let is_before = step.dump.moment == Moment::Before;
        let runs = self.runs.get(&(id, step.dump.pass.clone(), is_before)).copied().unwrap_or(0);
        let instance = match runs.saturating_sub(u32::from(is_before)) {
            0 => String::new(),
            earlier => format!(",{earlier}"),
        };
        let way = banner.argument.map(|flag| {
            format!("; `-stop-before={flag}{instance} -o in.mir` makes what `llc -run-pass={flag} in.mir` reads")
        });
        format!("llc cannot read a log's Machine IR{}", way.unwrap_or_default())
    }
}

impl KeptModule {
    /// A pipeline names the ops round a function that is nested deeper, and a banner does not.
    fn has_at_top(&self, id: FunctionId) -> bool {
        self.bodies.get(&id).is_some_and(|body| body.start - line_start(&self.text, body.start) <= "  ".len())
    }
}

/// MLIR prints some locations after its module.
fn end_of_aliases(text: &str, end_of_module: usize) -> usize {
    let mut lines = std::iter::successors(Some(next_line(text, end_of_module)), |&line| Some(next_line(text, line)));
    lines.find(|&line| !text[line..].starts_with("#loc")).unwrap_or(text.len())
}

/// The passes that may have changed what a pass received since that was printed.
fn unprinted_passes<'a>(history: &'a History, step: &'a Step) -> Vec<Arc<str>> {
    let causes =
        step.prints.iter().filter_map(|print| print.cause.as_ref()).filter(|_| step.dump.moment == Moment::After);
    let mut passes: Vec<Arc<str>> = causes.flat_map(|cause| cause.suspects()).map(Arc::from).collect();
    if let Some(id) = step.subject.filter(|_| step.prints.is_empty()) {
        passes.extend(
            history.blame.of_unprinted(&history.functions[id], id, &step.dump).suspects().into_iter().map(Arc::from),
        );
    }
    passes.retain(|pass| *pass != step.dump.pass);
    passes.sort_unstable();
    passes.dedup();
    passes
}

fn read(text: &str, language: Language) -> Snapshot {
    Snapshot::read(text.to_owned(), language, Arc::default(), &CHECKS, &Control::default()).expect("nobody cancels it")
}

fn has_numbered_names(snapshot: &Snapshot) -> bool {
    snapshot.items().any(|item| {
        let summary = &item.summary;
        !summary.nodes.used.is_empty() || summary.references.iter().any(|it| it.kind == NameKind::AttributeGroup)
    })
}

/// MLIR's verifier looks up the symbols that our rules leave to the dialect.
fn is_valid(snapshot: &Snapshot) -> bool {
    let is_dangling = |item: ItemRef| {
        let (module, references) = (snapshot.module_of(item), &item.summary.references);
        (0..references.len())
            .any(|index| references[index].kind == NameKind::Global && module.resolve(item, index).is_none())
    };
    Report::new(snapshot).diagnostics().iter().all(|it| it.severity != Severity::Error)
        && !(snapshot.language.has_dialects() && snapshot.items().any(is_dangling))
}
