//! `cyclens hang`: runs the user's compiler, and prints each answer as soon as it is known.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use cyclens_debug::OutputFolder;
use cyclens_debug::hang::{self, Progress, Report, Request};

use super::output::Format;
use super::running::{Console, parse_seconds};
use crate::hang_report;

#[derive(clap::Args)]
pub struct Args {
    /// The CPU time after which the command is slow, and a pass stalls [default: 120, and 10 for a pass]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// The CPU time to spend on reducing the input [default: 60, and more if the hang comes late]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    budget: Option<Duration>,
    /// The most memory that the tool may take
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// A folder with the C++ and TableGen of the patterns [default: the repositories of the tool and the input]
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// The folder for the reproducer and the report
    #[arg(short, long, value_name = "DIR", default_value = "cyclens-hang")]
    output: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The command that hangs or crashes. No shell sees it
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Args { timeout, budget, memory, sources, output, format, command } = self;
        let request = Request { timeout, budget, sources, memory: u64::from(memory) << 20, ..Request::new(command) };
        let console = Console::start(format)?;
        let result = investigate(&request, &output, &console);
        console.finish(result.as_ref().ok().map(|(report, saved)| hang_report::json(report, saved.as_deref())))?;
        Ok(ExitCode::from(u8::from(result?.0.verdict().is_fault())))
    }
}

/// Also gives the path of the report's Markdown.
fn investigate(request: &Request, output: &Path, console: &Console) -> Result<(Report, Option<PathBuf>)> {
    let folder = OutputFolder::create(&request.directory, output, &hang::FILES)?;
    let show =
        |report: &Report| hang_report::answers(report).iter().for_each(|(topic, text)| console.answer(topic, text));
    let report = hang::investigate(request, &folder, &console.cancel, &|progress| match progress {
        Progress::Stage(stage) => console.stage(&hang_report::stage(stage)),
        Progress::Found(report) => show(report),
    })?;
    show(&report);
    let save = || folder.save("report", "md", hang_report::markdown(&report, &|_| None));
    let saved = report.is_worth_saving().then(save).transpose()?;
    saved.iter().for_each(|path| console.answer("report", &path.to_string_lossy()));
    Ok((report, saved))
}
