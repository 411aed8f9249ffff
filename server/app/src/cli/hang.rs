//! `cyclens hang`: runs the user's compiler, and prints each answer as soon as it is known.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use cyclens_debug::hang::{self, Progress, Report, Request};
use cyclens_process::{Cancel, Interruption};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::output::{self, Format};
use crate::printable::printable;

#[derive(clap::Args)]
pub struct Args {
    /// The CPU time after which the command is slow, and a pass hangs [default: 120, and 10 for a pass]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// The CPU time to spend on reducing the input [default: 60, and more if the hang comes late]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    budget: Option<Duration>,
    /// The most memory that the tool may take
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// The folder for the reproducer and the report
    #[arg(short, long, value_name = "DIR", default_value = "cyclens-hang")]
    output: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The command that hangs or crashes. No shell sees it
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, from 0.1 to 1000000")
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Args { timeout, budget, memory, output, format, command } = self;
        let request = Request { timeout, budget, memory: u64::from(memory) << 20, ..Request::new(command, output) };
        let cancel = Cancel::default();
        let interruption = Interruption::cancels(&cancel)?;
        // It draws only on a terminal.
        let spinner = ProgressBar::new_spinner();
        spinner.enable_steady_tick(Duration::from_millis(100));
        let mut stage = String::new();
        let result = hang::investigate(&request, &cancel, &mut |progress| match progress {
            // A log gets each stage once, without its count.
            Progress::Working(text) if spinner.is_hidden() => {
                let now = text.split(": ").next().unwrap_or_default();
                if std::mem::replace(&mut stage, now.to_owned()) != now {
                    _ = writeln!(io::stderr(), "{}...", printable(now));
                }
            }
            Progress::Working(text) => spinner.set_message(printable(&text).into_owned()),
            Progress::Answer { topic, text } => spinner.suspend(|| show(topic, &text, format)),
        });
        spinner.finish_and_clear();
        let printed = match &result {
            Ok(report) if format == Format::Json => output::print_json(&to_json(report)).map(drop),
            _ => Ok(()),
        };
        interruption.obey()?;
        // The verdict stands even if whoever reads it stops early.
        printed.or_else(|error| if output::is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
        Ok(ExitCode::from(u8::from(result?.verdict.is_fault())))
    }
}

/// With JSON to come on stdout, the answers are progress.
fn show(topic: &str, text: &str, format: Format) {
    let topics = std::iter::once(topic).chain(std::iter::repeat(""));
    let rows: String =
        topics.zip(text.lines()).map(|(topic, line)| format!("{topic:<12}{}\n", printable(line))).collect();
    _ = match format {
        Format::Text => io::stdout().write_all(rows.as_bytes()),
        Format::Json => io::stderr().write_all(rows.as_bytes()),
    };
}

fn to_json(report: &Report) -> Value {
    let rewrites = report
        .rewrites
        .iter()
        .map(|it| json!({"pattern": it.pattern, "op": it.op, "line": it.line, "before": it.before, "after": it.after}));
    let times =
        report.times.iter().map(|it| json!({"pass": it.pass, "seconds": it.cpu.as_secs_f64(), "runs": it.runs}));
    let reproducer =
        report.reproducer.as_ref().map(|it| json!({"path": it.path.to_string_lossy(), "command": it.command}));
    json!({
        "verdict": report.verdict.name(),
        "evidence": report.evidence,
        "pass": report.pass,
        "function": report.function,
        "behaviour": report.behaviour.name(),
        "rewrites": rewrites.collect::<Value>(),
        "frames": report.frames,
        "input": report.input.to_string_lossy(),
        "lines": report.lines,
        "reproducer": reproducer,
        "rule": report.rule,
        "times": times.collect::<Value>(),
        "notes": report.notes,
        "report": report.report_path.as_deref().map(Path::to_string_lossy),
        "interrupted": report.interrupted,
    })
}
