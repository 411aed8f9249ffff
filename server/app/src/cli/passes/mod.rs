//! `cyclens passes`.

mod extract;
mod json;
mod one_pass;
mod report;
mod tables;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use clap::builder::NonEmptyStringValueParser;
use cyclens_passes::{Event, Extraction, Function, FunctionId, History, PassStep, Pipeline, Recorder, Search, Stream};
use cyclens_syntax::Language;
use rayon::prelude::*;
use report::Report;

use super::input;
use super::output::{self, Format};
use super::source::Reading;
use super::wanted::Wanted;
use crate::log_files::{LogFiles, NO_ROOM, Paths, no_snapshot};

#[derive(clap::Args)]
pub struct Args {
    /// What a compiler prints with -print-after-all, --mlir-print-ir-after-all or the like; - for stdin; or a folder
    /// from -ir-dump-directory or --mlir-print-ir-tree-dir
    log: PathBuf,
    #[command(flatten)]
    wanted: Wanted,
    /// List every pass that changed a function, with the ops and dialects that it added and removed
    #[arg(long)]
    all: bool,
    /// Print what a pass changed: the one whose dump holds this line, or each run of the one with this name
    #[arg(long, value_name = "LINE|PASS", conflicts_with_all = ["find", "all", "extract"])]
    diff: Option<String>,
    /// Tell which pass brought in this text, such as an instruction or a symbol, and which removed it
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new(), allow_hyphen_values = true)]
    find: Option<String>,
    /// Print what the pass at this line received, with the command that runs it alone
    #[arg(long, value_name = "LINE", conflicts_with_all = ["find", "all", "function"])]
    extract: Option<usize>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut log = LogFiles::open(&self.log, &input::name(&self.log), self.reading.language, input::open)?;
        let mut stream = Stream::new(Arc::new(self.reading.settings()));
        if let Some(line) = self.extract {
            return self.extract(log, stream, line);
        }
        stream.search = self.find.as_deref().map(Search::new);
        stream.recorder = (self.all || self.diff.is_some()).then(Recorder::default);
        // A log has far more rows than changes, so they are printed as they come.
        let mut rows = json::Rows::new(io::BufWriter::with_capacity(1 << 16, io::stdout()));
        while let Some(piece) = log.next_dump()? {
            for row in stream.add(piece) {
                let function = &stream.history.functions[row.function];
                if self.format == Format::Json && self.diff.is_none() && self.takes(function) {
                    rows.add(&row, function, &log.paths)?;
                }
            }
        }
        let events = stream.search.take().map(|search| search.events);
        let pipeline = stream.into_pipeline().context(NO_ROOM)?;
        let history = &pipeline.history;
        let functions = self.wanted_functions(history, events.as_deref(), &log.paths)?;
        if let Some(pass) = &self.diff {
            return one_pass::write(&pipeline, &functions, pass, &log.paths, self.format);
        }
        let is_listed = |it: &&Event| it.function.map_or(self.wanted.is_all(), |id| self.takes(&history.functions[id]));
        let report = Report {
            history,
            steps: self.all.then(|| steps_of(&pipeline, &functions)).transpose().context(NO_ROOM)?,
            functions: functions.iter().map(|&id| &history.functions[id]).collect(),
            module_hazards: if self.wanted.is_all() { history.module_hazards() } else { Vec::new() },
            events: events.as_ref().map(|events| events.iter().filter(is_listed).collect()),
            paths: &log.paths,
        };
        match self.format {
            Format::Json => Ok(rows.finish(&report)?.flush().map(|()| ExitCode::SUCCESS)?),
            Format::Text => output::print(|out| tables::write(out, &report, !self.wanted.is_all())),
        }
    }

    fn takes(&self, function: &Function) -> bool {
        self.wanted.takes(&function.name, Language::Llvm)
    }

    /// Fails if the log has nothing to tell of.
    fn wanted_functions(&self, history: &History, events: Option<&[Event]>, paths: &Paths) -> Result<Vec<FunctionId>> {
        if history.functions.is_empty() && history.module_hazards().is_empty() && events.is_none_or(<[_]>::is_empty) {
            let last = history.last_pass().map(|last| format!(". {}", tables::ending(&last, paths, false)));
            bail!("{}{}", no_snapshot(&input::name(&self.log)), last.unwrap_or_default());
        }
        let ids: Vec<FunctionId> =
            (0..history.functions.len()).filter(|&id| self.takes(&history.functions[id])).collect();
        self.wanted.require(|| !ids.is_empty(), &self.log, Language::Llvm)?;
        Ok(ids)
    }

    fn extract(&self, mut log: LogFiles, mut stream: Stream, line: usize) -> Result<ExitCode> {
        let name = input::name(&self.log);
        stream.extraction = Some(Extraction::new(line));
        while let Some(piece) = log.next_dump()? {
            stream.add(piece);
            if let Some(result) = stream.extraction.as_mut().and_then(|it| it.result.take()) {
                let input = result.map_err(|lack| anyhow!(lack)).with_context(|| format!("line {line} of {name}"))?;
                return extract::write(&input, line, self.format);
            }
        }
        bail!("{name} has no dump at line {line}")
    }
}

fn steps_of<'a>(pipeline: &'a Pipeline, functions: &[FunctionId]) -> io::Result<Vec<Vec<PassStep<'a>>>> {
    functions.par_iter().map(|&function| pipeline.steps(function).collect()).collect()
}
