//! `cyclens bisect`: traces a wrong result to its step, and prints each answer as soon as it is known.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use cyclens_debug::OutputFolder;
use cyclens_debug::bisect::{self, Progress, Report, Request, Verdict};

use super::output::Format;
use super::running::{Console, parse_seconds};
use crate::bisect_report;

#[derive(clap::Args)]
pub struct Args {
    /// Gets the path of what the command made. It exits with 0 if that is good, 125 if it cannot tell, and else it is bad
    #[arg(long, value_name = "SCRIPT")]
    test: PathBuf,
    /// Make no reproducer
    #[arg(long)]
    no_reduce: bool,
    /// Look for the pass even if the program has undefined behaviour
    #[arg(long)]
    no_sanitize: bool,
    /// The CPU time after which a run of the test counts as bad
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    timeout: Duration,
    /// The time to spend on reducing the reproducer
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    budget: Duration,
    /// The most memory that the tool or the test may take
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// A folder with the C++ and TableGen of the patterns [default: the repositories of the tool and the input]
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// The folder for the modules, the reproducer and the report
    #[arg(short, long, value_name = "DIR", default_value = "cyclens-bisect")]
    output: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The command whose output is wrong, with its -o. No shell sees it
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Args { test, no_reduce, no_sanitize, timeout, budget, memory, sources, output, format, command } = self;
        let (budget, memory) = ((!no_reduce).then_some(budget), u64::from(memory) << 20);
        let request =
            Request { sources, tries_sanitizers: !no_sanitize, timeout, budget, memory, ..Request::new(command, test) };
        let console = Console::start(format)?;
        let result = search(&request, &output, &console);
        console.finish(result.as_ref().ok().map(|(report, saved)| bisect_report::json(report, saved.as_deref())))?;
        Ok(ExitCode::from(u8::from(result?.0.verdict != Verdict::Good)))
    }
}

/// Also gives the path of the report's Markdown.
fn search(request: &Request, output: &Path, console: &Console) -> Result<(Report, Option<PathBuf>)> {
    let folder = OutputFolder::create(&request.directory, output, &bisect::FILES)?;
    let show = |answers: Vec<(&str, String)>| answers.iter().for_each(|(topic, text)| console.answer(topic, text));
    let report = bisect::bisect(request, &folder, &console.cancel, &|progress| match progress {
        Progress::Stage(stage) => console.stage(&bisect_report::stage(stage)),
        Progress::Found(report) => show(bisect_report::first_answers(report)),
    })?;
    show(bisect_report::first_answers(&report));
    show(bisect_report::last_answers(&report));
    let save = || folder.save("report", "md", bisect_report::markdown(&report, &|_| None));
    let saved = (report.verdict != Verdict::Good).then(save).transpose()?;
    saved.iter().for_each(|path| console.answer("report", &path.to_string_lossy()));
    Ok((report, saved))
}
