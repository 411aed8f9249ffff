//! What each pass did to each function, in a log of any size. A [`Recorder`] keeps the texts; they are compared, whatever
//! their values and blocks are called, only when they are asked for.

mod divergence;
mod recorder;
mod steps;
mod store;

use std::io;

use cyclens_diff::{Diff, Module, Options, diff, diff_modules};
use cyclens_ir::LoopOps;
use cyclens_syntax::{Moment, Text};
pub use divergence::{Divergence, DivergenceKind, divergences};
pub use recorder::Recorder;
use recorder::Version;
pub use steps::{PassStep, StepKind};

use crate::cause::Cause;
use crate::dump::{Dump, FunctionId};
use crate::history::History;

pub struct Pipeline {
    pub history: History,
    recorded: Recorder,
    loop_ops: LoopOps,
}

/// Two versions of a function, or of what is outside functions.
pub struct Comparison {
    /// One for a function. Otherwise one for each global or the like that differs.
    pub diffs: Vec<Diff>,
    /// What their offsets are in.
    pub texts: [Text; 2],
    /// The line of the log on which each text starts.
    pub first_lines: [usize; 2],
    /// The dumps that show them. None for a side that lacks the function.
    pub dumps: [Option<Dump>; 2],
}

/// A version, read.
struct Side<'a> {
    version: &'a Version,
    text: Text,
    module: Module,
}

impl Pipeline {
    pub(crate) fn new(history: History, mut recorded: Recorder, loop_ops: LoopOps) -> io::Result<Pipeline> {
        recorded.error.take().map_or(Ok(Pipeline { history, recorded, loop_ops }), Err)
    }

    /// The line of the banner whose dump holds a line.
    pub fn banner_of(&self, line: usize) -> Option<usize> {
        let dumps = &self.recorded.dumps;
        dumps[..dumps.partition_point(|dump| dump.position <= line)].last().map(|dump| dump.position)
    }

    pub fn has_dump(&self, is_meant: impl Fn(&Dump) -> bool) -> bool {
        self.recorded.dumps.iter().any(is_meant)
    }

    /// The versions of a function that one of some passes may have made.
    pub fn versions_by(&self, function: FunctionId, is_meant: impl Fn(&Dump) -> bool) -> Vec<(usize, &Cause)> {
        let timeline = &self.recorded.timelines[function];
        let is_by = |(index, version): &(usize, &Version)| {
            // A cause has only one run of each pass.
            let since = timeline.versions[..*index].last().map_or(version.run, |earlier| earlier.run + 1);
            let fragments = timeline.runs[since..version.run].iter().filter(|run| run.fragment.is_some());
            version.cause.dumps().chain(fragments.map(|run| &run.dump)).any(&is_meant)
        };
        timeline.versions.iter().enumerate().filter(is_by).map(|(index, version)| (index, &*version.cause)).collect()
    }

    /// A function at one of its [`Pipeline::steps`], and before it. Its first dump is compared with itself.
    pub fn compare(&self, function: FunctionId, version: usize) -> io::Result<Option<Comparison>> {
        let Some(timeline) = self.recorded.timelines.get(function) else { return Ok(None) };
        let Some(after) = timeline.versions.get(version) else { return Ok(None) };
        let before = timeline.versions[..version].last().or(Some(after).filter(|it| it.cause.is_unknown()));
        let (before, after) = (before.map(|it| self.read(it)).transpose()?, self.read(after)?);
        Ok(Some(Comparison::new([before.as_ref(), Some(&after)], true)))
    }

    fn read<'a>(&self, version: &'a Version) -> io::Result<Side<'a>> {
        let (mut text, store) = (String::new(), &self.recorded.store);
        store.append_to(&mut text, version.text)?;
        text.push('\n');
        version.definitions.map_or(Ok(()), |definitions| store.append_to(&mut text, definitions))?;
        let text = Text::from(text);
        let mut module = Module::read(text.clone(), version.cause.shown.language, Options::default());
        module.loop_ops = self.loop_ops.clone();
        Ok(Side { version, text, module })
    }
}

impl Side<'_> {
    fn is_same(&self, other: &Side, is_function: bool) -> bool {
        match [self, other].map(|side| side.module.functions().next()) {
            _ if !is_function => diff_modules(&self.module, &other.module, |_| true).is_empty(),
            [Some(own), Some(other)] => own.fingerprint().matches(other.fingerprint()),
            [own, other] => own.is_none() && other.is_none(),
        }
    }
}

impl Comparison {
    fn new(sides: [Option<&Side>; 2], is_function: bool) -> Comparison {
        let diffs = match sides {
            [Some(before), Some(after)] if !is_function => diff_modules(&before.module, &after.module, |_| true),
            _ => {
                let [before, after] = sides.map(|side| side?.module.functions().next());
                vec![diff(before, after)]
            }
        };
        let shown = |side: &Side| Some(side.version.cause.shown.clone()).filter(|_| !side.version.text.is_empty());
        Comparison {
            diffs,
            texts: sides.map(|side| side.map(|side| side.text.clone()).unwrap_or_default()),
            first_lines: sides.map(|side| side.map_or(1, |side| side.version.first_line)),
            dumps: sides.map(|side| shown(side?)),
        }
    }

    /// The two sides for an editor's own diff of lines. Each is a log of one dump, so that it is read as one.
    pub fn as_dumps(&self) -> [String; 2] {
        let mut sides = self.dumps.each_ref().map(|dump| dump.as_ref().map(banner_line).unwrap_or_default());
        for texts in self.diffs.iter().map(Diff::texts) {
            sides.iter_mut().zip(texts).for_each(|(side, text)| *side += &text);
        }
        sides
    }
}

fn banner_line(dump: &Dump) -> String {
    let (open, close) = if dump.language.has_dialects() { ("// -----//", "//----- //") } else { ("; ***", "***") };
    match dump.moment {
        Moment::Start | Moment::Never => format!("{open} IR Dump At Start {close}\n"),
        Moment::Before => format!("{open} IR Dump Before {} {close}\n", dump.pass),
        Moment::After => format!("{open} IR Dump After {} {close}\n", dump.pass),
    }
}
