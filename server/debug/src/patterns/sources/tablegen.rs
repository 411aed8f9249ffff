//! The patterns that a TableGen file generates, by the names of their C++ structs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cyclens_patterns::drr::{GeneratedPattern, generated_patterns};
use cyclens_tablegen::{Disk, include_folders};

/// A repository has thousands, so one is evaluated only if a name in it may be a part of the one that is looked for.
pub(super) struct RuleFile {
    pub shown: PathBuf,
    path: PathBuf,
    /// How each `def` and `defm` begins its name. It is empty for one that has none, or a computed one.
    names: Vec<String>,
    is_for_mlir: bool,
    patterns: OnceLock<Vec<GeneratedPattern>>,
}

impl RuleFile {
    pub fn new(path: &Path, shown: PathBuf, text: &str) -> RuleFile {
        let after_keywords = text.match_indices("def").filter_map(|(at, _)| {
            let rest = text[at + "def".len()..].strip_prefix('m').unwrap_or(&text[at + "def".len()..]);
            rest.starts_with([' ', '\t', '\r', '\n', ':']).then(|| rest.trim_start())
        });
        let name = |rest: &str| {
            let (name, after) =
                rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
            if after.trim_start().starts_with('#') { String::new() } else { name.to_owned() }
        };
        // A back end's patterns are for instruction selection, and costly to evaluate.
        let is_for_mlir = !text.contains("llvm/Target/") && (text.contains("Pat") || text.contains("Op"));
        let names = after_keywords.map(name).collect();
        RuleFile { shown, path: Disk::name_of(path), names, is_for_mlir, patterns: OnceLock::new() }
    }

    /// Where it defines a pattern of that name. Anonymous ones are numbered in each file, so `op` tells those apart.
    pub fn lines_of(&self, name: &str, op: Option<&str>) -> impl Iterator<Item = u32> {
        let may_define = self.is_for_mlir && self.names.iter().any(|part| name.contains(part));
        let read = || generated_patterns(&self.path, &Disk::new(include_folders(&self.path, &[])));
        let patterns = if may_define { &self.patterns.get_or_init(read)[..] } else { &[] };
        let has_exact = patterns.iter().any(|it| it.name == name);
        let fits = move |it: &&GeneratedPattern| {
            let is_named = if has_exact { it.name == name } else { it.has_name_but_for_numbers(name) };
            is_named && it.path == self.path && it.root.as_deref().zip(op).is_none_or(|(root, op)| root == op)
        };
        patterns.iter().filter(fits).map(|it| it.line as u32)
    }
}
