//! `cyclens probe`: tries small changes to a dialect's tests, and prints each fault as soon as it is confirmed.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use cyclens_debug::probe::{self, Corpus, Finding, Progress, Report, Request, Tally};
use cyclens_ir::wording::count;
use cyclens_syntax::Language;
use serde_json::{Value, json};

use super::check::files;
use super::input;
use super::output::{self, Format};
use super::running::{Console, parse_seconds};
use crate::hang_report;

/// How often a log that is no terminal is told of the progress.
const SECONDS_BETWEEN_LINES: u64 = 30;

#[derive(clap::Args)]
pub struct Args {
    /// Valid MLIR files, or folders of them, such as a dialect's tests
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How long to try
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    budget: Duration,
    /// The same number gives the same changes in the same order
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many runs of the tool at a time [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The CPU time after which the tool hangs on a few ops
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = parse_seconds)]
    timeout: Duration,
    /// The most memory that each run of the tool may take
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// A folder with the C++ and TableGen of the patterns [default: the repositories of the tool and the first file]
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// The mlir-opt that reads MLIR bytecode, instead of those on the PATH; may be repeated
    #[arg(long = "disassembler", value_name = "PROGRAM")]
    disassemblers: Vec<String>,
    /// The folder for the reproducers
    #[arg(short, long, value_name = "DIR", default_value = "cyclens-probe")]
    output: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The tool and its passes, without an input. No shell sees it
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let files = self.read_files()?;
        let Args { budget, seed, jobs, timeout, memory, sources, output, format, command, .. } = self;
        let jobs = jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get), usize::from);
        let (directory, memory) = (PathBuf::new(), u64::from(memory) << 20);
        let request =
            Request { command, directory, files, sources, output, budget, timeout, random_seed: seed, jobs, memory };
        let console = Console::start(format)?;
        console.stage(&format!("Reading {}", count(request.files.len(), "file")));
        let (faults, next_line) = (AtomicUsize::new(0), AtomicU64::new(SECONDS_BETWEEN_LINES));
        let result = probe::probe(&request, &console.cancel, &|progress| match progress {
            Progress::Read(corpus) => console.answer("seeds", &seeds(corpus)),
            Progress::Tried(tally) => {
                let state = format!("{}, {}", trials(tally), count(faults.load(Ordering::Relaxed), "fault"));
                let now = tally.elapsed.as_secs();
                let later = |due| (now >= due).then_some(now + SECONDS_BETWEEN_LINES);
                match next_line.fetch_update(Ordering::Relaxed, Ordering::Relaxed, later) {
                    Ok(_) => console.stage(&state),
                    Err(_) => console.stage(&format!("Trying small changes: {state}")),
                }
            }
            Progress::Found(finding) => {
                faults.fetch_add(1, Ordering::Relaxed);
                console.answer(finding.fault.verdict.name(), &words(finding));
            }
        });
        result.iter().for_each(|report| console.answer("found", &summary(report)));
        console.finish(result.as_ref().ok().map(to_json))?;
        Ok(ExitCode::from(u8::from(!result?.found.is_empty())))
    }

    /// A file that is named is taken whatever it is called. In a folder, those of other languages are passed over.
    fn read_files(&self) -> Result<Vec<(PathBuf, String)>> {
        let (paths, troubles) = files::expand(&self.paths);
        troubles.into_iter().next().map_or(Ok(()), Err)?;
        let is_mlir = |path: &PathBuf| {
            let extension = input::extension(path);
            extension == "mlirbc" || Language::from_extension(&extension) == Some(Language::Mlir)
        };
        let mut files = Vec::new();
        for path in paths.into_iter().filter(|path| self.paths.contains(path) || is_mlir(path)) {
            match input::read_through(&path, &self.disassemblers) {
                Ok(input) => files.push((path, input.text)),
                Err(error) if self.paths.contains(&path) => return Err(error),
                Err(error) => output::warn(&format!("{error:#}")),
            }
        }
        Ok(files)
    }
}

fn seeds(corpus: &Corpus) -> String {
    let rejected = corpus.first_rejection.iter().map(|(path, error)| {
        format!("\nthe tool does not accept {} more, the first in {}: {error}", corpus.rejected, path.display())
    });
    format!(
        "{} with {}{}",
        count(corpus.modules, "module"),
        count(corpus.ops, "different op"),
        String::from_iter(rejected)
    )
}

fn trials(tally: Tally) -> String {
    format!("{} in {} s", count(tally.trials, "trial"), tally.elapsed.as_secs())
}

fn words(Finding { fault, reproducer }: &Finding) -> String {
    let pass = fault.pass.as_ref().map(|pass| format!(", in {pass}")).unwrap_or_default();
    let details = fault.patterns.iter().map(hang_report::pattern).chain(fault.frames.iter().cloned());
    let details: String = details.map(|line| format!("  {line}\n")).collect();
    format!("{}{pass}\n{details}{}", fault.op, hang_report::reproducer(reproducer))
}

fn summary(report: &Report) -> String {
    let faults = if report.found.is_empty() { "no fault".to_owned() } else { count(report.found.len(), "fault") };
    let ending = match (report.interrupted, report.is_exhausted) {
        (true, _) => ", until it was interrupted",
        (false, true) => ", and no other change was left",
        (false, false) => "",
    };
    format!("{faults}: {}{ending}", trials(report.tally))
}

fn to_json(report: &Report) -> Value {
    let found = report.found.iter().map(|Finding { fault, reproducer }| {
        json!({
            "verdict": fault.verdict.name(),
            "op": fault.op,
            "pass": fault.pass,
            "patterns": fault.patterns.iter().map(hang_report::pattern_json).collect::<Value>(),
            "frames": fault.frames,
            "reproducer": hang_report::reproducer_json(reproducer),
        })
    });
    let Corpus { modules, ops, rejected, .. } = report.corpus;
    json!({
        "found": found.collect::<Value>(),
        "trials": report.tally.trials,
        "invalid": report.tally.invalid,
        "seeds": {"modules": modules, "ops": ops, "rejected": rejected},
        "interrupted": report.interrupted,
    })
}
