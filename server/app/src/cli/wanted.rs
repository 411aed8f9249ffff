//! The `--function` option, and how a function is named to a reader.

use std::path::Path;

use anyhow::{Result, bail};
use cyclens_ir::demangled;
use cyclens_syntax::{Language, names};

use super::input;

#[derive(clap::Args)]
pub struct Wanted {
    /// Only the functions of this name, as in the IR or as in the C++ or Rust source
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

impl Wanted {
    pub fn is_all(&self) -> bool {
        self.function.is_none()
    }

    /// `symbol` has no sigil or quotes.
    pub fn takes(&self, symbol: &str, language: Language) -> bool {
        let Some(name) = &self.function else { return true };
        names::bare(name, language) == symbol || demangled(symbol).is_some_and(|source| is_called(&source, name))
    }

    /// Fails if one function was asked for and `path` does not have it.
    pub fn require(&self, is_found: impl FnOnce() -> bool, path: &Path, language: Language) -> Result<()> {
        match &self.function {
            Some(name) if !is_found() => {
                bail!("{} has no function @{} with a body", input::name(path), names::bare(name, language))
            }
            _ => Ok(()),
        }
    }
}

/// Whether a demangled signature is `name`, give or take its result type and parameters.
fn is_called(signature: &str, name: &str) -> bool {
    signature.match_indices(name).any(|(start, _)| {
        let (before, after) = (&signature[..start], &signature[start + name.len()..]);
        let is_outside_brackets = before.matches(['<', '(']).count() == before.matches(['>', ')']).count();
        (before.is_empty() || before.ends_with(' ') && is_outside_brackets)
            && (after.starts_with('(') || before.is_empty() && after.is_empty())
    })
}

/// `@_Z4stepi = step(int)` for a mangled symbol, and otherwise the label as it is.
pub fn with_source_name(label: &str, symbol: &str) -> String {
    demangled(symbol).map_or_else(|| label.to_owned(), |source| format!("{label} = {source}"))
}
