//! Declarative rewrite rules: the `Pattern` records of a TableGen file.

mod definitions;
mod predicates;
mod printing;
mod rules;
#[cfg(test)]
mod tests;
mod usage;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cyclens_tablegen::{FileId, Files, FirstNew, Location, Reader, RecordId, Records, Skip, Sources, natural_order};
use definitions::{Definitions, Known};
use rules::{Builder, OpNumbers};
pub use usage::{Driver, Usage};

use crate::model::PatternSet;
use crate::ring::{Doubt, Ring};
use crate::search::RingFinder;

const PRELUDE: &str = include_str!("prelude.td");

/// A `.td` file, with what it takes to read it again quickly after an edit.
pub struct DrrFile {
    reader: Reader,
    known: Known,
    finder: RingFinder,
    /// The patterns that `mlir-tblgen` would see, those of included files too.
    pub set: PatternSet,
    /// For each pattern its record, and how many ops it and those before it name.
    records: Vec<RecordId>,
    op_counts: Vec<usize>,
    op_numbers: OpNumbers,
    pub rings: Vec<Ring>,
    pub usage: Usage,
    /// The last reading was not cancelled.
    is_complete: bool,
}

/// A pattern as the C++ that `mlir-tblgen` generates has it.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneratedPattern {
    /// The name of its struct.
    pub name: String,
    pub path: PathBuf,
    /// That of its `def`, or of the outermost `defm`, from 1.
    pub line: usize,
    /// The op that it matches, if its name is known.
    pub root: Option<String>,
}

impl GeneratedPattern {
    /// An anonymous `defm` puts a running number into names, which is only right if no include is missing.
    pub fn has_name_but_for_numbers(&self, name: &str) -> bool {
        let parts = |name: &'_ str| -> Vec<String> {
            name.split("anonymous_")
                .map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()).to_owned())
                .collect()
        };
        parts(&self.name) == parts(name)
    }
}

/// The patterns of a file and of its includes. Those that are missing are done without.
pub fn generated_patterns(path: &Path, files: &dyn Files) -> Vec<GeneratedPattern> {
    let mut file = DrrFile::new(path);
    files.text(path).into_iter().for_each(|text| _ = file.read(text, files, &|| false));
    let (records, sources) = (file.records(), file.sources());
    let places: Vec<Location> = (0..file.records.len()).map(|pattern| file.place(pattern)).collect();
    let (lines, mut anonymous) = (sources.lines(&places), 0);
    let describe = |pattern: usize| {
        let is_anonymous = records.is_anonymous(file.records[pattern]);
        let name =
            if is_anonymous { &format!("GeneratedConvert{anonymous}") } else { records.name(file.records[pattern]) };
        anonymous += usize::from(is_anonymous);
        let path = sources.file(places[pattern].file).path.to_path_buf();
        let root = file.set.root(pattern).and_then(|op| op.name()).map(str::to_owned);
        GeneratedPattern { name: name.to_owned(), path, line: lines[pattern], root }
    };
    registration_order(records, &file.records).into_iter().map(describe).collect()
}

/// `mlir-tblgen` takes records in the order of their names.
fn registration_order(records: &Records, patterns: &[RecordId]) -> Vec<usize> {
    let names: Vec<&str> = patterns.iter().map(|&id| records.name(id)).collect();
    let mut order = Vec::from_iter(0..patterns.len());
    order.sort_by(|&a, &b| natural_order(names[a], names[b]));
    order
}

/// A back end of LLVM has a class `Pattern` too, for instruction selection.
fn is_for_a_back_end(records: &Records) -> bool {
    records.class("Pattern").is_some_and(|class| records.field(class, "PatternToMatch").is_some())
}

impl DrrFile {
    pub fn new(path: &Path) -> DrrFile {
        let (known, finder, set, records, op_counts, op_numbers, rings, usage, is_complete) = Default::default();
        DrrFile {
            reader: Reader::new(path, PRELUDE),
            known,
            finder,
            set,
            records,
            op_counts,
            op_numbers,
            rings,
            usage,
            is_complete,
        }
    }

    /// Reads the patterns, and leaves the rings to [`DrrFile::find_rings`]. False if it was cancelled.
    pub fn read(&mut self, text: Arc<str>, files: &dyn Files, is_cancelled: &(dyn Fn() -> bool + Sync)) -> bool {
        if self.is_complete && self.reader.has_read(&text, files) {
            return true;
        }
        // A back end has no patterns of this kind, and may take many seconds. Its own text still gets its outline.
        let skip = |records: &Records| {
            is_cancelled()
                .then_some(Skip::Everything)
                .or_else(|| is_for_a_back_end(records).then_some(Skip::RestOfInclude))
        };
        let first_new = self.reader.read(text, files, &skip);
        self.gather_patterns(first_new);
        self.is_complete = !is_cancelled();
        self.is_complete
    }

    /// Keeps the patterns of the records that have stayed.
    fn gather_patterns(&mut self, first_new: FirstNew) {
        let records = self.reader.records();
        self.known.forget_from(first_new.value);
        self.records.truncate(self.records.partition_point(|&id| id < first_new.record));
        self.op_counts.truncate(self.records.len());
        self.set.patterns.truncate(self.records.len());
        self.set.ops.truncate(self.op_counts.last().copied().unwrap_or(0));
        self.op_numbers.retain(|&value, op| value < first_new.value && op.is_none_or(|op| op < self.set.ops.len()));
        let definitions = Definitions { records, known: &mut self.known };
        let mut builder = Builder::new(definitions, &mut self.set, &mut self.op_numbers);
        let mut classes = foldhash::HashMap::default();
        for id in records.defs_from(first_new.record) {
            let class = |parent| {
                let mut all = records.ancestors(parent).chain([parent]);
                all.find(|&class| records.name(class) == "Pattern" && records.field(class, "sourcePattern").is_some())
            };
            let Some(class) = records.parents(id).find_map(|it| *classes.entry(it).or_insert_with(|| class(it))) else {
                continue;
            };
            if builder.add(id, records.location(class).file == FileId::PRELUDE) {
                self.records.push(id);
                self.op_counts.push(builder.set.ops.len());
            }
        }
        self.set.index(registration_order(records, &self.records).into_iter());
        self.rings.clear();
    }

    /// It asks how the patterns are used only if the greedy driver would have a ring.
    pub fn find_rings(&mut self, usage: impl FnOnce() -> Usage) {
        self.rings = self.finder.rings(&self.set);
        self.usage = if self.rings.is_empty() { Usage::default() } else { usage() };
        let usage = &self.usage;
        self.rings.retain(|_| usage.driver != Driver::Bounded);
        for ring in &mut self.rings {
            let unregistered = ring.patterns().find(|&it| !usage.registers(self.set.patterns[it].name.as_deref()));
            let doubts = unregistered.map(Doubt::Unregistered).into_iter();
            doubts
                .chain((usage.driver == Driver::Unclear).then_some(Doubt::Driver))
                .for_each(|doubt| ring.doubt(doubt));
        }
    }

    pub fn sources(&self) -> &Sources {
        self.reader.sources()
    }

    fn records(&self) -> &Records {
        self.reader.records()
    }

    /// The name after a pattern's `def`, or after the outermost `defm` that made it; or that keyword if there is none.
    pub fn place(&self, pattern: usize) -> Location {
        self.records().expansion(self.records[pattern]).unwrap_or(self.own_place(pattern))
    }

    /// That of its own `def`, also if that is in a multiclass.
    pub fn own_place(&self, pattern: usize) -> Location {
        self.records().location(self.records[pattern])
    }
}
