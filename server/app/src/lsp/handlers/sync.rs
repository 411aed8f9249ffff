//! Opening and changing a document.

use std::path::Path;

use cyclens_db::Document;
use cyclens_rules::CHECKS;
use cyclens_syntax::Language;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::{progress, tablegen, worker};
use crate::lsp::state::{Positions, Server};
use crate::tablegen_file::has_extension;

pub fn open(server: &Server, item: TextDocumentItem) {
    // Holding the configuration keeps a change of settings from slipping past the new document.
    let configuration = server.configuration();
    let document = Document::new(&item.text, language_of(&item), configuration.settings.analysis.clone(), &CHECKS);
    let is_tablegen = is_tablegen(&item);
    let document = server.documents.open(item.uri, document, item.version, is_tablegen);
    if let Some(opened) = &document.tablegen {
        tablegen::watch_files(server);
        tablegen::wake_includers(server, &opened.path);
    }
    let loading = progress::report_loading(server, &document, item.text.len());
    worker::spawn(server.clone(), document, loading);
}

fn is_tablegen(item: &TextDocumentItem) -> bool {
    item.language_id == "tablegen" || language_of(item).is_none() && has_extension(Path::new(item.uri.path()))
}

fn language_of(item: &TextDocumentItem) -> Option<Language> {
    match &*item.language_id {
        "llvm" | "llvm-ir" => Some(Language::Llvm),
        "mlir" => Some(Language::Mlir),
        // A log's banner counts for more than its name.
        _ if Language::of_log(&item.text).is_some() => None,
        "llvm-mir" => Some(Language::Mir),
        _ => Language::from_extension(Path::new(item.uri.path()).extension()?.to_str()?),
    }
}

pub fn change(server: &Server, params: DidChangeTextDocumentParams) {
    let Some(open) = server.documents.get(&params.text_document.uri) else { return };
    let encoding = server.support().encoding;
    open.edit(params.text_document.version, |document| {
        for change in params.content_changes {
            let positions = Positions { rope: document.revision().rope.clone(), encoding };
            match change.range {
                Some(range) => document.edit(positions.offsets(range), &change.text),
                None => document.replace(&change.text),
            }
        }
    });
    open.tablegen.iter().for_each(|changed| tablegen::wake_includers(server, &changed.path));
}

/// What includes it then reads it from disk again.
pub fn close(server: &Server, uri: &Url) {
    let Some(open) = server.documents.get(uri) else { return };
    server.documents.close(uri);
    open.tablegen.iter().for_each(|closed| tablegen::wake_includers(server, &closed.path));
}
