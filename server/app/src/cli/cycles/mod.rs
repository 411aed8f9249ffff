//! `cyclens cycles`.

mod remarks;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cyclens_db::ItemRef;
use cyclens_db::debug_info::DebugInfo;
use cyclens_ide::remarks::InLog;
use cyclens_ide::{loop_hints, source};
use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::DebugLocations;
use cyclens_ir::function_cycles::{self, FunctionCycles};
use cyclens_ir::loops::TripCount;
use cyclens_ir::nesting::{NestId, NestKind};
use cyclens_ir::wording;
use cyclens_remarks::{Record, source_loops};
use cyclens_syntax::{Span, names};
use serde::Serialize;

use self::remarks::{LoopTable, RemarkJson};
use super::lines::Places;
use super::output::{self, Format, Stdout};
use super::source::Reading;
use super::wanted::{Wanted, with_source_name};
use crate::printable::printable;
use crate::source_files::SourceJson;

/// Deeper cycles are indented no further, which keeps the tree of a deep nest linear in size.
const DEEPEST_INDENT: usize = 24;

#[derive(clap::Args)]
pub struct Args {
    /// An LLVM IR or MLIR file, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    wanted: Wanted,
    /// What the optimizer said of the loops: a record from -fsave-optimization-record, or a log with -Rpass messages
    #[arg(long, value_name = "FILE")]
    remarks: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (source, record) =
            rayon::join(|| self.reading.load(&self.file), || self.remarks.as_deref().map(remarks::read));
        let (source, record) = (source?, record.transpose()?);
        let in_log = source.snapshot.query(InLog);
        let record = record.as_ref().or(Some(&*in_log).filter(|it| !it.remarks.is_empty()));
        let language = source.snapshot.language;
        let is_wanted = |name: &str| self.wanted.takes(name, language);
        let defines_wanted = |item: &ItemRef| {
            let mut defined = item.summary.definitions.iter().filter(|definition| definition.is_defined);
            self.wanted.is_all()
                || defined.any(|definition| is_wanted(&names::bare(item.text_at(definition.name), language)))
        };
        let is_listed = |function: &FunctionCycles| is_wanted(&function.name);
        let items = source.snapshot.items().filter(|item| item.is_subject()).filter(defines_wanted);
        let is_found = || items.clone().any(|item| function_cycles::functions(&item.code()).iter().any(is_listed));
        self.wanted.require(is_found, &self.file, language)?;
        source.warn_of_errors(&self.file);
        let starts = Places::new(&source.text, items.clone().map(|item| item.start));
        let mut table = record.map(LoopTable::new);
        let printed = output::print(|out| {
            let mut printer = Printer { out, format: self.format, listed: 0, without_cycles: 0 };
            for item in items {
                let code = item.code();
                let mut functions = function_cycles::functions(&code);
                functions.retain(is_listed);
                let mut listing = Listing::new(item, &code, &functions, starts.get(item.start).line);
                if let Some(table) = &mut table {
                    listing.attach_remarks(table, &functions);
                }
                functions
                    .iter()
                    .try_for_each(|function| printer.function(&listing, function, !self.wanted.is_all()))?;
            }
            if let Some(table) = &mut table {
                table.add_the_rest(is_wanted);
            }
            printer.finish(table.as_ref())
        });
        if printed.is_ok() && table.is_some_and(|table| table.has_placed_nothing()) {
            output::note(if source.snapshot.is_log() {
                "no remark matches a cycle; for that, the log needs -print-module-scope and debug locations"
            } else {
                "no remark matches a cycle; for that, the IR needs the debug locations of the same source"
            });
        }
        printed
    }
}

/// Prints as it goes, because the block lists of a deep nest are quadratic in size.
struct Printer<'a> {
    out: &'a mut Stdout,
    format: Format,
    listed: usize,
    without_cycles: usize,
}

impl Printer<'_> {
    fn function(&mut self, listing: &Listing, function: &FunctionCycles, was_asked_for: bool) -> io::Result<()> {
        match self.format {
            Format::Json => {
                self.out.write_all(if self.listed == 0 { b"{\"functions\":[" } else { b"," })?;
                listing.write_json(self.out, function)?;
            }
            Format::Text if function.nests.is_empty() && function.unreachable.is_empty() && !was_asked_for => {
                self.without_cycles += 1;
                return Ok(());
            }
            Format::Text => {
                self.out.write_all(if self.listed == 0 { b"" } else { b"\n" })?;
                listing.write_tree(self.out, function)?;
            }
        }
        self.listed += 1;
        Ok(())
    }

    fn finish(self, table: Option<&LoopTable>) -> io::Result<()> {
        let out = self.out;
        match (self.format, self.listed, self.without_cycles) {
            (Format::Json, 0, _) => write!(out, "{{\"functions\":[]"),
            (Format::Json, ..) => write!(out, "]"),
            (Format::Text, 0, count) => writeln!(out, "No cycles in {}.", wording::count(count, "function")),
            (Format::Text, _, 0) => Ok(()),
            (Format::Text, _, count) => writeln!(out, "\nNo cycles in {}.", wording::count(count, "other function")),
        }?;
        match (self.format, table) {
            (Format::Json, Some(table)) => {
                write!(out, ",\"loops\":")?;
                table.write_json(out)?;
                writeln!(out, "}}")
            }
            (Format::Json, None) => writeln!(out, "}}"),
            (Format::Text, table) => table.map_or(Ok(()), |table| table.write(out)),
        }
    }
}

/// One item, with the lines of its functions and nests.
pub(super) struct Listing<'a> {
    item: ItemRef<'a>,
    code: &'a Code,
    first_line: usize,
    places: Places,
    /// For each cycle, the indices of its remarks in the record.
    remarks: Option<(&'a Record, BTreeMap<NestId, BTreeSet<usize>>)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CycleRow<'a> {
    depth: u32,
    kind: &'a str,
    /// For a loop op, its name.
    header: Cow<'a, str>,
    entries: Vec<Cow<'a, str>>,
    blocks: Vec<Cow<'a, str>>,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<SourceJson>,
    /// For an irreducible cycle with a source, that of each entry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entry_sources: Vec<Option<SourceJson>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trip_count: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_trip_count: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remarks: Option<Vec<RemarkJson<'a>>>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(
        item: ItemRef<'a>,
        code: &'a Code,
        functions: &[FunctionCycles],
        first_line: usize,
    ) -> Listing<'a> {
        let nests = functions.iter().flat_map(|function| &function.nests).map(|&nest| code.nest_anchor(nest));
        let anchors = functions.iter().map(|function| function.anchor).chain(nests);
        Listing {
            item,
            code,
            first_line,
            places: Places::new(&code.tree.text, anchors.map(|span| span.start as usize)),
            remarks: None,
        }
    }

    fn attach_remarks<'record: 'a>(&mut self, table: &mut LoopTable<'record>, functions: &[FunctionCycles]) {
        let (record, by_nest) = self.remarks.insert((table.record, BTreeMap::new()));
        for function in functions.iter().filter(|function| !function.nests.is_empty()) {
            let loops = source_loops(record, self.item, self.code, function);
            table.add(&function.name, &loops);
            for found in &loops {
                found.nests.iter().for_each(|&nest| by_nest.entry(nest).or_default().extend(&found.remarks));
            }
        }
    }

    pub(super) fn line(&self, span: Span) -> usize {
        self.first_line + self.places.get(span.start as usize).line - 1
    }

    fn write_json(&self, out: &mut Stdout, function: &FunctionCycles) -> io::Result<()> {
        #[derive(Serialize)]
        struct Row<'a> {
            name: &'a str,
            line: usize,
            unreachable: Vec<Cow<'a, str>>,
            #[serde(serialize_with = "cycle_rows")]
            cycles: (&'a Listing<'a>, &'a [NestId]),
        }
        fn cycle_rows<S: serde::Serializer>(
            (listing, nests): &(&Listing, &[NestId]),
            to: S,
        ) -> Result<S::Ok, S::Error> {
            to.collect_seq(nests.iter().map(|&nest| listing.cycle_row(nest)))
        }
        let unreachable = function.unreachable.iter().map(|&block| self.code.tree.block_name(block)).collect();
        let row = Row {
            name: &function.name,
            line: self.line(function.anchor),
            unreachable,
            cycles: (self, &function.nests),
        };
        Ok(serde_json::to_writer(out, &row)?)
    }

    pub(super) fn cycle_row(&self, nest: NestId) -> CycleRow<'a> {
        let (code, tree) = (self.code, &self.code.tree);
        let (entries, blocks): (Vec<_>, _) = code.cycle(nest).map_or_else(Default::default, |(flow, cycle)| {
            let name = |node| tree.block_name(flow.block(tree, node));
            (
                flow.cycles.entries(cycle).map(name).collect(),
                flow.cycles.blocks(cycle).iter().copied().map(name).collect(),
            )
        });
        let (locations, trips) = (DebugLocations::of_nest(code, nest), TripCount::of(code, nest));
        let mut info = DebugInfo::new(self.item);
        let source = info.of(&locations);
        let placed = code.cycle(nest).filter(|_| source.is_some() && entries.len() > 1);
        let placed =
            placed.into_iter().flat_map(|(flow, cycle)| flow.cycles.entries(cycle).map(|it| flow.block(tree, it)));
        let entry_sources = placed.map(|entry| source::of_block(&mut info, code, entry, source.as_ref()));
        let is_op = code.nest_kind(nest) == NestKind::Structured;
        CycleRow {
            entry_sources: entry_sources.map(|it| it.as_ref().map(SourceJson::new)).collect(),
            source: source.as_ref().map(SourceJson::new),
            hints: loop_hints::hints(self.item, code, nest),
            remarks: self.remarks.as_ref().map(|(record, by_nest)| {
                by_nest.get(&nest).into_iter().flatten().map(|&index| RemarkJson::new(&record.remarks[index])).collect()
            }),
            trip_count: trips.filter(|trips| trips.is_exact).map(|trips| trips.count),
            max_trip_count: trips.filter(|trips| !trips.is_exact).map(|trips| trips.count),
            depth: code.nesting.nests[nest].depth,
            kind: code.nest_kind(nest).name(),
            header: entries.first().filter(|_| !is_op).cloned().unwrap_or_else(|| code.nest_title(nest).into()),
            entries,
            blocks,
            line: self.line(code.nest_anchor(nest)),
        }
    }

    fn write_tree(&self, out: &mut Stdout, function: &FunctionCycles) -> io::Result<()> {
        let (code, nests) = (self.code, &function.nests);
        let title = if function.symbol.is_some() {
            with_source_name(&format!("@{}", function.name), &function.name)
        } else {
            "Outside any function".into()
        };
        let irreducible = nests.iter().filter(|&&nest| code.nest_kind(nest) == NestKind::Irreducible).count();
        write!(
            out,
            "{} (line {}): {}",
            printable(&title),
            self.line(function.anchor),
            wording::count(nests.len(), "cycle")
        )?;
        if irreducible > 0 { writeln!(out, ", {irreducible} irreducible") } else { writeln!(out) }?;

        let depth = |nest: NestId| code.nesting.nests[nest].depth as usize;
        let mut stems: Vec<&str> = Vec::new();
        for (&nest, has_later_sibling) in nests.iter().zip(later_siblings(nests.iter().map(|&nest| depth(nest)))) {
            stems.truncate(depth(nest) - 1);
            let indent = stems[..stems.len().min(DEEPEST_INDENT)].concat();
            let (branch, stem) = if has_later_sibling { ("├─ ", "│  ") } else { ("└─ ", "   ") };
            writeln!(out, "{indent}{branch}{}", printable(&self.describe(nest)))?;
            stems.push(stem);
        }
        if !function.unreachable.is_empty() {
            let blocks = wording::list(function.unreachable.iter(), |&block| code.tree.block_reference(block));
            writeln!(out, "unreachable: {}", printable(&blocks))?;
        }
        Ok(())
    }

    fn describe(&self, nest: NestId) -> String {
        let code = self.code;
        let (title, line) = (code.nest_title(nest), self.line(code.nest_anchor(nest)));
        let (depth, kind) = (code.nesting.nests[nest].depth, code.nest_kind(nest).name());
        let mut text = format!("{} (line {line}): depth {depth}, {kind}", wording::shortened(&title));
        let mut info = DebugInfo::new(self.item);
        let source = source::of_nest(&mut info, code, nest);
        if let Some((flow, cycle)) = code.cycle(nest) {
            text += &format!(", {}", wording::count(flow.cycles.blocks(cycle).len(), "block"));
            if !flow.cycles.is_reducible(cycle) {
                let entry =
                    |node| match source::of_block(&mut info, code, flow.block(&code.tree, node), source.as_ref()) {
                        Some(source) => format!("{} ({})", code.label(flow, node), source.place().short()),
                        None => code.label(flow, node),
                    };
                text += &format!(", entered at {}", wording::list(flow.cycles.entries(cycle), entry));
            }
            text += if flow.cycles.has_exit(cycle) { "" } else { ", no exit" };
        }
        let hints = Some(loop_hints::hints(self.item, code, nest).join(", ")).filter(|hints| !hints.is_empty());
        let facts =
            [TripCount::of(code, nest).map(|trips| trips.to_string()), hints, source.map(|it| format!("at {it}"))];
        facts.into_iter().flatten().fold(text, |text, fact| text + "; " + &fact)
    }
}

/// For each node of a tree, given by the depths of its preorder, whether a sibling follows it.
fn later_siblings(depths: impl DoubleEndedIterator<Item = usize>) -> impl Iterator<Item = bool> {
    let mut seen_at_depth = Vec::new();
    let mut backwards = Vec::new();
    for depth in depths.rev() {
        seen_at_depth.resize(depth + 1, false);
        backwards.push(std::mem::replace(&mut seen_at_depth[depth], true));
    }
    backwards.into_iter().rev()
}
