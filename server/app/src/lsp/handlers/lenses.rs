//! `textDocument/codeLens`.

use cyclens_ide::lenses::{self, Action, Lens};
use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{CodeLens, CodeLensParams, Command};

use crate::lsp::commands;
use crate::lsp::state::{Server, View};

pub async fn lenses(server: &Server, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    let answer = |view: &View| {
        let lenses = lenses::lenses(&view.snapshot).into_iter().map(|lens| convert(view, lens));
        lenses.collect::<Result<_>>().map(Some)
    };
    server.read_long(&params.text_document.uri, answer).await
}

fn convert(view: &View, lens: Lens) -> Result<CodeLens> {
    view.check()?;
    let range = view.range(lens.range);
    let (command, arguments) = match lens.action {
        Action::ShowPassDiff { function } => {
            (commands::SHOW_PASS_DIFF, vec![json!(view.uri), json!(range.start), json!(function)])
        }
        Action::NextChange => (commands::NEXT_CHANGE, vec![json!(view.uri), json!(range.start)]),
        Action::ShowGraph => (commands::SHOW_GRAPH, vec![json!(view.uri), json!(range.start)]),
        Action::ShowPart(category) => (commands::SHOW_PART, vec![json!(view.uri), json!(category)]),
        Action::ShowSplit { symbol } => (commands::SHOW_SPLIT, vec![json!(view.uri), json!(symbol)]),
    };
    Ok(CodeLens { range, command: Some(Command::new(lens.title, command.into(), Some(arguments))), data: None })
}
