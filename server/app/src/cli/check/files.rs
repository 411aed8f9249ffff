//! Turns the paths given into the files to check.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cyclens_syntax::Language;
use ignore::WalkBuilder;

use crate::cli::{input, output};

/// Each file once: in the order given, and by name within a folder. A file that is named is taken whatever it is.
pub fn expand(paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<anyhow::Error>) {
    let (mut files, mut troubles) = (Vec::new(), Vec::new());
    for path in paths {
        if input::is_stdin(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len() + troubles.len();
        for entry in WalkBuilder::new(path).require_git(false).sort_by_file_name(Ord::cmp).build() {
            match entry {
                Ok(entry) if is_ir(entry.path()) => files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => troubles.push(anyhow::anyhow!("cannot search {}: {error}", path.display())),
            }
        }
        if files.len() + troubles.len() == before {
            output::warn(&format!("{} holds no IR files that are not hidden or ignored", path.display()));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    (files, troubles)
}

fn is_ir(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let Some(language) = Language::from_extension(&extension).filter(|_| path.is_file()) else { return false };
    // FIRRTL, SPICE and rustc have these too.
    let is_shared = matches!(&*extension, "fir" | "cir" | "mir");
    let is_own = |text: &str| Language::of_log(text).is_some() || Language::from_text(text) == language;
    !is_shared || input::read(path).map_or(true, |input| is_own(&input.text))
}
