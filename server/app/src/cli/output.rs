//! Results go to stdout and everything else to stderr. Neither panics on a closed pipe, as `println!` would.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::styling::AnsiColor;
use serde::Serialize;

use crate::printable::printable;

/// The exit status for a wrong call or an unreadable file.
pub const TROUBLE: u8 = 2;

pub type Stdout = BufWriter<StdoutLock<'static>>;

/// The formats of a subcommand that has no others.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Runs `write` on a buffered stdout, and gives what a successful subcommand returns.
pub fn print(write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Result<ExitCode> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(|error| anyhow::Error::new(error).context("stdout"))?;
    Ok(ExitCode::SUCCESS)
}

/// Prints one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<ExitCode> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Whether stdout is a terminal that takes colour; `NO_COLOR` and `CLICOLOR_FORCE` have the last word.
pub fn has_colour() -> bool {
    anstream::stdout().current_choice() != anstream::ColorChoice::Never
}

pub fn report(error: &anyhow::Error) {
    remark("error", AnsiColor::Red, &format!("{error:#}"));
}

pub fn warn(message: &str) {
    remark("warning", AnsiColor::Yellow, message);
}

pub fn note(message: &str) {
    remark("note", AnsiColor::Cyan, message);
}

fn remark(kind: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    _ = writeln!(anstream::stderr(), "{style}{kind}:{style:#} {}", printable(message));
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
