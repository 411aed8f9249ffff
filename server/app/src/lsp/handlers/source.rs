//! The ways to the user's source: `textDocument/declaration`, the command `cyclens.showSource`, and links.

use cyclens_db::debug_info::SourceFrame;
use cyclens_ide::source;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{GotoDefinitionResponse, Location, Position, Range, TextDocumentPositionParams, Url};

use crate::lsp::state::{Server, View, failure};
use crate::source_files::{self, SourceJson};

pub async fn declaration(
    server: &Server,
    params: TextDocumentPositionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let answer = move |view: &View| {
        let found = source::at(&view.snapshot, view.offset(params.position));
        Ok(found.and_then(|found| first_on_disk(found.frames(), &view.uri)).map(GotoDefinitionResponse::Scalar))
    };
    server.read(&params.text_document.uri, answer).await
}

pub async fn show(server: &Server, (uri, source): (Url, SourceJson)) -> Result<Option<Value>> {
    let answer = move |view: &View| {
        let frames = source.frames();
        first_on_disk(&frames, &view.uri).ok_or_else(|| {
            failure(format!("Cyclens cannot find {}, where it was compiled or beside this file.", frames[0].path))
        })
    };
    let location = server.read(&uri, answer).await?;
    server.show_location(location.clone());
    Ok(Some(json!(location)))
}

/// A library's sources are often not at hand, while the call that it was inlined at is.
pub fn first_on_disk(frames: &[SourceFrame], document: &Url) -> Option<Location> {
    frames.iter().find_map(|frame| on_disk(frame, document))
}

/// A URI that opens the file at the line.
pub fn link(frame: &SourceFrame, document: &Url) -> Option<String> {
    let Location { uri, range } = on_disk(frame, document)?;
    Some(format!("{uri}#L{},{}", range.start.line + 1, range.start.character + 1))
}

fn on_disk(frame: &SourceFrame, document: &Url) -> Option<Location> {
    let path = source_files::find(frame, document.to_file_path().ok().as_deref())?;
    let position = Position::new(frame.line.saturating_sub(1), frame.column.unwrap_or(1).saturating_sub(1));
    Some(Location::new(Url::from_file_path(path).ok()?, Range::new(position, position)))
}
