//! `cyclens reduce`: makes an input as small as it can be while it keeps its fault.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use cyclens_debug::OutputFolder;
use cyclens_debug::reduce::{self, Input, Regex, Report, Request};
use cyclens_reduce::Form;
use cyclens_syntax::{Language, foreign_language};

use super::input;
use super::output::Format;
use super::running::{Console, parse_seconds};
use crate::reduce_report;

#[derive(clap::Args)]
#[command(
    override_usage = "cyclens reduce [OPTIONS] FILE --test SCRIPT\n       cyclens reduce [OPTIONS] -- COMMAND..."
)]
pub struct Args {
    /// The input, for use with --test
    #[arg(requires = "test", conflicts_with = "command")]
    file: Option<PathBuf>,
    /// A program that gets a candidate's path, and exits 0 while it shows the fault
    #[arg(long, value_name = "SCRIPT", requires = "file", conflicts_with = "command")]
    test: Option<String>,
    /// An argument for the test, before the path; may be repeated
    #[arg(long = "test-arg", value_name = "WORD", requires = "test", allow_hyphen_values = true)]
    test_arguments: Vec<String>,
    /// Keep a line of the command's output that matches this, instead of the way it fails
    #[arg(long = "match", value_name = "REGEX", conflicts_with = "test", value_parser = Regex::new)]
    pattern: Option<Regex>,
    /// How many trials run at once. The result does not depend on it [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The CPU time after which a pass stalls, or a run of the test is stopped [default: 10, or ten times the original's]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// The CPU time to spend on trials [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    budget: Option<Duration>,
    /// The most memory that one run may take
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// The llvm-dis or mlir-opt that reads FILE if it is bitcode or MLIR bytecode; may be repeated
    #[arg(long = "disassembler", value_name = "PROGRAM", requires = "file")]
    disassemblers: Vec<String>,
    /// The folder for the result and the report
    #[arg(short, long, value_name = "DIR", default_value = "cyclens-reduce")]
    output: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The command that crashes, hangs or fails. No shell sees it
    #[arg(last = true, required_unless_present = "file")]
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let read = self.file.as_ref().map(|path| input::read_through(path, &self.disassemblers)).transpose()?;
        let console = Console::start(self.format)?;
        let result = self.reduce(self.file.as_deref().zip(read.as_ref()), &console);
        console.finish(result.as_ref().ok().map(|(report, saved)| reduce_report::json(report, saved)))?;
        Ok(ExitCode::from(u8::from(!result?.0.is_sound())))
    }

    /// Also gives the path of the report's Markdown.
    fn reduce(&self, file: Option<(&Path, &input::Input)>, console: &Console) -> Result<(Report, PathBuf)> {
        let words = self.test.iter().chain(&self.test_arguments).chain(&self.command).cloned().collect();
        let (timeout, budget, memory) = (self.timeout, self.budget, u64::from(self.memory) << 20);
        let mut request = Request { timeout, budget, memory, ..Request::new(words) };
        request.jobs = self.jobs.map_or(request.jobs, usize::from);
        let folder = OutputFolder::create(&request.directory, &self.output, &reduce::FILES)?;
        let progress = |stage| console.stage(&reduce_report::stage(stage));
        let report = match file {
            Some((path, read)) => reduce::by_test(&request, &describe(path, read), &folder, &console.cancel, &progress),
            None => reduce::by_command(&request, self.pattern.as_ref(), &folder, &console.cancel, &progress),
        }?;
        reduce_report::answers(&report).iter().for_each(|(topic, text)| console.answer(topic, text));
        let saved = folder.save("report", "md", reduce_report::markdown(&report))?;
        console.answer("report", &saved.to_string_lossy());
        Ok((report, saved))
    }
}

/// A test may go by the extension, so it stays unless the text is a disassembly or has no file.
fn describe<'a>(path: &'a Path, read: &'a input::Input) -> Input<'a> {
    let own = path.extension().and_then(|it| it.to_str()).filter(|_| read.binary.is_none());
    let named = read.binary.map(|it| it.language()).or(Language::from_extension(&input::extension(path)));
    let language = named.unwrap_or_else(|| Language::from_text(&read.text));
    let is_other = named.is_none() && foreign_language(&input::extension(path), &read.text).is_some();
    Input {
        path,
        text: &read.text,
        extension: own.unwrap_or(language.extension()),
        form: if is_other { Form::Lines } else { Form::of(language) },
    }
}
