//! `cyclens check`.

pub(super) mod files;
mod github;
mod progress;
mod report;
mod sarif;
mod snippets;
mod tablegen;
mod verifying;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cyclens_db::{Control, Settings, Severity};
use cyclens_debug::verifier::Verifiers;
use cyclens_ide::diagnostics::most_severe;
use cyclens_ir::wording;
use rayon::prelude::*;
use report::{FileReport, Finding};

use super::input::NotDisassembled;
use super::lines::ColumnUnit;
use super::source::{Reading, Source};
use super::tablegen::Includes;
use super::{input, output};
use crate::rule_setting;

/// Text is for people, so it stops at the most severe of a file's findings. The other formats have them all.
const MOST_SNIPPETS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders to search for IR and TableGen, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// What the columns of --format json count
    #[arg(long, value_enum, value_name = "UNIT", default_value_t = ColumnUnit::Characters)]
    columns: ColumnUnit,
    /// Exit with 1 if a finding is at least this severe
    #[arg(long, value_name = "SEVERITY", default_value = "error", value_parser = severity_parser())]
    fail_on: Severity,
    /// Set a rule to error, warning, info, hint or off; may be repeated
    #[arg(long = "rule", value_name = "CODE=SEVERITY", value_parser = parse_rule)]
    rules: Vec<(String, Option<Severity>)>,
    /// Hide the hazards that are known to be fixed by this major version of LLVM
    #[arg(long, value_name = "N", value_parser = parse_version)]
    llvm_version: Option<u32>,
    /// Also run your own verifier on each file, such as llvm-as or mlir=mlir-opt; may be repeated
    #[arg(long = "verifier", value_name = "[LANGUAGE=]COMMAND")]
    verifiers: Vec<String>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    includes: Includes,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Source snippets
    Text,
    /// One array of findings
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

fn severity_parser() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(Severity::ALL.map(Severity::name)).try_map(|name| name.parse::<Severity>())
}

fn parse_version(text: &str) -> Result<u32, &'static str> {
    text.split_once('.').map_or(text, |(major, _)| major).parse().map_err(|_| "expected a version, such as 19 or 22.1")
}

fn parse_rule(text: &str) -> Result<(String, Option<Severity>), String> {
    let (code, level) = text.split_once('=').ok_or("expected CODE=SEVERITY or CODE=off")?;
    rule_setting::parse(code, level)
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let rules = self.rules.iter().cloned().collect();
        let settings = Arc::new(Settings { rules, llvm_version: self.llvm_version, ..self.reading.settings() });
        let verifiers = verifying::prepare(&self.verifiers)?;
        let (files, mut troubles) = files::expand(&self.paths);
        let results: Vec<_> = progress::show_while(&files, |control| {
            let check = |path: &PathBuf| self.check(path, &settings, &verifiers, control, files.len() == 1);
            files.par_iter().with_max_len(1).map(check).collect()
        });
        let mut reports = Vec::new();
        for (path, result) in files.iter().zip(results) {
            let lacks_tool =
                |error: &anyhow::Error| error.downcast_ref().is_some_and(|NotDisassembled(it)| it.lacks_tool());
            match result {
                Ok(report) => reports.push(report),
                // A folder may hold a build's bitcode, which nobody meant to have checked.
                Err(error) if lacks_tool(&error) && !self.paths.contains(path) => {
                    output::warn(&format!("skipped: {error:#}"))
                }
                Err(error) => troubles.push(error),
            }
        }
        troubles.extend(reports.iter_mut().filter_map(|report| report.trouble.take()));

        // The verdict stands even if whoever reads the findings stops early.
        let is_heard = match self.print(&reports, &troubles) {
            Err(error) if !output::is_closed_pipe(&error) => return Err(error),
            printed => printed.is_ok(),
        };
        for report in reports.iter().filter(|report| report.lossy) {
            let name = input::name(Path::new(&*report.path));
            output::warn(&format!("{name} has bytes that do not decode; each was read as U+FFFD"));
        }
        if self.format == Format::Sarif {
            sarif::left_out(findings(&reports).count()).inspect(|sentence| output::warn(sentence));
        }
        troubles.iter().for_each(output::report);
        if self.format == Format::Text && is_heard && !reports.is_empty() {
            _ = writeln!(io::stderr(), "{}", summary(&reports));
        }
        let fails = findings(&reports).any(|finding| finding.severity <= self.fail_on);
        std::mem::forget(reports);
        Ok(ExitCode::from(if troubles.is_empty() { u8::from(fails) } else { output::TROUBLE }))
    }

    fn check(
        &self,
        path: &Path,
        settings: &Arc<Settings>,
        verifiers: &Verifiers,
        control: &Control,
        is_only: bool,
    ) -> Result<FileReport> {
        let is_text = self.format == Format::Text;
        let unit = if self.format == Format::Json { self.columns } else { ColumnUnit::Characters };
        if self.reading.is_tablegen(path) {
            return tablegen::check(path, &self.includes, settings, unit, is_text);
        }
        let source = self.reading.load_with(path, settings.clone(), control)?;
        let Source { text, snapshot, .. } = &source;
        if is_text && text.is_empty() {
            // As it is when the compiler before the pipe fails.
            output::warn(&format!("{} is empty", input::name(path)));
        }
        let (mut found, left_out) = most_severe(snapshot, if is_text { MOST_SNIPPETS } else { usize::MAX });
        let trouble = verifying::add_messages(&mut found, verifiers, snapshot, path).err();
        found.sort_by_key(|found| (found.range.start, found.range.end, found.rule.code));
        let mut report = FileReport { trouble, ..FileReport::new(path, &source, unit, found, left_out) };
        if is_text {
            report.snippets = snippets::render(&report, text);
        }
        if is_only {
            // Freeing it would only delay the exit.
            std::mem::forget(source);
        }
        Ok(report)
    }

    fn print(&self, reports: &[FileReport], troubles: &[anyhow::Error]) -> Result<ExitCode> {
        match self.format {
            Format::Text => {
                output::print(|out| reports.iter().try_for_each(|it| out.write_all(it.snippets.as_bytes())))
            }
            Format::Json => output::print_json(&findings(reports).collect::<Vec<_>>()),
            Format::Sarif => output::print(|out| sarif::write(out, findings(reports), troubles)),
            Format::Github => {
                output::print(|out| findings(reports).try_for_each(|finding| github::write(out, finding)))
            }
        }
    }
}

fn findings(reports: &[FileReport]) -> impl Iterator<Item = &Finding> {
    reports.iter().flat_map(|report| &report.findings)
}

fn summary(reports: &[FileReport]) -> String {
    let mut counts = Vec::new();
    for (severity, noun) in Severity::ALL.map(|severity| (severity, severity.name())) {
        match findings(reports).filter(|finding| finding.severity == severity).count() {
            0 => {}
            count if severity == Severity::Info => counts.push(format!("{count} {noun}")),
            count => counts.push(wording::count(count, noun)),
        }
    }
    let left_out: usize = reports.iter().map(|report| report.left_out).sum();
    counts.extend((left_out > 0).then(|| format!("{left_out} more not shown")));
    let counts = if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") };
    format!("Checked {}: {counts}.", wording::count(reports.len(), "file"))
}
