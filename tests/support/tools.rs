//! Finds the LLVM and MLIR tools that serve as oracles.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::PathBuf;

use super::process::Process;

/// A tool of LLVM 22, such as `opt`, `llvm-as` or `mlir-translate`.
pub fn llvm(tool: &str) -> Process {
    Process::new(find(tool, 22))
}

/// `mlir-opt` of version 19 or 22, on one thread so that a CPU limit means the same everywhere.
pub fn mlir_opt(version: u32) -> Process {
    Process::new(find("mlir-opt", version)).arg("--mlir-disable-threading")
}

/// Graphviz.
pub fn dot() -> Process {
    let found = on_the_path("dot").find(|path| path.is_file());
    Process::new(found.expect("this test needs `dot` on the PATH"))
}

fn on_the_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().map(move |folder| folder.join(format!("{name}{EXE_SUFFIX}")))
}

pub fn find(tool: &str, version: u32) -> PathBuf {
    look_for(tool, version).unwrap_or_else(|| {
        panic!(
            "this test needs `{tool}-{version}` on the PATH, or CYCLENS_LLVM_{version} set to the folder of `{tool}`"
        )
    })
}

/// Looks in the folder `$CYCLENS_LLVM_<version>`, or else for `<tool>-<version>` on the `PATH`.
pub fn look_for(tool: &str, version: u32) -> Option<PathBuf> {
    let versioned = format!("{tool}-{version}");
    let candidates: Vec<PathBuf> = match env::var_os(format!("CYCLENS_LLVM_{version}")) {
        Some(folder) => vec![PathBuf::from(folder).join(format!("{tool}{EXE_SUFFIX}"))],
        None => on_the_path(&versioned).collect(),
    };
    candidates.into_iter().find(|path| path.is_file())
}
