//! `cyclens diff`.

pub(super) mod json;
mod logs;
pub(super) mod text;

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cyclens_diff::{Entity, Module, Options, diff_modules};
use cyclens_ir::debug_locations;
use cyclens_syntax::{Language, Text};

use self::text::LineNumbers;
use super::input::{self, Input};
use super::lines::Places;
use super::output::{self, Format};
use super::source::{Reading, warn_of_error};
use super::wanted::Wanted;
use crate::log_files::{self, LogFiles};

#[derive(clap::Args)]
pub struct Args {
    /// An LLVM IR, MLIR or Machine IR file, a pass log, or - for stdin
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

/// An input that may be a log.
struct Opened<'a> {
    path: &'a Path,
    /// Up to two.
    dumps: usize,
    /// None for a file with dumps, which may be too large for that.
    read: Option<(Input, Language)>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        ensure!(!input::is_stdin(&self.before) || !input::is_stdin(&self.after), "only one of the files can be stdin");
        let (before, after) = rayon::join(|| self.open(&self.before), || self.open(&self.after));
        let (before, after) = (before?, after?);
        if log_files::are_logs([before.dumps, after.dumps]) {
            return logs::run(&self, [self.as_log(before)?, self.as_log(after)?]);
        }
        let (before, after) = rayon::join(|| self.load(before), || self.load(after));
        let ((before_text, before), (after_text, after)) = (before?, after?);
        let options = Options { locations: self.locations };
        // They are never freed, which would only delay the exit.
        let mut modules =
            Module::read_both([(&before_text, before), (&after_text, after)], options).map(ManuallyDrop::new);
        modules.iter_mut().for_each(|module| module.loop_ops = self.reading.settings().loop_ops);
        let [before, after] = modules;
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
            Format::Text if diffs.is_empty() => output::print(|out| {
                let has_debug_info = texts.iter().any(|text| debug_locations::has_locations(text, after.language));
                let aside = if self.locations { ", debug types aside" } else { ", debug locations and types aside" };
                writeln!(out, "No difference{}.", if has_debug_info { aside } else { "" })
            }),
            Format::Text => output::print(|out| {
                text::write_names(out, [&before_name, &after_name])?;
                diffs.iter().try_for_each(|diff| text::write_diff(out, diff, &numbers, self.context))?;
                text::write_summary(out, &diffs)
            }),
        };
        exit_status(printed, !diffs.is_empty())
    }

    fn open<'a>(&self, path: &'a Path) -> Result<Opened<'a>> {
        let dumps = if input::is_stdin(path) { 0 } else { log_files::count_dumps_in(path) };
        let read = (dumps == 0).then(|| self.reading.read(path)).transpose()?;
        let is_pipe = input::is_stdin(path) || !path.is_file();
        let dumps = read.as_ref().filter(|_| is_pipe).map_or(dumps, |(input, _)| log_files::count_dumps(&input.text));
        Ok(Opened { path, dumps, read })
    }

    fn as_log(&self, Opened { path, read, .. }: Opened) -> Result<LogFiles> {
        let (name, language) = (input::name(path), self.reading.language);
        match read {
            Some((input, _)) => LogFiles::of_text(input.text.into_bytes().into(), &name, language),
            None => LogFiles::open(path, &name, language, input::open),
        }
    }

    fn load(&self, Opened { path, dumps, read }: Opened) -> Result<(Text, Language)> {
        ensure!(dumps < 2, "{} is a pass log, and the other file is not", input::name(path));
        let (input, language) = read.map_or_else(|| self.reading.read(path), Ok)?;
        Ok((Text::from(input.text), language))
    }
}

fn exit_status(printed: Result<ExitCode>, differs: bool) -> Result<ExitCode> {
    match printed {
        Err(error) if !output::is_closed_pipe(&error) => Err(error),
        _ => Ok(ExitCode::from(u8::from(differs))),
    }
}
