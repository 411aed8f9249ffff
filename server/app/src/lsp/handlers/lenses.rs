//! `textDocument/codeLens` and `codeLens/resolve`.

use cyclens_ide::lenses::{self, Action, Lens};
use cyclens_ide::loop_lenses;
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeLens, CodeLensParams, Command, Url};

use super::procedures::{HANG, Procedure, REDUCE};
use crate::lsp::commands;
use crate::lsp::state::{Search, Server, View};
use crate::source_files::SourceJson;

pub async fn lenses(server: &Server, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    let running = server.searches.of(&params.text_document.uri);
    let answer = move |view: &View| {
        let lenses = lenses::lenses(&view.snapshot).into_iter().map(|lens| convert(view, lens, running.as_deref()));
        let unresolved = |range| Ok(CodeLens { range: view.range(range), command: None, data: Some(json!(view.uri)) });
        lenses.chain(loop_lenses::places(&view.snapshot).map(unresolved)).collect::<Result<_>>().map(Some)
    };
    server.read_long(&params.text_document.uri, answer).await
}

/// A loop's lens goes to its source, or else opens the graph.
pub async fn resolve(server: &Server, mut lens: CodeLens) -> Result<CodeLens> {
    if lens.command.is_some() {
        return Ok(lens);
    }
    let uri: Url = serde_json::from_value(lens.data.clone().unwrap_or_default())
        .map_err(|_| Error::invalid_params("this lens is not one of Cyclens's"))?;
    let answer = move |view: &View| {
        // An edit may have moved the loop since the lens was listed; the client then asks for all of them again.
        let found = loop_lenses::at(&view.snapshot, view.offset(lens.range.start));
        let (command, argument) = match found.as_ref().and_then(|found| found.source.as_ref()) {
            Some(source) => (commands::SHOW_SOURCE, json!(SourceJson::new(source))),
            None => (commands::SHOW_GRAPH, json!(lens.range.start)),
        };
        let title = found.map_or("…".to_owned(), |found| found.title);
        lens.command = Some(Command::new(title, command.into(), Some(vec![json!(view.uri), argument])));
        Ok(lens)
    };
    server.read(&uri, answer).await
}

/// `running` is the document's search, if it has one.
fn convert(view: &View, mut lens: Lens, running: Option<&Search>) -> Result<CodeLens> {
    view.check()?;
    let range = view.range(lens.range);
    let runs = |procedure: &Procedure, command: &str| {
        running.is_some_and(|it| it.procedure == procedure.name && it.command == command)
    };
    let (command, arguments) = match lens.action {
        Action::ShowPassDiff { function } => {
            (commands::SHOW_PASS_DIFF, vec![json!(view.uri), json!(range.start), json!(function)])
        }
        Action::NextChange => (commands::NEXT_CHANGE, vec![json!(view.uri), json!(range.start)]),
        Action::FindHang(command) if runs(&HANG, &command) => {
            lens.title = "Stop looking for the hang".into();
            (commands::STOP_HANG, vec![json!(view.uri)])
        }
        Action::FindHang(command) => (commands::FIND_HANG, vec![json!(view.uri), json!(command)]),
        Action::Reduce(command) if runs(&REDUCE, &command) => {
            lens.title = "Stop reducing".into();
            (commands::STOP_HANG, vec![json!(view.uri)])
        }
        Action::Reduce(command) => (commands::REDUCE, vec![json!(view.uri), json!(command)]),
        Action::ShowGraph => (commands::SHOW_GRAPH, vec![json!(view.uri), json!(range.start)]),
        Action::ShowPart(category) => (commands::SHOW_PART, vec![json!(view.uri), json!(category)]),
        Action::ShowSplit { symbol } => (commands::SHOW_SPLIT, vec![json!(view.uri), json!(symbol)]),
    };
    Ok(CodeLens { range, command: Some(Command::new(lens.title, command.into(), Some(arguments))), data: None })
}
