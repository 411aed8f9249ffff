//! All that is served for a TableGen document. To any other request it is an empty text.

use std::path::Path;

use cyclens_db::Settings;
use cyclens_ide::tablegen::{self, RingAction, RingLens};
use cyclens_rules::data_flow::rewrite_loop::RULE;
use cyclens_rules::data_flow::rewrite_loop::drr::{Marking, RingFinding, findings};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::diagnostics::{MOST_PUBLISHED, remark, severity};
use super::{hover, navigation, outline};
use crate::lsp::commands;
use crate::lsp::state::{Server, TablegenDocument, TablegenView, failure};

/// What an include may be, what lists include folders, and what may run patterns.
const WATCHED: [&str; 3] = ["**/*.{td,td.inc}", "**/tablegen_compile_commands.yml", "**/*.{cpp,cc,cxx}"];

pub(super) fn diagnostics(view: &TablegenView, settings: &Settings) -> Vec<Diagnostic> {
    let related = |(at, message)| Some(DiagnosticRelatedInformation { location: view.location(at)?, message });
    let convert = |found: RingFinding| Diagnostic {
        code: Some(NumberOrString::String(RULE.code.into())),
        related_information: (view.client.related_information && !found.related.is_empty())
            .then(|| found.related.into_iter().filter_map(related).collect()),
        ..remark(view.positions.range(found.at.range()), severity(found.severity), found.message)
    };
    let limits = tablegen::limits(view.file);
    let limits =
        limits.map(|(at, message)| remark(view.positions.range(at.range()), DiagnosticSeverity::WARNING, message));
    let mut found = findings(view.file, settings, Marking::EachPattern);
    found.sort_by_key(|found| found.severity);
    limits.chain(found.into_iter().map(convert)).take(MOST_PUBLISHED).collect()
}

pub async fn hover(server: &Server, at: TextDocumentPositionParams) -> Result<Option<Hover>> {
    let answer = move |view: &TablegenView| {
        let found = tablegen::hover(view.file, view.positions.offset(at.position));
        Ok(found.map(|found| hover::convert(found, &view.positions, view.client)))
    };
    server.read_tablegen(&at.text_document.uri, answer).await
}

pub async fn definition(server: &Server, at: TextDocumentPositionParams) -> Result<Option<GotoDefinitionResponse>> {
    let answer = move |view: &TablegenView| {
        let found = tablegen::definition(view.file.sources(), view.positions.offset(at.position));
        Ok(found.and_then(|(from, to)| {
            Some(navigation::jump(view.positions.range(from.range()), view.location(to)?, view.client))
        }))
    };
    server.read_tablegen(&at.text_document.uri, answer).await
}

pub async fn document_symbols(server: &Server, uri: Url) -> Result<Option<DocumentSymbolResponse>> {
    let answer = |view: &TablegenView| {
        Ok(Some(outline::symbols(tablegen::outline(view.file.sources()), view.uri, &view.positions, view.client)))
    };
    server.read_tablegen(&uri, answer).await
}

pub async fn lenses(server: &Server, uri: Url) -> Result<Option<Vec<CodeLens>>> {
    let answer = |view: &TablegenView| {
        let convert = |lens: RingLens| {
            let range = view.positions.range(lens.range);
            let command = match lens.action {
                RingAction::ShowExample => commands::SHOW_EXAMPLE,
                RingAction::ShowGraph => commands::SHOW_GRAPH,
            };
            let command = Command::new(lens.title, command.into(), Some(vec![json!(view.uri), json!(range.start)]));
            CodeLens { range, command: Some(command), data: None }
        };
        Ok(Some(tablegen::lenses(view.file).into_iter().map(convert).collect()))
    };
    server.read_tablegen(&uri, answer).await
}

pub async fn show_example(server: &Server, (uri, position): (Url, Position)) -> Result<Option<Value>> {
    let none = || failure("There is no pattern of a ring here.");
    if !server.is_tablegen(&uri) {
        return Err(none());
    }
    let answer =
        move |view: &TablegenView| tablegen::example(view.file, view.positions.offset(position)).ok_or_else(none);
    let example = server.read_tablegen(&uri, answer).await?;
    Ok(Some(json!(server.show_text(example.file_name, example.text).await?)))
}

/// The text of a file has changed, in the editor or on disk.
pub(super) fn wake_includers(server: &Server, path: &Path) {
    wake(server, |document| document.path != path && document.includes(path));
}

fn wake(server: &Server, is_concerned: impl Fn(&TablegenDocument) -> bool) {
    let mut documents = server.documents.all();
    documents.retain(|document| document.tablegen.as_ref().is_some_and(&is_concerned));
    documents.iter().for_each(|document| document.check_again());
    if !documents.is_empty() {
        server.refresh_lenses();
    }
}

/// A file that is new may be an include that was missing, or may hide one that was found.
pub fn files_changed(server: &Server, changes: &[FileEvent]) {
    let is_cpp = |uri: &Url| [".cpp", ".cc", ".cxx"].iter().any(|extension| uri.path().ends_with(extension));
    let moves_includes = |change: &FileEvent| {
        !is_cpp(&change.uri) && (change.typ != FileChangeType::CHANGED || change.uri.path().ends_with(".yml"))
    };
    let is_stale = changes.iter().any(moves_includes);
    wake(server, |document| {
        if is_stale {
            document.forget_files();
        }
        true
    });
}

/// For a client that watches no files.
pub fn saved(server: &Server, uri: &Url) {
    if server.is_tablegen(uri) && !server.support().watches_files {
        files_changed(server, &[FileEvent::new(uri.clone(), FileChangeType::CHANGED)]);
    }
}

/// Asked for with the first TableGen document, so that users of IR alone pay nothing for it.
pub(super) fn watch_files(server: &Server) {
    if !server.support().watches_files || server.is_watching.set(()).is_err() {
        return;
    }
    let watchers = WATCHED.map(|pattern| json!({"globPattern": pattern}));
    let method = "workspace/didChangeWatchedFiles";
    let registration = Registration {
        id: "tablegen".into(),
        method: method.into(),
        register_options: Some(json!({"watchers": watchers})),
    };
    let client = server.client.clone();
    tokio::spawn(async move { client.register_capability(vec![registration]).await });
}
