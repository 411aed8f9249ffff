//! Cargo keeps the crates from importing each other in a circle. This does the same for the modules of each, and keeps
//! what differs between platforms in one crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each top-level module of a crate, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// All the code of a file or a folder, without its comments and tests.
fn code(path: &Path) -> String {
    match path.file_stem().unwrap().to_str().unwrap() {
        "tests" | "testing" | "snapshots" => String::new(),
        _ if path.is_dir() => entries(path).iter().map(|entry| code(entry)).collect(),
        _ => {
            let text = fs::read_to_string(path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The words right after each `crate::`, and all those of a `crate::{...}`.
fn named_in(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| {
        let most = if rest.starts_with('{') { usize::MAX } else { 1 };
        words(rest.split(';').next().unwrap()).take(most)
    })
}

fn imports(source: &Path) -> Imports {
    let root = code(&source.join("lib.rs"));
    // A name that the root passes on stands for the module that it comes from.
    let exports = root.split("pub use ").skip(1).map(|rest| words(rest.split(';').next().unwrap()).collect::<Vec<_>>());
    let homes: BTreeMap<&str, &str> =
        exports.flat_map(|path| path[1..].iter().map(|&name| (name, path[0])).collect::<Vec<_>>()).collect();
    let mut imports = Imports::new();
    for path in entries(source).iter().filter(|path| !path.ends_with("lib.rs")) {
        let (module, code) = (path.file_stem().unwrap().to_str().unwrap(), code(path));
        let is_module = |name: &str| source.join(name).is_dir() || source.join(name).with_extension("rs").is_file();
        let homes =
            named_in(&code).filter_map(|name| if is_module(name) { Some(name) } else { homes.get(name).copied() });
        imports.entry(module.to_owned()).or_default().extend(homes.filter(|&home| home != module).map(str::to_owned));
    }
    imports
}

/// What is left once modules that import nothing that is left are taken away, again and again.
fn circles(mut imports: Imports) -> Vec<String> {
    loop {
        let left: BTreeSet<String> = imports.keys().cloned().collect();
        imports.retain(|_, named| !named.is_disjoint(&left));
        if imports.len() == left.len() {
            return left.into_iter().collect();
        }
    }
}

fn crates() -> impl Iterator<Item = PathBuf> {
    entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("server")).into_iter().filter(|path| path.is_dir())
}

#[test]
fn no_crate_has_a_circle_of_modules() {
    for source in crates().map(|path| path.join("src")) {
        assert_eq!(circles(imports(&source)), [""; 0], "in {source:?}");
    }
}

/// So to check that crate for a platform is to check the program.
#[test]
fn only_one_crate_is_compiled_otherwise_on_another_platform() {
    let is_particular = |line: &str| {
        let names_platform = ["unix", "windows", "target_"].iter().any(|word| line.contains(word));
        line.contains("os::")
            || names_platform && (line.contains("cfg(") || line.contains("cfg_attr(")) && !line.contains("(test")
    };
    let differs =
        |path: &PathBuf| (code(&path.join("src")) + &code(&path.join("Cargo.toml"))).lines().any(is_particular);
    let differing: Vec<_> = crates().filter(differs).map(|path| path.file_name().unwrap().to_owned()).collect();
    assert_eq!(differing, ["process"]);
}

#[test]
fn a_circle_through_the_roots_exports_is_found() {
    let source = tempfile::tempdir().unwrap();
    let files = [
        ("lib.rs", "pub use a::{A, Other};"),
        ("a.rs", "use crate::b::B;"),
        ("b.rs", "use crate::{A, c};"),
        ("c.rs", "// crate::a"),
    ];
    files.iter().for_each(|(name, text)| fs::write(source.path().join(name), text).unwrap());
    assert_eq!(circles(imports(source.path())), ["a", "b"]);
}
