//! One remark.

use std::fmt;
use std::sync::Arc;

use cyclens_db::debug_info::SourceFrame;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Passed,
    Missed,
    Analysis,
    /// What a pragma asked for was not done.
    Failure,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["passed", "missed", "analysis", "failure"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub path: Arc<str>,
    pub line: u32,
    /// 0 if it is not known.
    pub column: u32,
}

/// What two spellings of a place share: the file's name with no folders, the line and the column.
pub(crate) type Spot<'a> = (&'a str, u32, u32);

impl Place {
    pub(crate) fn of_frame(frame: &SourceFrame) -> Place {
        Place { path: frame.path.clone(), line: frame.line, column: frame.column.unwrap_or(0) }
    }

    pub(crate) fn spot(&self) -> Spot<'_> {
        (self.path.rsplit(['/', '\\']).next().unwrap_or_default(), self.line, self.column)
    }

    /// Whether it is in the same file, and not later.
    pub(crate) fn precedes(&self, other: &Place) -> bool {
        self.spot().0 == other.spot().0 && self.spot() <= other.spot()
    }
}

/// `walk.c:12:3`, with no folders.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", cyclens_ir::wording::shortened(self.spot().0), self.line)?;
        if self.column > 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    pub kind: Kind,
    pub pass: Arc<str>,
    /// Empty if a log does not tell.
    pub name: Arc<str>,
    pub message: Arc<str>,
    /// Of the loop, or of an instruction in it.
    pub place: Option<Place>,
    /// A log does not tell.
    pub function: Option<Arc<str>>,
    /// In a log, the function of the next dump, if the same pass made that. Only likely its own.
    pub(crate) next_dump: Option<Arc<str>>,
    /// For one on an instruction, the loop of which the pass spoke next. Only likely its own.
    pub(crate) next_loop: Option<Place>,
}

pub(crate) const VECTORIZER: &str = "loop-vectorize";
pub(crate) const IDIOMS: &str = "loop-idiom";

impl Remark {
    /// Whether its place is surely where a loop starts.
    pub(crate) fn is_at_loop(&self) -> bool {
        self.kind != Kind::Analysis && &*self.pass != IDIOMS
    }

    /// Whether the loop is gone after it.
    pub(crate) fn ends_loop(&self) -> bool {
        self.kind == Kind::Passed && (&*self.name == "FullyUnrolled" || &*self.pass == "loop-delete")
    }

    /// Whether the loop was still there after the vectorizer, which comes late.
    pub fn leaves_loop(&self) -> bool {
        &*self.pass == VECTORIZER
    }

    /// Where its loop starts, as far as the remarks alone tell.
    pub fn loop_place(&self) -> Option<&Place> {
        self.next_loop.as_ref().or(self.place.as_ref())
    }
}

/// Whether a pass speaks of whole loops. The vectorizer leaves its name out where a pragma forces it.
pub(crate) fn is_on_loops(pass: &str) -> bool {
    matches!(pass, "" | "transform-warning" | "TTI" | "pipeliner")
        || pass.starts_with("polly")
        || ["loop", "Loop", "unroll", "Unroll"].iter().any(|word| pass.contains(word))
}
