//! Parses and evaluates in one pass, since what a `#` or a name means depends on the types so far.

mod bodies;
mod operators;
mod scopes;
mod statements;
mod templates;
mod tokens;
mod values;

use std::sync::Arc;

use scopes::Scope;

use crate::lexer::{Kind, Token};
use crate::records::{Entry, RecordId, Records};
use crate::source::{FileId, Files, Sources};
use crate::values::Value;

/// What to do instead of reading the next statement.
#[derive(Clone, Copy, PartialEq)]
pub enum Skip {
    /// Only while an included file is being read.
    RestOfInclude,
    Everything,
}

/// It is asked before each statement.
pub type Watcher<'a> = &'a (dyn Fn(&Records) -> Option<Skip> + Sync);

/// The statement cannot be read on. The reason has been noted.
pub(crate) struct Abandoned;

type Parsed<T> = Result<T, Abandoned>;

/// `name = value`, as `let` gives it.
#[derive(Clone)]
struct Assignment {
    name: Value,
    /// The least significant first.
    bits: Option<Vec<usize>>,
    value: Value,
}

pub(crate) struct Parser<'a> {
    pub records: &'a mut Records,
    pub sources: &'a mut Sources,
    files: &'a dyn Files,
    watcher: Watcher<'a>,
    /// Every file seems to end here.
    pub has_stopped: bool,

    file: FileId,
    text: Arc<str>,
    pub token: Token,
    /// Where the token before it ends.
    last_end: usize,
    /// The files that are being read, each with how many macros had been defined when it began.
    open_files: Vec<(FileId, usize)>,
    macro_count: usize,

    scopes: Vec<Scope>,
    /// The class or def that is being read.
    record: Option<RecordId>,
    multiclass: Option<RecordId>,
    /// The entries of the multiclass and of the loops that are being read, the innermost last.
    waiting: Vec<Vec<Entry>>,
    loop_depth: usize,
    lets: Vec<Assignment>,
    /// The defs that have been made since the outermost `defset` or top-level statement began.
    defs: Vec<Value>,
}

impl<'a> Parser<'a> {
    pub fn new(
        records: &'a mut Records,
        sources: &'a mut Sources,
        files: &'a dyn Files,
        watcher: Watcher<'a>,
        file: FileId,
        offset: usize,
    ) -> Parser<'a> {
        let (scopes, waiting, lets, defs) = Default::default();
        Parser {
            text: sources.file(file).text.clone(),
            records,
            sources,
            files,
            watcher,
            has_stopped: false,
            file,
            token: Token { kind: Kind::Invalid, start: offset, end: offset },
            last_end: offset,
            open_files: vec![(file, 0)],
            macro_count: 0,
            scopes,
            record: None,
            multiclass: None,
            waiting,
            loop_depth: 0,
            lets,
            defs,
        }
    }
}
