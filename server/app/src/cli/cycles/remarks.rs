//! `cyclens cycles --remarks`: the remarks of each cycle, and a row for each loop of the source.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cyclens_ir::{demangled, wording};
use cyclens_remarks::{Fate, Place, Reader, Record, Remark, SourceLoop};
use serde::Serialize;

use crate::cli::input;
use crate::cli::output::{self, Stdout};
use crate::printable::printable;

pub fn read(path: &Path) -> Result<Record> {
    let stream = BufReader::with_capacity(1 << 16, input::open_bytes(path)?);
    let record = Reader::read(stream).with_context(|| input::cannot_read(path))?;
    // With nothing to say, the compiler writes an empty record.
    ensure!(
        record.remarks.len() + record.others > 0 || path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0),
        "{} holds no remarks; clang writes them with -fsave-optimization-record, and opt with -pass-remarks-output",
        input::name(path)
    );
    if record.unreadable > 0 {
        output::warn(&format!(
            "{} of {} could not be read",
            wording::count(record.unreadable, "remark"),
            input::name(path)
        ));
    }
    Ok(record)
}

#[derive(Serialize)]
pub struct RemarkJson<'a> {
    pass: &'a str,
    name: Option<&'a str>,
    kind: &'a str,
    message: &'a str,
    source: Option<PlaceJson<'a>>,
    function: Option<&'a str>,
}

#[derive(Serialize)]
struct PlaceJson<'a> {
    path: &'a str,
    line: u32,
    column: Option<u32>,
}

impl<'a> RemarkJson<'a> {
    pub fn new(remark: &'a Remark) -> RemarkJson<'a> {
        let Remark { pass, name, message, .. } = remark;
        let (name, source) = (Some(&**name).filter(|name| !name.is_empty()), remark.place.as_ref().map(PlaceJson::new));
        RemarkJson { pass, name, kind: remark.kind.name(), message, source, function: remark.function.as_deref() }
    }
}

impl<'a> PlaceJson<'a> {
    fn new(place: &'a Place) -> PlaceJson<'a> {
        PlaceJson { path: &place.path, line: place.line, column: Some(place.column).filter(|&column| column > 0) }
    }
}

/// The remarks on one loop in one function.
#[derive(Default)]
struct Instance {
    remarks: BTreeSet<usize>,
    has_cycle: bool,
}

/// Every loop of the source, with its copies by the names of their functions.
pub struct LoopTable<'a> {
    pub record: &'a Record,
    rows: BTreeMap<Option<Place>, BTreeMap<String, Instance>>,
    is_placed: Vec<bool>,
}

impl<'a> LoopTable<'a> {
    pub fn new(record: &'a Record) -> LoopTable<'a> {
        LoopTable { record, rows: BTreeMap::new(), is_placed: vec![false; record.remarks.len()] }
    }

    fn copy(&mut self, place: Option<&Place>, function: &str) -> &mut Instance {
        self.rows.entry(place.cloned()).or_default().entry(function.to_owned()).or_default()
    }

    pub fn add(&mut self, function: &str, loops: &[SourceLoop]) {
        for found in loops {
            found.remarks.iter().for_each(|&index| self.is_placed[index] = true);
            let copy = self.copy(found.place.as_ref(), function);
            copy.remarks.extend(&found.remarks);
            copy.has_cycle = true;
        }
    }

    /// Adds the loops that have no cycle any more. `is_wanted` takes the name of a function, which may be empty.
    pub fn add_the_rest(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for (index, remark) in self.record.remarks.iter().enumerate() {
            let function = remark.function.as_deref().unwrap_or("");
            if self.is_placed[index] {
                continue;
            }
            // A log names no function, but the loop may be known to stand in just one.
            match self.rows.get_mut(&remark.loop_place().cloned()).filter(|row| function.is_empty() && row.len() == 1) {
                Some(row) => row.values_mut().for_each(|copy| _ = copy.remarks.insert(index)),
                None if is_wanted(function) => _ = self.copy(remark.loop_place(), function).remarks.insert(index),
                None => {}
            }
        }
    }

    /// Whether some loop was left standing, and yet no remark found a cycle.
    pub fn has_placed_nothing(&self) -> bool {
        let copies = self.rows.values().flat_map(BTreeMap::values);
        !self.is_placed.contains(&true)
            && copies.flat_map(|it| &it.remarks).any(|&it| self.record.remarks[it].leaves_loop())
    }

    fn describe(&self, place: Option<&Place>, copy: &Instance) -> String {
        let fates = Fate::of(copy.remarks.iter().map(|&index| &self.record.remarks[index]));
        let words: Vec<String> = fates.iter().map(|fate| fate.describe(place)).collect();
        if words.is_empty() { "no remark".to_owned() } else { words.join("; ") }
    }

    /// Copies that fared alike share a line.
    pub fn write(&self, out: &mut Stdout) -> io::Result<()> {
        const WIDEST_COLUMN: usize = 32;
        let mut lines: Vec<[String; 3]> = Vec::new();
        for (place, copies) in &self.rows {
            let mut alike: BTreeMap<String, Vec<&str>> = BTreeMap::new();
            for (function, copy) in copies {
                alike
                    .entry(self.describe(place.as_ref(), copy))
                    .or_default()
                    .extend(Some(&**function).filter(|it| !it.is_empty()));
            }
            let mut title = place.as_ref().map_or_else(|| "(no location)".to_owned(), Place::to_string);
            for (fate, functions) in alike {
                let label = |name: &&str| match demangled(name) {
                    Some(source) => {
                        wording::shortened(source.rsplit_once('(').map_or(&source, |(name, _)| name)).into_owned()
                    }
                    None => format!("@{}", wording::shortened(name)),
                };
                lines.push([std::mem::take(&mut title), wording::list_of_at_most(2, functions.iter(), label), fate]);
            }
        }
        if lines.is_empty() {
            return writeln!(out, "\nNo remarks on loops.");
        }
        lines.insert(0, ["loop", "in", "fate"].map(str::to_owned));
        let width =
            |column: usize| lines.iter().map(|it| it[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
        let (first, second) = (width(0), width(1));
        writeln!(out)?;
        let mut cells = lines.iter().map(|line| line.each_ref().map(|cell| printable(cell)));
        cells.try_for_each(|[title, functions, fate]| writeln!(out, "{title:first$}  {functions:second$}  {fate}"))
    }

    pub fn write_json(&self, out: &mut Stdout) -> io::Result<()> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Row<'a> {
            source: Option<PlaceJson<'a>>,
            function: Option<&'a str>,
            has_cycle: bool,
            fate: String,
            remarks: Vec<RemarkJson<'a>>,
        }
        let copies = self.rows.iter().flat_map(|(place, copies)| copies.iter().map(move |copy| (place.as_ref(), copy)));
        let rows = copies.map(|(place, (function, copy))| Row {
            source: place.map(PlaceJson::new),
            function: Some(&**function).filter(|name| !name.is_empty()),
            has_cycle: copy.has_cycle,
            fate: self.describe(place, copy),
            remarks: copy.remarks.iter().map(|&index| RemarkJson::new(&self.record.remarks[index])).collect(),
        });
        Ok(serde::Serializer::collect_seq(&mut serde_json::Serializer::new(out), rows)?)
    }
}
