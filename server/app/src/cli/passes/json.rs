//! `cyclens passes --format json`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use cyclens_db::summary::FlowCounts;
use cyclens_passes::{
    Cause, ChangedCycle, CycleEvent, Event, EventKind, Function, Hazard, LastPass, PassStatus, PassStep, Row, StepKind,
    TrendKind,
};
use cyclens_syntax::Moment;
use serde::Serialize;
use serde_json::{Value, json};

use super::report::Report;
use crate::cli::diff::json::CountsJson;
use crate::log_files::Paths;
use crate::source_files::SourceJson;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DumpRow<'a> {
    line: usize,
    pass: &'a str,
    function: &'a str,
    blocks: u32,
    cycles: u32,
    irreducible: u32,
    when: &'static str,
    language: &'static str,
    #[serde(flatten)]
    suspects: Suspects<'a>,
    /// The only suspect, or the one that the log points at.
    #[serde(skip_serializing_if = "Option::is_none")]
    likeliest: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changed_cycles: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<Cow<'a, str>>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Suspects<'a> {
    suspects: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    settled_by: Vec<&'static str>,
}

#[derive(Serialize)]
struct HazardRow<'a> {
    function: Option<&'a str>,
    code: &'static str,
    severity: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<SourceJson>,
    #[serde(flatten)]
    blame: Blame<'a>,
}

#[derive(Serialize)]
struct StepRow<'a> {
    function: &'a str,
    change: &'static str,
    #[serde(flatten)]
    blame: Blame<'a>,
    #[serde(flatten)]
    counts: CountsJson,
    ops: BTreeMap<&'a str, CountsJson>,
    dialects: Value,
}

#[derive(Serialize)]
struct EventRow<'a> {
    function: Option<&'a str>,
    event: &'static str,
    text: Option<&'a str>,
    #[serde(flatten)]
    blame: Blame<'a>,
}

#[derive(Serialize)]
pub struct Blame<'a> {
    line: usize,
    /// None where the log does not show the pass.
    pass: Option<&'a str>,
    #[serde(flatten)]
    suspects: Suspects<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<Cow<'a, str>>,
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

    pub fn add(&mut self, row: &Row, function: &Function, paths: &Paths) -> io::Result<()> {
        self.out.write_all(if std::mem::replace(&mut self.is_open, true) { b"," } else { OPENING })?;
        let FlowCounts { blocks, cycles, irreducible, .. } = row.counts;
        let row = DumpRow {
            line: row.dump.position,
            pass: &row.dump.pass,
            function: &function.name,
            blocks,
            cycles,
            irreducible,
            when: match row.dump.moment {
                Moment::Before => "before",
                Moment::After => "after",
                Moment::Start | Moment::Never => "start",
            },
            language: row.language.name(),
            suspects: row.cause.as_deref().map(suspects).unwrap_or_default(),
            likeliest: row.cause.as_deref().and_then(likeliest),
            changed_cycles: row.cycles.iter().map(changed_cycle).collect(),
            path: paths.at(row.dump.position),
        };
        Ok(serde_json::to_writer(&mut self.out, &row)?)
    }

    pub fn finish(mut self, report: &Report) -> io::Result<W> {
        let of_functions = report.functions.iter().flat_map(|function| {
            report.hazards_of(function).iter().map(|hazard| hazard_row(report, hazard, Some(&function.name)))
        });
        let of_modules = report.module_hazards.iter().map(|hazard| hazard_row(report, hazard, None));
        self.out.write_all(if self.is_open { b"" } else { OPENING })?;
        self.out.write_all(b"]")?;
        self.field("hazards", &of_functions.chain(of_modules).collect::<Vec<_>>())?;
        self.field("trends", &report.functions.iter().filter_map(|function| trend(function)).collect::<Vec<_>>())?;
        self.field("lastPass", &report.history.last_pass().map(last_pass))?;
        if let Some(steps) = &report.steps {
            let steps =
                report.functions.iter().zip(steps).flat_map(|(&it, steps)| steps.iter().map(move |step| (it, step)));
            let changes = steps.filter(|(_, step)| step.kind != StepKind::FirstDump);
            self.field(
                "changes",
                &changes.map(|(function, step)| step_row(report, function, step)).collect::<Vec<_>>(),
            )?;
        }
        if let Some(events) = &report.events {
            self.field("found", &events.iter().map(|event| event_row(report, event)).collect::<Vec<_>>())?;
        }
        self.out.write_all(b"}\n")?;
        Ok(self.out)
    }

    fn field(&mut self, name: &str, value: &impl Serialize) -> io::Result<()> {
        write!(self.out, ",\"{name}\":")?;
        Ok(serde_json::to_writer(&mut self.out, value)?)
    }
}

pub fn blame<'a>(paths: &'a Paths, cause: &'a Cause) -> Blame<'a> {
    let line = cause.dump().position;
    Blame { line, pass: likeliest(cause), suspects: suspects(cause), path: paths.at(line) }
}

fn suspects(cause: &Cause) -> Suspects<'_> {
    Suspects { suspects: cause.suspects(), settled_by: cause.settled_by() }
}

fn likeliest(cause: &Cause) -> Option<&str> {
    cause.likeliest().map(|dump| &*dump.pass)
}

fn changed_cycle(cycle: &ChangedCycle) -> Value {
    let event = match cycle.event {
        CycleEvent::Lost => "lost",
        CycleEvent::Gained => "gained",
        CycleEvent::Copied => "copied",
        CycleEvent::Becomes(kind) => kind.name(),
    };
    let header = cycle.title.trim_start_matches(['%', '^']);
    json!({"event": event, "header": header, "source": cycle.source.as_ref().map(SourceJson::new)})
}

fn hazard_row<'a>(report: &'a Report, hazard: &'a Hazard, function: Option<&'a str>) -> HazardRow<'a> {
    let (code, severity) = (hazard.rule.code, hazard.severity.name());
    HazardRow {
        function,
        code,
        severity,
        message: &hazard.message,
        source: hazard.source.as_ref().map(SourceJson::new),
        blame: blame(report.paths, &hazard.cause),
    }
}

fn event_row<'a>(report: &'a Report, event: &'a Event) -> EventRow<'a> {
    let (name, text) = match &event.kind {
        EventKind::Appears(line) => (if event.cause.is_unknown() { "present" } else { "added" }, Some(&**line)),
        EventKind::Disappears => ("removed", None),
        EventKind::Deleted => ("deleted", None),
    };
    let function = event.function.map(|id| &*report.history.functions[id].name);
    EventRow { function, event: name, text, blame: blame(report.paths, &event.cause) }
}

fn step_row<'a>(report: &'a Report, function: &'a Function, step: &'a PassStep) -> StepRow<'a> {
    StepRow {
        function: &function.name,
        change: match step.kind {
            StepKind::FirstDump | StepKind::Made => "added",
            StepKind::Changed => "changed",
            StepKind::Deleted => "removed",
        },
        blame: blame(report.paths, step.cause),
        counts: step.total().into(),
        ops: step.ops.iter().map(|(name, &counts)| (name.trim_matches('"'), counts.into())).collect(),
        dialects: json!({"added": step.added_dialects, "removed": step.removed_dialects}),
    }
}

fn trend(function: &Function) -> Option<Value> {
    let trend = function.trend()?;
    let behaviour = if trend.kind == TrendKind::Repeats { "repeats" } else { "grows" };
    let (passes, line): (Vec<&str>, _) = (trend.turn.iter().map(|dump| &*dump.pass).collect(), trend.turn[0].position);
    Some(
        json!({"function": &*function.name, "behaviour": behaviour, "passes": passes, "turns": trend.turns, "line": line}),
    )
}

fn last_pass(LastPass { pass, position, function, status }: LastPass) -> Value {
    let failure = match status {
        PassStatus::Failed => Some("failed"),
        PassStatus::Crashed => Some("crashed"),
        PassStatus::Finished | PassStatus::Unfinished | PassStatus::Unknown => None,
    };
    json!({"pass": &*pass, "function": function.as_deref(), "line": position, "finished": status.is_finished(), "failure": failure})
}
