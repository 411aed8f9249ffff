//! `cyclens split`.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use cyclens_db::SplitBy;
use cyclens_ir::wording;
use cyclens_split::Split;
use same_file::Handle;
use serde_json::json;

use super::output::{self, Format};
use super::source::{Reading, Source};
use super::{input, part_files};
use crate::printable::printable;
use crate::split_report::{self, PartRow};

#[derive(clap::Args)]
pub struct Args {
    /// An LLVM IR file, or - for stdin
    file: PathBuf,
    /// What puts kernels into one part: kernel, module-id or attribute=NAME
    #[arg(long, value_name = "CATEGORY", default_value_t)]
    by: SplitBy,
    /// Print the chain of uses that pulls a function or global into each part
    #[arg(long, value_name = "SYMBOL")]
    why: Option<String>,
    /// Write each part to PREFIX_N.ll
    #[arg(short, long = "output", value_name = "PREFIX")]
    output: Option<OsString>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let source = self.reading.load(&self.file)?;
        self.split(&source).with_context(|| format!("cannot split {}", input::name(&self.file)))
    }

    fn split(&self, source: &Source) -> Result<ExitCode> {
        if self.output.is_none() {
            source.warn_of_errors(&self.file);
        }
        let split = Split::new(&source.snapshot, &self.by)?;
        let find = |name: &str| split.find(name).with_context(|| format!("it has no function or global {name}"));
        let symbol = self.why.as_deref().map(find).transpose()?;
        if let Some(prefix) = &self.output {
            self.write_parts(source, &split, prefix)?;
        }
        let notes = split.notes();
        if self.format == Format::Text {
            notes.iter().for_each(|note| output::note(note));
        }
        match (symbol, self.format) {
            (None, Format::Text) => {
                let tables = split_report::tables(&split)?;
                output::print(|out| out.write_all(tables.as_bytes()))
            }
            (None, Format::Json) => {
                #[derive(serde::Serialize)]
                struct Report {
                    parts: Vec<PartRow>,
                    notes: Vec<String>,
                }
                output::print_json(&Report { parts: split_report::part_rows(&split)?, notes })
            }
            (Some(symbol), Format::Json) => {
                let parts = split_report::reason_rows(&split, split.why(symbol.id)?);
                output::print_json(&json!({ "symbol": symbol.bare_name(), "parts": parts, "notes": notes }))
            }
            (Some(symbol), Format::Text) => {
                let reasons = split.why(symbol.id)?;
                output::print(|out| {
                    writeln!(out, "{}: {}", printable(&symbol.label()), split.whereabouts(symbol.id))?;
                    reasons.iter().try_for_each(|it| {
                        let chain = it.chain.iter().map(|step| step.label()).collect::<Vec<_>>().join(" → ");
                        let category = split_report::category_label(&split, it.part);
                        let line = format!("part {} ({category}): {chain}", it.part);
                        writeln!(out, "\n{}\n  {}", printable(&line), printable(&it.reason))
                    })
                })
            }
        }
    }

    /// Every refusal comes before the first write.
    fn write_parts(&self, source: &Source, split: &Split, prefix: &OsStr) -> Result<()> {
        ensure!(!source.lossy, "some of its bytes are not valid text, and the parts would change them");
        if let Some(line) = source.first_error_line() {
            bail!("it has an error on line {line}, so the parts would be wrong; `cyclens check` shows it");
        }
        let paths: Vec<PathBuf> = (0..split.categories().len()).map(|part| part_files::path(prefix, part)).collect();
        // A pipe is not opened again: that would wait for a new writer.
        let handle = |path: &PathBuf| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let input = if input::is_stdin(&self.file) { Handle::stdin().ok() } else { handle(&self.file) };
        if let Some(path) = paths.iter().find(|path| input.is_some() && handle(path) == input) {
            bail!("{} is the input, and would be overwritten; choose another prefix", path.display());
        }
        part_files::write(paths.iter().zip(split.texts()?))?;
        let listed = |paths: &[PathBuf]| wording::list(paths.iter(), |path| path.display().to_string());
        output::note(&format!("wrote {}", listed(&paths)));
        let stale = part_files::others(prefix, paths.len());
        if !stale.is_empty() {
            output::warn(&format!("not parts of this split, and left as they were: {}", listed(&stale)));
        }
        Ok(())
    }
}
