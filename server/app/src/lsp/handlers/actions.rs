//! Code actions. Editors ask for them on every move of the cursor, so edits are written late where the client allows.

use cyclens_rules::{Fix, renumbering};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::diagnostics::Converter;
use super::editing::{refused, workspace_edit};
use crate::lsp::commands;
use crate::lsp::state::{ClientSupport, Server, View, failure};

const RENUMBER: CodeActionKind = CodeActionKind::new("source.renumber");

/// A client that cannot resolve gets the edits at once up to this cost, and a command beyond it.
const MOST_EAGER_COST: usize = 64 << 10;

/// Finds an action again.
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    uri: Url,
    version: i32,
    range: Range,
    title: String,
}

pub fn capability(client: &ClientSupport) -> CodeActionProviderCapability {
    let options = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, RENUMBER]),
        resolve_provider: Some(true),
        ..CodeActionOptions::default()
    };
    if client.action_literals { options.into() } else { true.into() }
}

pub async fn actions(server: &Server, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
    let (range, context) = (params.range, params.context);
    let answer = move |view: &View| {
        let mut found =
            if is_wanted(&context, &CodeActionKind::QUICKFIX) { quick_fixes(view, range) } else { Vec::new() };
        if is_wanted(&context, &RENUMBER) {
            let is_new = |fix: &Fix| found.iter().all(|other| other.title != fix.title);
            found.extend(renumbering(&view.snapshot, view.offset(range.start)).filter(is_new));
        }
        let wanted = found.into_iter().take_while(|_| view.check().is_ok());
        Ok(Some(wanted.filter_map(|fix| action(view, range, fix)).collect()))
    };
    server.read_long(&params.text_document.uri, answer).await
}

/// No editor shows a source action unasked.
fn is_wanted(context: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let covers = |asked: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(asked.as_str());
        asked.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    match &context.only {
        Some(only) => only.iter().any(covers),
        None => *kind != RENUMBER || context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC),
    }
}

/// Those for a range or, if it touches no finding, for its lines.
fn quick_fixes(view: &View, range: Range) -> Vec<Fix<'_>> {
    let lines = Range::new(Position::new(range.start.line, 0), Position::new(range.end.line, u32::MAX));
    let found = cyclens_rules::quick_fixes(&view.snapshot, view.offsets(range));
    if found.is_empty() { cyclens_rules::quick_fixes(&view.snapshot, view.offsets(lines)) } else { found }
}

fn action(view: &View, range: Range, fix: Fix) -> Option<CodeActionOrCommand> {
    let client = &view.client;
    let ticket = json!(Ticket { uri: view.uri.clone(), version: view.version, range, title: fix.title.clone() });
    let command = Command::new(fix.title.clone(), commands::APPLY_FIX.into(), Some(vec![ticket.clone()]));
    if !client.action_literals {
        return client.applies_edits.then(|| command.into());
    }
    let mut action = CodeAction {
        title: fix.title.clone(),
        kind: Some(if fix.diagnostic.is_some() { CodeActionKind::QUICKFIX } else { RENUMBER }),
        diagnostics: fix.diagnostic.as_ref().map(|it| vec![Converter::of(view).finding(it)]),
        is_preferred: (fix.is_preferred && client.preferred_actions).then_some(true),
        ..CodeAction::default()
    };
    if client.resolves_edits && fix.cost > 0 {
        action.data = Some(ticket);
    } else if client.applies_edits && fix.cost > MOST_EAGER_COST {
        action.command = Some(command);
    } else {
        action.edit = Some(workspace_edit(view, fix.edits().ok()?));
    }
    Some(action.into())
}

pub async fn resolve(server: &Server, action: CodeAction) -> Result<CodeAction> {
    let Some(data) = action.data.clone() else { return Ok(action) };
    let ticket = serde_json::from_value(data).map_err(|error| Error::invalid_params(error.to_string()))?;
    Ok(CodeAction { edit: Some(redeem(server, ticket).await?), ..action })
}

pub async fn apply(server: &Server, (ticket,): (Ticket,)) -> Result<Option<Value>> {
    if !server.support().applies_edits {
        return Err(failure("This editor does not take edits from a command: it lacks `workspace/applyEdit`."));
    }
    let (edit, client) = (redeem(server, ticket).await?, server.client.clone());
    tokio::spawn(async move { client.apply_edit(edit).await });
    Ok(None)
}

async fn redeem(server: &Server, Ticket { uri, version, range, title }: Ticket) -> Result<WorkspaceEdit> {
    let answer = move |view: &View| {
        let renumbering = std::iter::once_with(|| renumbering(&view.snapshot, view.offset(range.start)));
        let mut offered = quick_fixes(view, range).into_iter().chain(renumbering.flatten());
        let fix = offered.find(|fix| fix.title == title).filter(|_| view.version == version);
        let fix = fix.ok_or_else(|| failure("The text has changed since this fix was offered."))?;
        Ok(workspace_edit(view, fix.edits().map_err(refused)?))
    };
    server.read(&uri, answer).await
}
