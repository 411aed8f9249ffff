//! `cyclens patterns`.

mod json;
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use cyclens_ir::wording;
use cyclens_patterns::drr::DrrFile;
use cyclens_syntax::Language;
use cyclens_tablegen::{Fault, Sources};
use serde::Serialize;

use super::input;
use super::output::{self, Format};
use super::tablegen::{Includes, located, shown_path};

#[derive(clap::Args)]
pub struct Args {
    /// A .td file, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    includes: Includes,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Place {
    path: String,
    line: usize,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let is_ir = Language::from_extension(&input::extension(&self.file)).is_some();
        ensure!(
            !is_ir,
            "{} is IR, not TableGen; `cyclens check` finds the loops among PDL patterns",
            input::name(&self.file)
        );
        let (file, _) = self.includes.load(&self.file)?;
        let (file, sources) = (&file.drr, file.drr.sources());
        if let Some((at, limit)) = sources.limits().next() {
            bail!(located(sources, at, &self.file, limit));
        }
        warn_of_gaps(sources, &self.file);
        let places = places(file, &self.file);
        match self.format {
            Format::Json => output::print_json(&json::report(file, &places)),
            Format::Text => output::print(|out| text::write(out, file, &places, &input::name(&self.file))),
        }
    }
}

/// Where each pattern is.
fn places(file: &DrrFile, main: &Path) -> Vec<Place> {
    let locations: Vec<_> = (0..file.set.patterns.len()).map(|pattern| file.place(pattern)).collect();
    let mut paths = std::collections::BTreeMap::new();
    let place = |(at, line): (&cyclens_tablegen::Location, usize)| Place {
        path: paths.entry(at.file).or_insert_with(|| shown_path(file.sources(), at.file, main)).clone(),
        line,
    };
    locations.iter().zip(file.sources().lines(&locations)).map(place).collect()
}

fn warn_of_gaps(sources: &Sources, main: &Path) {
    let mut missing: Vec<&str> = sources.includes.iter().filter(|it| it.file.is_none()).map(|it| &*it.name).collect();
    missing.sort_unstable();
    missing.dedup();
    if !missing.is_empty() {
        let names = wording::list(missing.into_iter(), |name| wording::shortened(name).into_owned());
        output::note(&format!("cannot find {names}, so some records are unknown; -I adds a folder to search"));
    }
    if let Some((at, Fault::Expected(what))) = sources.problems.first().map(|problem| (problem.at, problem.fault)) {
        output::warn(&located(sources, at, main, format_args!("expected {what}; what does not parse is left out")));
    }
}
