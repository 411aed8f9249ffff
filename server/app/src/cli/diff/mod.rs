//! `cyclens diff`.

mod json;
pub(super) mod text;

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cyclens_diff::{Entity, Module, Options, diff_modules};
use cyclens_syntax::{Language, Text};

use self::text::LineNumbers;
use super::input;
use super::lines::Places;
use super::output::{self, Format};
use super::source::{Reading, warn_of_error};
use super::wanted::Wanted;

#[derive(clap::Args)]
pub struct Args {
    /// An LLVM IR, MLIR or Machine IR file, or - for stdin
    before: PathBuf,
    /// The file to compare it with
    after: PathBuf,
    #[command(flatten)]
    wanted: Wanted,
    /// How many unchanged lines to show round each change
    #[arg(short = 'U', long, value_name = "LINES", default_value_t = text::CONTEXT)]
    context: usize,
    /// Count a change of place in the source, in `!dbg` or `loc`, as a difference
    #[arg(long)]
    locations: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        ensure!(!input::is_stdin(&self.before) || !input::is_stdin(&self.after), "only one of the files can be stdin");
        let (before, after) = rayon::join(|| self.load(&self.before), || self.load(&self.after));
        let ((before_text, before), (after_text, after)) = (before?, after?);
        let (paths, texts) = ([&self.before, &self.after], [&*before_text, &*after_text]);
        let [before_name, after_name] = paths.map(|path| input::name(path));
        ensure!(
            (before.language == Language::Mlir) == (after.language == Language::Mlir),
            "{before_name} and {after_name} cannot be compared: only one of them is MLIR"
        );
        let takes = |entity: Entity| entity.is_function() && self.wanted.takes(&entity.name(), after.language);
        self.wanted.require(|| before.entities().chain(after.entities()).any(takes), &self.after, after.language)?;
        for ((path, text), module) in paths.into_iter().zip(texts).zip([&before, &after]) {
            module.first_error.inspect(|&at| warn_of_error(path, Places::new(text, [at]).get(at).line));
        }
        let diffs = diff_modules(&before, &after, |entity| self.wanted.is_all() || takes(entity));
        if before.is_partial() || after.is_partial() {
            let name = if before.is_partial() { &before_name } else { &after_name };
            output::warn(&format!(
                "{name} does not define its metadata and attribute groups, so their contents were not compared"
            ));
        }
        let numbers = LineNumbers::new(&diffs, texts, [1, 1]);
        let printed = match self.format {
            Format::Json => output::print_json(&json::Report::new(&diffs, &numbers)),
            Format::Text if diffs.is_empty() => output::print(|out| writeln!(out, "No difference.")),
            Format::Text => output::print(|out| {
                text::write_names(out, [&before_name, &after_name])?;
                diffs.iter().try_for_each(|diff| text::write_diff(out, diff, &numbers, self.context))?;
                text::write_summary(out, &diffs)
            }),
        };
        match printed {
            Err(error) if !output::is_closed_pipe(&error) => Err(error),
            _ => Ok(ExitCode::from(u8::from(!diffs.is_empty()))),
        }
    }

    /// The module is never freed, which would only delay the exit.
    fn load(&self, path: &Path) -> Result<(Text, ManuallyDrop<Module>)> {
        let (input, language) = self.reading.read(path)?;
        let text = Text::from(input.text);
        let mut module = Module::read(text.clone(), language, Options { locations: self.locations });
        module.loop_ops = self.reading.settings().loop_ops;
        Ok((text, ManuallyDrop::new(module)))
    }
}
