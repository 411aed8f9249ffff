//! `cyclens passes --format json`.

use std::io::{self, Write};

use cyclens_db::summary::FlowCounts;
use cyclens_passes::{Cause, Dump, Function, Hazard};
use cyclens_syntax::Moment;
use serde::Serialize;

use super::report::Report;

#[derive(Serialize)]
struct SnapshotRow<'a> {
    line: usize,
    pass: &'a str,
    function: &'a str,
    blocks: u32,
    cycles: u32,
    irreducible: u32,
    when: &'static str,
}

#[derive(Serialize)]
struct HazardRow<'a> {
    function: Option<&'a str>,
    code: &'static str,
    severity: &'static str,
    message: &'a str,
    line: usize,
    /// None where the log does not show the pass.
    pass: Option<&'a str>,
    suspects: Vec<&'a str>,
}

/// Writes nothing until it has a row, so that a call that fails leaves stdout empty.
pub struct Rows<W> {
    out: W,
    is_open: bool,
}

const OPENING: &[u8] = b"{\"snapshots\":[";

impl<W: Write> Rows<W> {
    pub fn new(out: W) -> Rows<W> {
        Rows { out, is_open: false }
    }

    pub fn add(&mut self, dump: &Dump, function: &Function, counts: FlowCounts) -> io::Result<()> {
        self.out.write_all(if std::mem::replace(&mut self.is_open, true) { b"," } else { OPENING })?;
        let when = match dump.moment {
            Moment::Before => "before",
            Moment::After => "after",
            Moment::Start | Moment::Never => "start",
        };
        let FlowCounts { blocks, cycles, irreducible, .. } = counts;
        let (line, pass, function) = (dump.position, &*dump.pass, &*function.name);
        Ok(serde_json::to_writer(
            &mut self.out,
            &SnapshotRow { line, pass, function, blocks, cycles, irreducible, when },
        )?)
    }

    pub fn finish(mut self, report: &Report) -> io::Result<W> {
        let of_functions = report.functions.iter().flat_map(|function| {
            report.hazards_of(function).iter().map(|hazard| hazard_row(hazard, Some(&function.name)))
        });
        let of_modules = report.module_hazards.iter().map(|hazard| hazard_row(hazard, None));
        self.out.write_all(if self.is_open { b"" } else { OPENING })?;
        self.out.write_all(b"],\"hazards\":")?;
        serde_json::to_writer(&mut self.out, &of_functions.chain(of_modules).collect::<Vec<_>>())?;
        self.out.write_all(b"}\n")?;
        Ok(self.out)
    }
}

fn hazard_row<'a>(hazard: &'a Hazard, function: Option<&'a str>) -> HazardRow<'a> {
    let dump = hazard.cause.dump();
    HazardRow {
        function,
        code: hazard.rule.code,
        severity: hazard.severity.name(),
        message: &hazard.message,
        line: dump.position,
        pass: matches!(*hazard.cause, Cause::Pass { .. }).then_some(&dump.pass),
        suspects: hazard.cause.suspects(),
    }
}
