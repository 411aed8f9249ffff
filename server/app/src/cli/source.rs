//! From a path to a snapshot: what every subcommand that reads a whole file starts with.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cyclens_db::{Cancelled, Control, Settings, Snapshot};
use cyclens_ide::diagnostics::first_error;
use cyclens_passes::Log;
use cyclens_rules::CHECKS;
use cyclens_syntax::{Language, Text, foreign_language};

use super::input::{self, Input};
use super::lines::Places;
use super::output;
use crate::log_files::no_snapshot;
use crate::tablegen_file;

/// The options on how to read a file. A subcommand takes them with `#[command(flatten)]`.
#[derive(clap::Args)]
pub struct Reading {
    /// The language, where the extension or the text would mislead
    #[arg(long, value_parser = language_parser())]
    pub language: Option<Language>,
    /// An MLIR op to count as a loop, besides those of scf and affine; may be repeated
    #[arg(long = "loop-op", value_name = "OP")]
    loop_ops: Vec<String>,
    /// The llvm-dis or mlir-opt that reads bitcode or MLIR bytecode, instead of those on the PATH; may be repeated
    #[arg(long = "disassembler", value_name = "PROGRAM")]
    disassemblers: Vec<String>,
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(["llvm", "mlir", "mir"]).map(|name| match &*name {
        "mlir" => Language::Mlir,
        "mir" => Language::Mir,
        _ => Language::Llvm,
    })
}

pub struct Source {
    pub text: Text,
    pub snapshot: Snapshot,
    /// Some bytes did not decode and were replaced, so nothing may be written from the text.
    pub lossy: bool,
}

impl Source {
    pub fn first_error_line(&self) -> Option<usize> {
        first_error(&self.snapshot).map(|offset| Places::new(&self.text, [offset]).get(offset).line)
    }

    /// For a subcommand that reports no findings: text that was misread must not pass for text without cycles.
    pub fn warn_of_errors(&self, path: &Path) {
        if Log::of(&self.snapshot).has_differences() {
            let name = input::name(path);
            output::warn(&format!("this leaves out the differences in {name}; `cyclens passes` and `check` read them"));
        }
        self.first_error_line().into_iter().for_each(|line| warn_of_error(path, line));
    }
}

pub fn warn_of_error(path: &Path, line: usize) {
    let name = input::name(path);
    output::warn(&format!("{name} has an error on line {line}, so this may be wrong; `cyclens check` shows it"));
}

impl Reading {
    pub fn settings(&self) -> Settings {
        Settings { loop_ops: self.loop_ops.clone().into(), ..Settings::default() }
    }

    /// The option, else a log's banner, else the extension, else the start of the text.
    pub fn language_of(&self, path: &Path, text: &str) -> Language {
        let by_extension = || Language::from_extension(path.extension()?.to_str()?);
        self.language
            .or_else(|| Language::of_log(text))
            .or_else(by_extension)
            .unwrap_or_else(|| Language::from_text(text))
    }

    /// Reads a subcommand's only file. It is never freed, which would only delay the exit.
    pub fn load(&self, path: &Path) -> Result<ManuallyDrop<Source>> {
        self.load_with(path, Arc::new(self.settings()), &Control::default()).map(ManuallyDrop::new)
    }

    pub fn is_tablegen(&self, path: &Path) -> bool {
        self.language.is_none() && tablegen_file::has_extension(path)
    }

    pub fn read(&self, path: &Path) -> Result<(Input, Language)> {
        ensure!(!self.is_tablegen(path), "{} is TableGen, which only `patterns` and `check` read", input::name(path));
        let input = input::read_through(path, &self.disassemblers)?;
        if let Some(binary) = input.binary {
            return Ok((input, binary.language()));
        }
        if let (None, Some(name)) = (self.language, foreign_language(&input::extension(path), &input.text)) {
            bail!("{}: it is {name}, which Cyclens does not read", input::cannot_read(path));
        }
        let language = self.language_of(path, &input.text);
        Ok((input, language))
    }

    pub fn load_with(&self, path: &Path, settings: Arc<Settings>, control: &Control) -> Result<Source> {
        let (Input { text, lossy, .. }, language) = self.read(path)?;
        let text = Text::from(text);
        let snapshot = Snapshot::read(text.clone(), language, settings, &CHECKS, control);
        let snapshot = snapshot.map_err(|Cancelled| anyhow!("the reading was cancelled"))?;
        let has_ir = || snapshot.items().any(|item| !item.summary.definitions.is_empty());
        ensure!(!snapshot.is_log() || has_ir() || Log::of(&snapshot).has_prints(), no_snapshot(&input::name(path)));
        Ok(Source { text, snapshot, lossy })
    }
}
