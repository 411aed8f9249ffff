//! The files of one reading, and what is noted of their text.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits::Limit;

/// Where included files come from.
pub trait Files: Sync {
    /// The file that `include "name"` stands for in `includer`.
    fn find(&self, name: &str, includer: &Path) -> Option<PathBuf>;
    /// The same `Arc` for as long as the file is unchanged, if that can be known cheaply.
    fn text(&self, path: &Path) -> Option<Arc<str>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(crate) u32);

impl FileId {
    /// The file that was given to the reader.
    pub const MAIN: FileId = FileId(0);
    /// The declarations that stand in until the text has its own.
    pub const PRELUDE: FileId = FileId(1);
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: Arc<Path>,
    pub text: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Location {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Include {
    pub at: Location,
    pub name: Arc<str>,
    /// None if it was not found.
    pub file: Option<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    pub at: Location,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The statement does not parse, for want of this.
    Expected(&'static str),
    Limit(Limit),
}

/// The name of a record, class or multiclass in the main file, and where that is defined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    pub at: Location,
    pub target: Location,
}

/// A statement of the main file that an outline shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// Its name as written, or its keyword if it has none.
    pub name: Location,
    pub first_parent: Option<Location>,
    pub whole: Location,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclarationKind {
    Class,
    Multiclass,
    Def,
    Defm,
    Defset,
    Defvar,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) files: Vec<File>,
    /// Those of all files, in the order read.
    pub includes: Vec<Include>,
    pub problems: Vec<Problem>,
    pub references: Vec<Reference>,
    /// Each after those that it holds.
    pub declarations: Vec<Declaration>,
}

#[derive(Clone, Copy)]
pub(crate) struct SourcesMark([usize; 5]);

impl SourcesMark {
    pub fn include_count(&self) -> usize {
        self.0[1]
    }
}

impl Sources {
    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    /// The files that were included, directly or not.
    pub fn included(&self) -> &[File] {
        self.files.get(2..).unwrap_or_default()
    }

    pub fn text(&self, at: Location) -> &str {
        &self.file(at.file).text[at.range()]
    }

    /// From 1. It costs a pass over the text before the place.
    pub fn line(&self, at: Location) -> usize {
        self.lines(&[at])[0]
    }

    /// The lines of many places, in one pass over each file.
    pub fn lines(&self, places: &[Location]) -> Vec<usize> {
        let mut order = Vec::from_iter(0..places.len());
        order.sort_by_key(|&index| places[index]);
        let (mut lines, mut last) = (vec![0; places.len()], (FileId::MAIN, 0, 1));
        for index in order {
            let Location { file, start, .. } = places[index];
            let (from, line) = if file == last.0 { (last.1, last.2) } else { (0, 1) };
            let passed = &self.file(file).text.as_bytes()[from as usize..start as usize];
            let breaks = memchr::memchr2_iter(b'\n', b'\r', passed).filter(|&at| !passed[at..].starts_with(b"\r\n"));
            lines[index] = line + breaks.count();
            last = (file, start, lines[index]);
        }
        lines
    }

    pub fn limits(&self) -> impl Iterator<Item = (Location, Limit)> {
        self.problems.iter().filter_map(|problem| match problem.fault {
            Fault::Limit(limit) => Some((problem.at, limit)),
            Fault::Expected(_) => None,
        })
    }

    /// The include of the main file through which a place was first read, or the place itself if it is in that file.
    pub fn in_main_file(&self, mut at: Location) -> Option<Location> {
        while at.file != FileId::MAIN {
            at = self.includes.iter().find(|include| include.file == Some(at.file))?.at;
        }
        Some(at)
    }

    pub(crate) fn mark(&self) -> SourcesMark {
        let Sources { files, includes, problems, references, declarations } = self;
        SourcesMark([files.len(), includes.len(), problems.len(), references.len(), declarations.len()])
    }

    pub(crate) fn roll_back(
        &mut self,
        SourcesMark([files, includes, problems, references, declarations]): SourcesMark,
    ) {
        self.files.truncate(files);
        self.includes.truncate(includes);
        self.problems.truncate(problems);
        self.references.truncate(references);
        self.declarations.truncate(declarations);
    }
}
