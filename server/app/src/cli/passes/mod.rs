//! `cyclens passes`.

mod extract;
mod files;
mod json;
mod pieces;
mod report;
mod tables;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use cyclens_passes::{Event, Extraction, Function, Search, Stream};
use cyclens_syntax::Language;
use files::Paths;
use pieces::Part;
use report::Report;
use tables::Detail;

use super::input;
use super::output::{self, Format};
use super::source::{Reading, no_snapshot};
use super::wanted::Wanted;

#[derive(clap::Args)]
pub struct Args {
    /// What a compiler prints with -print-after-all, --mlir-print-ir-after-all or the like; - for stdin; or a folder
    /// from -ir-dump-directory or --mlir-print-ir-tree-dir
    log: PathBuf,
    #[command(flatten)]
    wanted: Wanted,
    /// Also list the passes that changed only the number of blocks, or a hint
    #[arg(long)]
    all: bool,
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
        let is_wanted = |function: &Function| self.wanted.takes(&function.name, Language::Llvm);
        let mut stream = Stream::new(Arc::new(self.reading.settings()));
        stream.search = self.find.as_deref().map(Search::new);
        stream.extraction = self.extract.map(Extraction::new);
        // A log has far more rows than changes, so they are printed as they come.
        let mut rows = json::Rows::new(io::BufWriter::with_capacity(1 << 16, io::stdout().lock()));
        let (mut paths, mut has_banner) = (Paths::default(), false);
        let (name, is_folder) = (input::name(&self.log), files::is_folder(&self.log));
        for part in pieces::read(files::list(&self.log)?, self.reading.language) {
            let piece = match part? {
                Part::Dump(piece) => piece,
                Part::File(line, path) if is_folder => {
                    paths.add(line, path);
                    continue;
                }
                Part::File(..) => continue,
            };
            has_banner = true;
            for row in stream.add(piece) {
                let function = &stream.history.functions[row.function];
                if self.format == Format::Json && self.extract.is_none() && is_wanted(function) {
                    rows.add(&row, function, &paths)?;
                }
            }
            if let Some((result, line)) = stream.extraction.as_mut().and_then(|it| it.result.take()).zip(self.extract) {
                let input = result.map_err(|lack| anyhow!(lack)).with_context(|| format!("line {line} of {name}"))?;
                drop(rows);
                return extract::write(&input, line, self.format);
            }
        }

        ensure!(
            has_banner,
            "{name} has no `IR Dump` banner, so it is no pass log. Run the compiler with -print-after-all or \
             --mlir-print-ir-after-all, and keep its stderr"
        );
        ensure!(self.extract.is_none(), "{name} has no dump at line {}", self.extract.unwrap_or_default());
        let history = &stream.history;
        let functions: Vec<&Function> = history.functions.iter().filter(|function| is_wanted(function)).collect();
        let has_events = stream.search.as_ref().is_some_and(|search| !search.events.is_empty());
        if history.functions.is_empty() && history.module_hazards().is_empty() && !has_events {
            let last = history.last_pass().map(|last| tables::ending(&last, &paths, false)).unwrap_or_default();
            bail!("{}", format!("{}. {last}", no_snapshot(&self.log)).trim_end());
        }
        self.wanted.require(|| !functions.is_empty(), &self.log, Language::Llvm)?;
        let module_hazards = if self.wanted.is_all() { history.module_hazards() } else { Vec::new() };
        let is_listed = |it: &&Event| it.function.map_or(self.wanted.is_all(), |id| is_wanted(&history.functions[id]));
        let events = stream.search.as_ref().map(|search| search.events.iter().filter(is_listed).collect());
        let report = Report { history, functions, module_hazards, events, paths: &paths };
        let detail = Detail { all_functions: !self.wanted.is_all(), all_rows: self.all };
        match self.format {
            Format::Json => Ok(rows.finish(&report)?.flush().map(|()| ExitCode::SUCCESS)?),
            Format::Text => output::print(|out| tables::write(out, &report, detail)),
        }
    }
}
