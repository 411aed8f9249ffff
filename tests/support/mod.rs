//! What the integration tests share. The benchmarks and some platforms use only a part of it.
#![allow(dead_code)]

pub mod arithmetic;
pub mod binary;
pub mod cfg;
pub mod kernels;
pub mod loops;
pub mod lsp;
pub mod process;
pub mod programs;
pub mod tools;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The text of a file in `examples/`.
pub fn example(name: &str) -> String {
    fs::read_to_string(project_root().join("examples").join(name)).unwrap()
}

/// The name and text of every `.ll` and `.mlir` file in `examples/`, sorted.
pub fn examples() -> Vec<(String, String)> {
    let mut names: Vec<String> = fs::read_dir(project_root().join("examples"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.ends_with(".ll") || name.ends_with(".mlir"))
        .collect();
    names.sort();
    names.into_iter().map(|name| (name.clone(), example(&name))).collect()
}

/// A temporary folder, removed when dropped.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// No other folder has it.
    pub fn name(&self) -> String {
        self.path().file_name().unwrap().display().to_string()
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }
}
