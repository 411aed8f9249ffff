//! The split preview: its requests, and the commands that its lenses run.

use cyclens_db::SplitBy;
use cyclens_ide::diagnostics::first_error;
use cyclens_split::{Refusal, Split};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Range, TextDocumentIdentifier, Url};

use crate::lsp::state::{Server, View, failure};
use crate::split_report::{self, PartRow, ReasonRow};

/// The most places of symbols in parts that one overview lists. No editor could show more.
const MOST_LISTED: usize = 2_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SplitParams {
    text_document: TextDocumentIdentifier,
    by: Option<String>,
}

#[derive(Deserialize)]
pub struct WhyParams {
    #[serde(flatten)]
    split: SplitParams,
    symbol: String,
}

#[derive(Deserialize)]
pub struct PartParams {
    #[serde(flatten)]
    split: SplitParams,
    category: String,
}

#[derive(Default, Serialize)]
pub struct Overview {
    by: String,
    attributes: Vec<String>,
    notes: Vec<String>,
    parts: Vec<PartRow>,
    symbols: Vec<SymbolRow>,
}

#[derive(Serialize)]
struct SymbolRow {
    name: String,
    kind: &'static str,
    range: Range,
    parts: Vec<usize>,
}

#[derive(Serialize)]
pub struct Part {
    index: usize,
    entries: Vec<String>,
    text: String,
}

/// A lens also names its symbol, for a client that has a view to open on it.
#[derive(Deserialize)]
pub struct ShowSplitArguments(Url, #[serde(default)] IgnoredAny);

pub async fn overview(server: &Server, params: SplitParams) -> Result<Option<Overview>> {
    let answer = move |view: &View| {
        let by = category(view, params.by)?;
        let mut overview = Overview { by: by.to_string(), ..Overview::default() };
        match fill(&mut overview, view, &by) {
            Ok(()) | Err(Refusal::NoKernel) => {}
            Err(refusal) => overview.notes.push(sentence(refusal)),
        }
        Ok(Some(overview))
    };
    server.read_long(&params.text_document.uri, answer).await
}

fn fill(overview: &mut Overview, view: &View, by: &SplitBy) -> std::result::Result<(), Refusal> {
    let split = Split::new(&view.snapshot, by)?;
    (overview.attributes, overview.notes) = (split.attributes(), notes(view, &split));
    if split.counts()?.iter().map(|counts| counts.functions + counts.globals).sum::<usize>() > MOST_LISTED {
        return Err(Refusal::TooTangled);
    }
    overview.parts = split_report::part_rows(&split)?;
    for (symbol, kind) in split.symbols()? {
        let (range, parts) = (view.range(symbol.item.range(symbol.definition.name)), split.parts_of(symbol.id)?);
        overview.symbols.push(SymbolRow { name: symbol.bare_name(), kind: kind.name(), range, parts });
    }
    Ok(())
}

pub async fn why(server: &Server, WhyParams { split: params, symbol }: WhyParams) -> Result<Vec<ReasonRow>> {
    let answer = move |view: &View| {
        let Ok(split) = Split::new(&view.snapshot, &category(view, params.by)?) else { return Ok(Vec::new()) };
        let Some(symbol) = split.find(&symbol) else { return Ok(Vec::new()) };
        Ok(split_report::reason_rows(&split, split.why(symbol.id).map_err(refused)?))
    };
    server.read(&params.text_document.uri, answer).await
}

pub async fn part(server: &Server, PartParams { split: params, category: name }: PartParams) -> Result<Option<Part>> {
    server.read(&params.text_document.uri, move |view| part_named(view, &category(view, params.by)?, &name)).await
}

fn part_named(view: &View, by: &SplitBy, name: &str) -> Result<Option<Part>> {
    let Ok(split) = Split::new(&view.snapshot, by) else { return Ok(None) };
    let Some(index) = split.part_named(name) else { return Ok(None) };
    let entries = split.categories()[index].entries.iter().map(|&id| split.module.definition(id).bare_name()).collect();
    Ok(Some(Part { index, entries, text: split.text(index).map_err(refused)? }))
}

pub async fn show_part(server: &Server, (uri, name): (Url, String)) -> Result<Option<Value>> {
    let answer = move |view: &View| {
        let part = part_named(view, &view.snapshot.settings.split_by, &name)?;
        let part = part.ok_or_else(|| failure(format!("This module has no part for {name:?}.")))?;
        Ok((format!("{name}.part{}.ll", part.index), part.text))
    };
    let (file_name, text) = server.read(&uri, answer).await?;
    Ok(Some(server.show_text(file_name, text).await?.as_str().into()))
}

pub async fn show_split(server: &Server, ShowSplitArguments(uri, _): ShowSplitArguments) -> Result<Option<Value>> {
    let answer = |view: &View| {
        let split = Split::new(&view.snapshot, &view.snapshot.settings.split_by).map_err(refused)?;
        let notes: String = notes(view, &split).iter().map(|note| format!("\n{note}\n")).collect();
        Ok(split_report::tables(&split).map_err(refused)? + &notes)
    };
    let text = server.read(&uri, answer).await?;
    Ok(Some(server.show_text("split.txt".to_owned(), text).await?.as_str().into()))
}

fn notes(view: &View, split: &Split) -> Vec<String> {
    let warning = first_error(&view.snapshot).map(|_| "The module has errors, so its parts may be wrong.".to_owned());
    warning.into_iter().chain(split.notes()).collect()
}

fn category(view: &View, asked_for: Option<String>) -> Result<SplitBy> {
    let setting = || Ok(view.snapshot.settings.split_by.clone());
    asked_for.map_or_else(setting, |by| by.parse::<SplitBy>().map_err(Error::invalid_params))
}

fn sentence(refusal: Refusal) -> String {
    format!("There is no split to show: {refusal}.")
}

fn refused(refusal: Refusal) -> Error {
    failure(sentence(refusal))
}
