//! What `cyclens hang --format json` prints.

use std::path::Path;

use cyclens_debug::Reproducer;
use cyclens_debug::hang::Report;
use cyclens_debug::patterns::{Pattern, Source};
use cyclens_debug::reproduce::Measure;
use serde_json::{Value, json};

use super::words;

/// `saved` is where its Markdown lies.
pub fn json(report: &Report, saved: Option<&Path>) -> Value {
    let patterns = |patterns: &[Pattern]| patterns.iter().map(pattern_json).collect::<Value>();
    let rewrites = report.rewrites.iter().map(|it| {
        let pattern = it.pattern.as_deref().map(words::pattern_name);
        json!({"pattern": pattern, "op": it.op, "line": it.line, "before": it.before, "after": it.after})
    });
    let times = report.times.iter();
    let times = times
        .map(|it| json!({"pass": it.pass, "function": it.function, "seconds": it.cpu.as_secs_f64(), "runs": it.runs}));
    let growth = report.growth.map(|measures| {
        let points = measures.map(|it| json!({"lines": it.lines, "seconds": it.time.as_secs_f64()}));
        json!({"exponent": Measure::exponent(measures), "measures": points})
    });
    let unconverged = report.unconverged.iter();
    let unconverged = unconverged.map(
        |it| json!({"pass": it.pass, "function": it.function, "scans": it.scans, "patterns": patterns(&it.patterns)}),
    );
    let others = report
        .others
        .iter()
        .map(|it| json!({"pass": it.pass, "function": it.function, "patterns": patterns(&it.patterns)}));
    json!({
        "verdict": report.verdict().name(),
        "evidence": words::evidence(&report.evidence),
        "pass": report.pass,
        "function": report.function,
        "behaviour": words::behaviour_name(report.behaviour.as_ref()),
        "patterns": patterns(&report.patterns),
        "rewrites": rewrites.collect::<Value>(),
        "workaround": report.workaround.as_ref().map(|it| json!({"command": it.command})),
        "others": others.collect::<Value>(),
        "unconverged": unconverged.collect::<Value>(),
        "frames": report.frames,
        "input": report.input.to_string_lossy(),
        "lines": report.lines,
        "reproducer": report.reproducer.as_ref().map(reproducer_json),
        "rule": report.rule,
        "times": times.collect::<Value>(),
        "growth": growth,
        "notes": words::notes(report),
        "report": saved.map(Path::to_string_lossy),
        "interrupted": report.interrupted,
    })
}

pub fn pattern_json(pattern: &Pattern) -> Value {
    let sources: Value = pattern.sources.iter().map(source_json).collect();
    json!({"name": pattern.name, "source": pattern.source().map(source_json), "sources": sources})
}

pub fn reproducer_json(reproducer: &Reproducer) -> Value {
    json!({"path": reproducer.path.to_string_lossy(), "command": reproducer.command})
}

pub fn source_json(source: &Source) -> Value {
    json!({"path": source.path.to_string_lossy(), "line": source.line})
}
