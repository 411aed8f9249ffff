//! What a log prints under one banner.

use std::sync::Arc;

use cyclens_syntax::{Language, Moment};
use cyclens_toolchain::pipeline_name;

/// A hash that tells apart the modules of a log, whose functions may share names.
pub(crate) type ModuleId = u64;

/// An index into a history's functions.
pub type FunctionId = usize;

/// A dump, by its banner.
#[derive(Clone, Debug, PartialEq)]
pub struct Dump {
    /// In a document, the index of its module. In a stream, the line of its banner.
    pub position: usize,
    pub moment: Moment,
    pub pass: Arc<str>,
    /// That of the banner, which for Machine IR is LLVM's.
    pub language: Language,
}

impl Dump {
    /// Whether another is printed at the same side of the same pass.
    pub(crate) fn has_banner_of(&self, other: &Dump) -> bool {
        self.moment == other.moment && self.pass == other.pass
    }

    /// Whether a user may mean its pass by a name: its class, its title or its flag.
    pub fn is_called(&self, name: &str) -> bool {
        let (title, flag) = self.pass.strip_suffix(')').and_then(|it| it.rsplit_once(" (")).unwrap_or((&self.pass, ""));
        let names = [&self.pass, title, flag, title.trim_end_matches("Pass"), pipeline_name(title).unwrap_or("")];
        !name.is_empty() && names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}

pub(crate) fn line_breaks(text: &str) -> usize {
    ropey::str_utils::byte_to_line_idx(text, text.len())
}
