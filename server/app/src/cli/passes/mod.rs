//! `cyclens passes`.

mod json;
mod pieces;
mod report;
mod tables;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use cyclens_passes::{Function, Stream};
use cyclens_syntax::Language;
use report::Report;

use super::input;
use super::output::{self, Format};
use super::source::Reading;
use super::wanted::Wanted;

#[derive(clap::Args)]
pub struct Args {
    /// What a compiler prints with -print-after-all, --mlir-print-ir-after-all or the like; - for stdin
    log: PathBuf,
    #[command(flatten)]
    wanted: Wanted,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let is_wanted = |function: &Function| self.wanted.takes(&function.name, Language::Llvm);
        let mut stream = Stream::new(Arc::new(self.reading.settings()));
        // A log has far more rows than changes, so they are printed as they come.
        let mut rows = json::Rows::new(io::BufWriter::with_capacity(1 << 16, io::stdout().lock()));
        let mut has_banner = false;
        for piece in pieces::read(&self.log, self.reading.language) {
            has_banner = true;
            for (dump, sighting) in stream.add(piece?) {
                let function = &stream.history.functions[sighting.function];
                if self.format == Format::Json && is_wanted(function) {
                    rows.add(&dump, function, sighting.counts)?;
                }
            }
        }

        let (history, name) = (&stream.history, input::name(&self.log));
        ensure!(
            has_banner,
            "{name} has no `IR Dump` banner, so it is no pass log. Run the compiler with -print-after-all or \
             --mlir-print-ir-after-all, and keep its stderr"
        );
        let functions: Vec<&Function> = history.functions.iter().filter(|function| is_wanted(function)).collect();
        self.wanted.require(|| !functions.is_empty(), &self.log, Language::Llvm)?;
        if history.has_differences {
            output::warn(&format!("{name} holds differences, which are not read; use -print-changed without =diff"));
        }
        let module_hazards = if self.wanted.is_all() { history.module_hazards() } else { Vec::new() };
        let report = Report { history, functions, module_hazards };
        match self.format {
            Format::Json => Ok(rows.finish(&report)?.flush().map(|()| ExitCode::SUCCESS)?),
            Format::Text => output::print(|out| tables::write(out, &report, !self.wanted.is_all())),
        }
    }
}
