//! The files that a log is in: itself, or the dumps in a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclens_passes::FolderOrder;
use ignore::WalkBuilder;

use crate::cli::input;

pub fn is_folder(path: &Path) -> bool {
    !input::is_stdin(path) && path.is_dir()
}

/// In the order in which the passes ran.
pub fn list(path: &Path) -> Result<Vec<PathBuf>> {
    if !is_folder(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkBuilder::new(path).standard_filters(false).build() {
        let file = entry.with_context(|| input::cannot_read(path))?.into_path();
        let order = FolderOrder::of(file.strip_prefix(path)?).filter(|_| file.is_file());
        files.extend(order.map(|order| (order, file)));
    }
    ensure!(
        !files.is_empty(),
        "{} holds no dumps named as -ir-dump-directory or --mlir-print-ir-tree-dir name them",
        path.display()
    );
    files.sort_unstable();
    Ok(files.into_iter().map(|(_, file)| file).collect())
}

/// Which of a folder's files each line is in, when they are counted as one text.
#[derive(Default)]
pub struct Paths(Vec<(usize, PathBuf)>);

impl Paths {
    pub fn add(&mut self, first_line: usize, path: PathBuf) {
        self.0.push((first_line, path));
    }

    /// `line 12`, and in a folder the file too.
    pub fn place(&self, line: usize) -> String {
        self.at(line).map_or_else(|| format!("line {line}"), |path| format!("line {line}, in {path}"))
    }

    /// None if the log is no folder.
    pub fn at(&self, line: usize) -> Option<std::borrow::Cow<'_, str>> {
        let index = self.0.partition_point(|(first, _)| *first <= line).checked_sub(1)?;
        Some(self.0[index].1.to_string_lossy())
    }
}
