//! `cyclens passes --extract`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use cyclens_passes::PassInput;
use serde_json::json;

use crate::cli::output::{self, Format};
use crate::printable::printable;

/// The command goes into a `RUN:` line, so that the text can be saved and run as a test is.
pub fn write(input: &PassInput, line: usize, format: Format) -> Result<ExitCode> {
    let PassInput { pass, language, text, command, has_options } = input;
    if let Err(lack) = command {
        output::warn(lack);
    }
    let command = command.as_ref().ok();
    if format == Format::Json {
        return output::print_json(
            &json!({"pass": &**pass, "language": language.name(), "text": text, "command": command, "optionsKnown": has_options}),
        );
    }
    let marker = if language.is_machine_level() { "#" } else { language.comment_marker() };
    let words = command.map(|words| shlex::try_join(words.iter().map(String::as_str))).transpose()?;
    output::print(|out| {
        writeln!(out, "{marker} What {} received, at line {line} of its log.", printable(pass))?;
        if words.is_some() && !has_options {
            let option = if language.has_dialects() { "--dump-pass-pipeline" } else { "-print-pipeline-passes" };
            writeln!(
                out,
                "{marker} Its options are unknown, so the command below has the defaults, and may do something else."
            )?;
            writeln!(out, "{marker} They are taken from a log that starts with the output of {option}.")?;
        }
        words.iter().try_for_each(|words| writeln!(out, "{marker} RUN: {} %s", printable(words)))?;
        out.write_all(text.as_bytes())
    })
}
