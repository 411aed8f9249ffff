//! Writes small logs, and reads them both ways.

use std::fmt::Write;
use std::sync::Arc;

use cyclens_db::Snapshot;
use cyclens_rules::testing::{line_of, snapshot};
use cyclens_rules::{Diagnostic, Related};

use crate::*;

pub const STRAIGHT: &[&[usize]] = &[&[1], &[]];
pub const LOOP: &[&[usize]] = &[&[1], &[1, 2], &[]];
pub const TANGLE: &[&[usize]] = &[&[1, 2], &[2], &[1, 3], &[]];
/// The same, with a new block before it, so that every number has moved.
pub const MOVED_TANGLE: &[&[usize]] = &[&[1], &[2, 3], &[3], &[2, 4], &[]];
pub const FRAGMENT: &str = "\n; Preheader:\n  br label %1\n\n; Loop:\n1:\n  br label %1\n";

/// A function from the successors of each block.
pub fn function(name: &str, blocks: &[&[usize]]) -> String {
    let mut text = format!("define void @{name}(i1 %c) {{\n");
    for (index, targets) in blocks.iter().enumerate() {
        let terminator = match targets {
            [] => "ret void".to_owned(),
            [only] => format!("br label %{only}"),
            [first, second, ..] => format!("br i1 %c, label %{first}, label %{second}"),
        };
        writeln!(text, "{index}:\n  {terminator}").unwrap();
    }
    text + "}\n"
}

pub fn f(blocks: &[&[usize]]) -> String {
    function("f", blocks)
}

pub fn module(source: &str, body: &str) -> String {
    format!("; ModuleID = '{source}'\nsource_filename = \"{source}\"\n\n{body}")
}

pub fn log(dumps: &[(&str, &str)]) -> String {
    dumps.iter().map(|(banner, body)| format!("; *** IR Dump {banner} ***\n{body}")).collect()
}

pub fn mlir_log(dumps: &[(&str, &str)]) -> String {
    dumps.iter().map(|(banner, body)| format!("// -----// IR Dump {banner} //----- //\n{body}\n")).collect()
}

/// Each pass lens as `the marked text | its title`.
pub fn pass_lenses(text: &str) -> Vec<String> {
    let marked = |range| str::trim_matches(&text[range], [';', '*', '/', '-', ' ']).replace("IR Dump ", "");
    changes(&snapshot(text)).into_iter().map(|it| format!("{} | {}", marked(it.lens), it.title)).collect()
}

/// Each finding where it first appears, with the banner of its pass.
pub fn findings(snapshot: &Snapshot) -> Vec<(Diagnostic, Option<Related>)> {
    let log = Log::of(snapshot);
    log.report(snapshot).in_text_order().iter().map(|shown| (shown.diagnostic(), log.origin(shown))).collect()
}

pub fn codes(text: &str) -> Vec<(&'static str, usize)> {
    findings(&snapshot(text)).iter().map(|(it, _)| (it.rule.code, line_of(text, it.range.start))).collect()
}

/// Feeds a stream `step` bytes at a time.
pub fn feed(stream: &mut Stream, text: &str, step: usize) -> Vec<Row> {
    let mut splitter = Splitter::default();
    let chunks = text.as_bytes().chunks(step).map(|chunk| str::from_utf8(chunk).unwrap());
    let mut pieces: Vec<Piece> = chunks.flat_map(|chunk| splitter.push(chunk)).collect();
    pieces.extend(splitter.finish());
    pieces.into_iter().flat_map(|piece| stream.add(piece)).collect()
}

pub fn streamed(text: &str, step: usize) -> (History, Vec<(usize, FunctionId)>) {
    let mut stream = Stream::new(Arc::default());
    let rows = feed(&mut stream, text, step).iter().map(|row| (row.dump.position, row.function)).collect();
    (stream.history, rows)
}

pub fn remaining(history: &History) -> Vec<String> {
    let kept = history.functions.iter().filter(|function| !history.functions.is_deleted(function));
    let hazards = kept.flat_map(|function| &function.hazards).chain(history.module_hazards());
    hazards.map(|hazard| format!("{} {}", hazard.rule.code, hazard.cause.origin())).collect()
}

/// The hazards that remain, which a stream and a document must agree on.
pub fn hazards(text: &str) -> Vec<String> {
    let found = remaining(&streamed(text, 7).0);
    assert_eq!(found, remaining(&Log::of(&snapshot(text)).history));
    found
}

/// The same function in Machine IR.
pub fn machine(name: &str, blocks: &[&[usize]]) -> String {
    let mut text = format!("# Machine code for function {name}: IsSSA\n");
    for (index, targets) in blocks.iter().enumerate() {
        let targets: Vec<String> = targets.iter().map(|target| format!("%bb.{target}")).collect();
        writeln!(text, "bb.{index}:\n  successors: {}", targets.join(", ")).unwrap();
    }
    text + "# End machine code\n"
}
