//! Opening and changing a document.

use std::path::Path;

use cyclens_db::Document;
use cyclens_rules::CHECKS;
use cyclens_syntax::Language;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem};

use super::{progress, worker};
use crate::lsp::state::{Positions, Server};

pub fn open(server: &Server, item: TextDocumentItem) {
    // Holding the configuration keeps a change of settings from slipping past the new document.
    let configuration = server.configuration();
    let document = Document::new(&item.text, language_of(&item), configuration.settings.analysis.clone(), &CHECKS);
    let document = server.documents.open(item.uri, document, item.version);
    let loading = progress::report_loading(server, &document, item.text.len());
    worker::spawn(server.clone(), document, loading);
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
}
