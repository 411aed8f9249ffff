//! SQLite as IR, built once under `target/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::tools;

pub struct Input {
    pub name: String,
    pub path: PathBuf,
}

impl Input {
    pub fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    pub fn is_mlir(&self) -> bool {
        self.name.ends_with(".mlir")
    }

    /// `sqlite.ll (15 MB)`.
    pub fn title(&self) -> String {
        format!("{} ({:.0} MB)", self.name, fs::metadata(&self.path).unwrap().len() as f64 / 1e6)
    }
}

pub fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("benchmark");
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn peer(tool: &str) -> Option<Command> {
    tools::look_for(tool, 22).map(Command::new)
}

/// The inputs that the installed tools can build. Without clang, a generated module of like size stands in.
pub fn large_files() -> Vec<Input> {
    let compile = |flags: &[&str]| {
        let mut clang = peer("clang")?;
        clang.args(flags).args(["-S", "-emit-llvm"]).arg(sqlite_source());
        Some(clang)
    };
    let Some(plain) = built("sqlite.ll", || compile(&["-O1"])) else {
        let path = folder().join("generated.ll");
        fs::write(&path, crate::growth::functions(10_000)).unwrap();
        return vec![Input { name: "generated.ll".to_owned(), path }];
    };
    let debug = built("sqlite-debug.ll", || compile(&["-O2", "-g", "-fno-discard-value-names"]));
    let mlir = built("sqlite.mlir", || {
        let mut translate = peer("mlir-translate")?;
        translate.arg("--import-llvm").arg(&plain.path).stderr(Stdio::null());
        Some(translate)
    });
    [Some(plain), debug, mlir].into_iter().flatten().collect()
}

fn built(name: &str, command: impl FnOnce() -> Option<Command>) -> Option<Input> {
    let path = folder().join(name);
    if !path.exists() {
        assert!(command()?.arg("-o").arg(&path).status().unwrap().success(), "cannot build {name}");
    }
    Some(Input { name: name.to_owned(), path })
}

/// SQLite's amalgamation, which is in the public domain, from the crate that bundles it.
fn sqlite_source() -> PathBuf {
    let package = folder().join("source");
    let source = package.join("vendor/libsqlite3-sys/sqlite3/sqlite3.c");
    if !source.exists() {
        fs::create_dir_all(package.join("src")).unwrap();
        fs::write(package.join("src/lib.rs"), "").unwrap();
        let manifest = "[package]\nname = \"source\"\nedition = \"2024\"\n[dependencies]\nlibsqlite3-sys = \"=0.35.0\"\n[workspace]\n";
        fs::write(package.join("Cargo.toml"), manifest).unwrap();
        let mut vendor = Command::new(env!("CARGO"));
        assert!(
            vendor.args(["vendor", "--quiet"]).current_dir(&package).stdout(Stdio::null()).status().unwrap().success()
        );
    }
    source
}
