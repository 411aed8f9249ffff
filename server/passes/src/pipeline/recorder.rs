//! Keeps every version of every function, as a stream goes by.

use std::io;
use std::sync::Arc;

use cyclens_db::summary::FlowCounts;
use cyclens_syntax::{line_start, next_line, prints};

use super::store::{Store, Stored};
use crate::cause::Cause;
use crate::dump::{Dump, line_breaks};
use crate::history::History;
use crate::step::{FunctionPrint, ModulePrint, Step};

#[derive(Default)]
pub struct Recorder {
    /// By function.
    pub(super) timelines: Vec<Timeline>,
    /// Of all that is outside the bodies of functions.
    pub(super) module: Timeline,
    /// Every one.
    pub(super) dumps: Vec<Dump>,
    pub(super) store: Store,
    /// The first, after which nothing more was kept.
    pub(super) error: Option<io::Error>,
    latest_definitions: Option<Stored>,
}

#[derive(Default)]
pub(super) struct Timeline {
    pub versions: Vec<Version>,
    /// Each dump that shows it after, or before, a pass that ran on it.
    pub runs: Vec<Run>,
}

pub(super) struct Run {
    pub dump: Dump,
    /// If only a loop or a region is printed, a hash of that which leaves out its names.
    pub fragment: Option<u64>,
}

/// A print whose text is not that of the one before. It may still differ only in its numbers.
pub(super) struct Version {
    pub cause: Arc<Cause>,
    /// The index of the run that shows it.
    pub run: usize,
    /// Empty once it is deleted.
    pub text: Stored,
    /// The metadata, attribute groups and aliases of its dump, if that has any.
    pub definitions: Option<Stored>,
    /// That of its text in the log, or 1 if the log has it only as a difference.
    pub first_line: usize,
    pub counts: FlowCounts,
    /// Its index in the function's changes, if it made one.
    pub change: Option<usize>,
}

impl Timeline {
    fn add_run(&mut self, dump: &Dump, fragment: Option<u64>) {
        self.runs.push(Run { dump: dump.clone(), fragment });
    }

    /// It is shown by the latest run.
    fn add_version(&mut self, cause: &Arc<Cause>, text: Stored, first_line: usize) -> &mut Version {
        let (cause, run, (definitions, counts, change)) = (cause.clone(), self.runs.len() - 1, Default::default());
        self.versions.push_mut(Version { cause, run, text, definitions, first_line, counts, change })
    }

    fn is_deleted(&self) -> bool {
        self.versions.last().is_some_and(|version| version.text.is_empty())
    }
}

impl Recorder {
    /// `text` is what the step's offsets are in.
    pub(crate) fn add(&mut self, history: &History, step: &Step, text: &str) {
        self.dumps.push(step.dump.clone());
        if self.error.is_none() {
            self.error = self.try_add(history, step, text).err();
        }
    }

    fn try_add(&mut self, history: &History, step: &Step, text: &str) -> io::Result<()> {
        self.timelines.resize_with(history.functions.len(), Timeline::default);
        if let Some(id) = step.subject.filter(|_| step.is_fragment) {
            self.timelines[id].add_run(&step.dump, Some(prints::fragment_hash(&text[next_line(text, 0)..])));
        }
        let definitions =
            step.module.as_ref().map(|module| self.add_module(history, step, module, text)).transpose()?;
        let (mut passed, mut line) = (0, step.dump.position);
        for print in &step.prints {
            let timeline = &mut self.timelines[print.function];
            // An MLIR module inside another may have been taken for the whole.
            if timeline.is_deleted() {
                timeline.versions.pop();
            }
            // What a function refers to may change while its own text stays.
            let earlier = timeline.versions.last().and_then(|version| version.definitions);
            let is_redefined = earlier.zip(definitions).is_some_and(|(earlier, now)| earlier != now);
            let of_module = step.module.as_ref().filter(|_| is_redefined && !print.is_bystander).map(|it| &it.cause);
            let cause = print.cause.as_ref().or(of_module);
            if cause.is_some() || !print.is_bystander {
                timeline.add_run(&step.dump, None);
            }
            let Some(cause) = cause else { continue };
            let start = start_of(print, text).max(passed);
            (passed, line) = (start, line + line_breaks(&text[passed..start]));
            let own = self.store.add(&text[start..print.text.end], timeline.versions.last().map(|it| it.text))?;
            let version = timeline.add_version(cause, own, if step.restored.is_some() { 1 } else { line });
            (version.definitions, version.counts, version.change) = (definitions, print.counts, print.change);
        }
        Ok(())
    }

    /// Gives its definitions.
    fn add_module(&mut self, history: &History, step: &Step, module: &ModulePrint, text: &str) -> io::Result<Stored> {
        for (timeline, function) in self.timelines.iter_mut().zip(history.functions.iter()) {
            if !timeline.versions.is_empty() && !timeline.is_deleted() && history.functions.is_deleted(function) {
                timeline.add_run(&step.dump, None);
                timeline.add_version(&module.cause_of_deletion, Stored::default(), step.dump.position);
            }
        }
        let language = step.dump.language;
        let lines = module.outside_bodies(text).flat_map(str::lines).filter(|line| prints::is_compared(line, language));
        let rest: String = lines.clone().flat_map(|line| [line, "\n"]).collect();
        let rest = self.store.add(&rest, self.module.versions.last().map(|version| version.text))?;
        self.module.add_run(&step.dump, None);
        if self.module.versions.last().is_none_or(|latest| latest.text != rest) {
            self.module.add_version(&module.cause, rest, 1);
        }
        let definitions: String = lines.filter(|line| prints::is_definition(line)).flat_map(|it| [it, "\n"]).collect();
        Ok(*self.latest_definitions.insert(self.store.add(&definitions, self.latest_definitions)?))
    }
}

/// With its indentation, and the comment that lists its attributes.
fn start_of(print: &FunctionPrint, text: &str) -> usize {
    let own = line_start(text, print.text.start);
    if !text[own..print.text.start].trim().is_empty() {
        return print.text.start;
    }
    prints::attributes_above(&text[..own]).map_or(own, |_| line_start(text, text[..own].trim_end().len()))
}
