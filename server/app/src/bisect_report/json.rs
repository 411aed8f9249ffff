//! What `cyclens bisect --format json` prints.

use std::path::Path;

use cyclens_debug::bisect::{Report, Verdict};
use serde_json::{Value, json};

use super::words;
use crate::hang_report::{reproducer_json, source_json};

/// `saved` is where its Markdown lies.
pub fn json(report: &Report, saved: Option<&Path>) -> Value {
    let module = |side: usize| report.modules.as_ref().map(|modules| modules[side].0.to_string_lossy());
    let (source, suspects) = match &report.verdict {
        Verdict::UndefinedBehaviour { source, .. } => (source.as_ref(), &[][..]),
        Verdict::Undecided { suspects, .. } => (None, &suspects[..]),
        _ => (report.pattern_sources.first().filter(|_| report.pattern_sources.len() == 1), &[][..]),
    };
    let suspects = suspects.iter().map(|(pass, function)| json!({"pass": pass, "function": function}));
    json!({
        "verdict": report.verdict.name(),
        "evidence": words::evidence(report),
        "pass": report.pass,
        "function": report.function,
        "pattern": report.pattern,
        "source": source.map(source_json),
        "step": report.step,
        "steps": report.steps,
        "suspects": suspects.collect::<Value>(),
        "before": module(0),
        "after": module(1),
        "confirmed": words::confirmed(report),
        "workaround": report.workaround.as_ref().map(|command| json!({"command": command})),
        "reproducer": report.reproducer.as_ref().map(reproducer_json),
        "runs": report.runs,
        "notes": words::notes(report),
        "report": saved.map(Path::to_string_lossy),
        "interrupted": report.interrupted,
    })
}
