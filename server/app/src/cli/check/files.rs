//! Turns the paths given into the files to check.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use cyclens_debug::disassembler::Binary;
use cyclens_ir::wording;
use cyclens_syntax::{Language, foreign_language, is_shared_extension};
use ignore::WalkBuilder;

use crate::cli::input::{self, Input};
use crate::cli::output;
use crate::tablegen_file;

/// Each file once: in the order given, and by name within a folder. A file that is named is taken whatever it is.
pub fn expand(paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<anyhow::Error>) {
    let (mut files, mut troubles) = (Vec::new(), Vec::new());
    let mut skipped = BTreeMap::<&str, HashSet<PathBuf>>::new();
    for path in paths {
        if input::is_stdin(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len() + troubles.len();
        for entry in WalkBuilder::new(path).require_git(false).sort_by_file_name(Ord::cmp).build() {
            match entry {
                Ok(entry) => match kind_of(entry.path()) {
                    Kind::Ir => files.push(entry.into_path()),
                    Kind::Lookalike(language) => _ = skipped.entry(language).or_default().insert(entry.into_path()),
                    Kind::Unrelated => {}
                },
                Err(error) => troubles.push(anyhow::anyhow!("cannot search {}: {error}", path.display())),
            }
        }
        if files.len() + troubles.len() == before {
            output::warn(&format!("{} holds no IR files that are not hidden or ignored", path.display()));
        }
    }
    if !skipped.is_empty() {
        let count =
            |(language, files): (_, HashSet<_>)| format!("{} in {language}", wording::count(files.len(), "file"));
        output::note(&format!("skipped {}", wording::list(skipped.into_iter(), count)));
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    (files, troubles)
}

enum Kind {
    Ir,
    /// One might expect it to be checked, but it is in this language.
    Lookalike(&'static str),
    Unrelated,
}

fn kind_of(path: &Path) -> Kind {
    let extension = input::extension(path);
    if Binary::is_extension(&extension) && path.is_file() {
        let is_binary = input::open_bytes(path).map_or(true, |stream| Binary::of(input::head(&stream)).is_some());
        return if is_binary { Kind::Ir } else { Kind::Lookalike("an unknown language") };
    }
    if tablegen_file::has_extension(path) && path.is_file() {
        return Kind::Ir;
    }
    let language = Language::from_extension(&extension);
    if language.is_none() && extension != "pdll" || !path.is_file() {
        return Kind::Unrelated;
    }
    if language.is_some() && !is_shared_extension(&extension) {
        return Kind::Ir;
    }
    // Checking a file that cannot be read will say why.
    let Ok(Input { text, .. }) = input::read(path) else { return Kind::Ir };
    match foreign_language(&extension, &text) {
        Some(name) => Kind::Lookalike(name),
        None if Language::of_log(&text).is_some() || Some(Language::from_text(&text)) == language => Kind::Ir,
        None => Kind::Lookalike("an unknown language"),
    }
}
