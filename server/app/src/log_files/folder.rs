//! The dumps in a folder, which are read as one log.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclens_passes::FolderOrder;
use ignore::WalkBuilder;

/// In the order in which the passes ran.
pub fn list(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkBuilder::new(path).standard_filters(false).build() {
        let file = entry.with_context(|| format!("cannot read {}", path.display()))?.into_path();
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
    pub fn at(&self, line: usize) -> Option<Cow<'_, str>> {
        self.locate(line).0.map(Path::to_string_lossy)
    }

    /// The same, with the line in that file.
    pub fn locate(&self, line: usize) -> (Option<&Path>, usize) {
        let file = self.0[..self.0.partition_point(|(first, _)| *first <= line)].last();
        file.map_or((None, line), |(first, path)| (Some(path), line - first + 1))
    }
}
