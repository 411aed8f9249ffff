//! The pipeline explorer, and the diff of two files: `cyclens/pipeline`, `cyclens/pipelineSteps`,
//! `cyclens/pipelineDiff` and `cyclens/diff`. Their files need not be open.

use std::path::Path;

use anyhow::{Context, ensure};
use cyclens_db::Control;
use cyclens_diff::{Diff, Module, Options, diff_modules};
use cyclens_ir::{demangled, wording};
use cyclens_passes::{Change, Comparison, Function, FunctionId, PassStep, StepKind, divergences};
use cyclens_syntax::Language;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{TextDocumentIdentifier, Url};

use crate::log_files::{self, NO_ROOM};
use crate::lsp::state::{Input, RecordedLog, Server, failure, in_background};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PipelineParams {
    text_document: TextDocumentIdentifier,
    /// An index into the answer of `cyclens/pipeline`.
    #[serde(default)]
    function: FunctionId,
    /// That of one of the function's steps.
    #[serde(default)]
    version: usize,
}

#[derive(Deserialize)]
pub struct DiffParams {
    before: Url,
    after: Url,
}

fn refusal(error: anyhow::Error) -> tower_lsp::jsonrpc::Error {
    failure(format!("{error:#}"))
}

async fn explore(
    server: &Server,
    uri: &Url,
    answer: impl FnOnce(&RecordedLog, &Control) -> anyhow::Result<Value> + Send + 'static,
) -> Result<Value> {
    let (input, server) = (server.input(uri).map_err(refusal)?, server.clone());
    in_background(move |control| {
        server.pipelines.get(&input, control).and_then(|log| answer(&log, control)).map_err(refusal)
    })
    .await
}

pub async fn functions(server: &Server, params: PipelineParams) -> Result<Value> {
    let row = |function: &Function| {
        json!({
            "name": &*function.name,
            "sourceName": demangled(&function.name),
            "cycleChanges": function.changes.iter().filter(|change| change.cycle_summary().is_some()).count(),
            "gainsIrreducible": function.changes.iter().any(Change::gains_irreducible),
        })
    };
    explore(server, &params.text_document.uri, move |log, _| {
        Ok(log.pipeline.history.functions.iter().map(row).collect())
    })
    .await
}

pub async fn steps(server: &Server, params: PipelineParams) -> Result<Value> {
    let answer = move |log: &RecordedLog, control: &Control| {
        let steps = log.pipeline.steps(params.function).take_while(|_| control.check().is_ok());
        steps.map(|step| Ok(step_row(log, &step.context(NO_ROOM)?))).collect()
    };
    explore(server, &params.text_document.uri, answer).await
}

fn step_row(log: &RecordedLog, step: &PassStep) -> Value {
    let (cause, total) = (step.cause, step.total());
    let details: Vec<String> = step.phrases().into_iter().chain(cause.doubts()).collect();
    let (path, line) = log.paths.locate(cause.dump().position);
    json!({
        "version": step.version,
        "pass": cause.label(),
        "isFirstDump": step.kind == StepKind::FirstDump,
        "line": line - 1,
        "uri": path.and_then(|path| Url::from_file_path(path).ok()),
        "added": total.added,
        "removed": total.removed,
        "summary": step.summary(),
        "details": details,
        "gainsIrreducible": step.change.is_some_and(Change::gains_irreducible),
    })
}

pub async fn step_diff(server: &Server, params: PipelineParams) -> Result<Value> {
    let answer = move |log: &RecordedLog, _: &Control| {
        let comparison = log.pipeline.compare(params.function, params.version).context(NO_ROOM)?;
        Ok(comparison.map(|it| sides(it.as_dumps(), language_of(&it), None)).unwrap_or_default())
    };
    explore(server, &params.text_document.uri, answer).await
}

pub async fn diff(server: &Server, params: DiffParams) -> Result<Value> {
    let inputs = [server.input(&params.before).map_err(refusal)?, server.input(&params.after).map_err(refusal)?];
    let server = server.clone();
    let answer = move |control: &Control| match log_files::are_logs(inputs.each_ref().map(Input::count_dumps)) {
        true => diff_logs(&server, &inputs, control),
        false => diff_files(&inputs),
    };
    in_background(move |control| answer(control).map_err(refusal)).await
}

fn diff_logs(server: &Server, inputs: &[Input; 2], control: &Control) -> anyhow::Result<Value> {
    let logs = [server.pipelines.get(&inputs[0], control)?, server.pipelines.get(&inputs[1], control)?];
    let found = divergences(logs.each_ref().map(|log| &log.pipeline), |_| true).context(NO_ROOM)?;
    let Some(first) = found.first() else { return Ok(Value::Null) };
    let comparison = first.comparison().context(NO_ROOM)?;
    let mut summary = first.sentence(inputs.each_ref().map(|input| &*input.name));
    if first.suspects.len() > 1 {
        summary += &format!(" (or another of {} passes)", first.suspects.len());
    }
    Ok(sides(comparison.as_dumps(), language_of(&comparison), Some(summary)))
}

fn diff_files(inputs: &[Input; 2]) -> anyhow::Result<Value> {
    let read = |input: &Input| {
        let text = input.text()?;
        ensure!(!text.contains('\0'), "{} is no text", input.name);
        let by_extension = || Language::from_extension(Path::new(&input.name).extension()?.to_str()?);
        let language = Language::of_log(&text).or_else(by_extension).unwrap_or_else(|| Language::from_text(&text));
        let mut module = Module::read(text.into(), language, Options::default());
        module.loop_ops = input.settings.loop_ops.clone();
        Ok(module)
    };
    let (before, after) = (read(&inputs[0])?, read(&inputs[1])?);
    ensure!(before.language.has_dialects() == after.language.has_dialects(), "only one of the files is MLIR");
    let diffs = diff_modules(&before, &after, |_| true);
    let mut texts = [String::new(), String::new()];
    for own in diffs.iter().map(Diff::texts) {
        texts.iter_mut().zip(own).for_each(|(text, own)| text.extend([&*own, "\n"]));
    }
    let functions = diffs.iter().filter(|diff| diff.is_function).count();
    let counts =
        [(functions, "function"), (diffs.len() - functions, "other definition")].into_iter().filter(|it| it.0 > 0);
    let summary = counts.map(|(count, noun)| wording::count(count, noun)).collect::<Vec<_>>().join(", ");
    let doubt = if before.first_error.or(after.first_error).is_some() { "; one file has an error" } else { "" };
    // Machine IR is printed without the YAML round it, as in a log.
    let language = if after.language.has_dialects() { Language::Mlir } else { Language::Llvm };
    Ok(if diffs.is_empty() { Value::Null } else { sides(texts, language, Some(summary + doubt)) })
}

fn language_of(comparison: &Comparison) -> Language {
    comparison.dumps.iter().flatten().next().map_or(Language::Llvm, |dump| dump.language)
}

fn sides([before, after]: [String; 2], language: Language, summary: Option<String>) -> Value {
    json!({"before": before, "after": after, "language": language.name(), "summary": summary})
}
