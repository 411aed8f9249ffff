//! Rename and completion.

use cyclens_edit::Refusal;
use cyclens_ide::completion::{self, Suggestion, SuggestionKind};
use cyclens_ide::navigation::outline::EntryKind;
use cyclens_ide::rename;
use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::state::{Server, View, failure};

pub const SIGILS: [&str; 6] = ["%", "@", "^", "#", "!", "$"];

pub async fn prepare_rename(server: &Server, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
    let answer = move |view: &View| {
        let (range, placeholder) = rename::prepare_rename(&view.snapshot, view.offset(at.position)).map_err(refused)?;
        Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range: view.range(range), placeholder }))
    };
    server.read(&at.text_document.uri, answer).await
}

pub async fn rename(server: &Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let (at, name) = (params.text_document_position, params.new_name);
    let answer = move |view: &View| {
        let edits = rename::rename(&view.snapshot, view.offset(at.position), &name, &view.control).map_err(refused)?;
        Ok(Some(workspace_edit(view, edits)))
    };
    server.read_long(&at.text_document.uri, answer).await
}

pub async fn completion(server: &Server, at: TextDocumentPositionParams) -> Result<Option<CompletionResponse>> {
    let answer = move |view: &View| {
        let Some(found) = completion::complete(&view.snapshot, view.offset(at.position)) else { return Ok(None) };
        let (range, kinds) = (view.range(found.range), &view.client.completion_kinds);
        let item = |(index, Suggestion { text, kind, detail })| CompletionItem {
            label: text.clone(),
            kind: Some(item_kind(kind)).filter(|kind| kinds.is_empty() || kinds.contains(&json!(kind))),
            detail,
            sort_text: Some(format!("{index:04}")),
            text_edit: Some(TextEdit::new(range, text).into()),
            ..CompletionItem::default()
        };
        let items = found.suggestions.into_iter().enumerate().map(item).collect();
        Ok(Some(CompletionList { is_incomplete: found.is_incomplete, items }.into()))
    };
    server.read(&at.text_document.uri, answer).await
}

pub fn workspace_edit(view: &View, edits: Vec<cyclens_edit::TextEdit>) -> WorkspaceEdit {
    let edits = edits.into_iter().map(|edit| TextEdit::new(view.range(edit.range), edit.text));
    if !view.client.versioned_edits {
        return WorkspaceEdit::new([(view.uri.clone(), edits.collect())].into());
    }
    let text_document = OptionalVersionedTextDocumentIdentifier::new(view.uri.clone(), view.version);
    let edit = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..WorkspaceEdit::default() }
}

pub fn refused(Refusal(reason): Refusal) -> tower_lsp::jsonrpc::Error {
    failure(reason)
}

fn item_kind(kind: SuggestionKind) -> CompletionItemKind {
    match kind {
        SuggestionKind::Keyword => CompletionItemKind::KEYWORD,
        SuggestionKind::Name(EntryKind::Module) => CompletionItemKind::MODULE,
        SuggestionKind::Name(EntryKind::Function) => CompletionItemKind::FUNCTION,
        SuggestionKind::Name(EntryKind::Variable) => CompletionItemKind::VARIABLE,
        SuggestionKind::Name(EntryKind::Type) => CompletionItemKind::CLASS,
        SuggestionKind::Name(EntryKind::Attribute) => CompletionItemKind::PROPERTY,
        SuggestionKind::Name(EntryKind::Block) => CompletionItemKind::REFERENCE,
    }
}
