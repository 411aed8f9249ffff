//! Shows messages, places and generated text in any client.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, MessageType, Range, ShowDocumentParams, Url};

use super::server::Server;
use super::view::failure;

impl Server {
    /// Opens a text in the client, from a temporary file. `name` may hold users' text, and ends with an extension.
    pub async fn show_text(&self, name: String, text: String) -> Result<Url> {
        let server = self.clone();
        let written = tokio::task::spawn_blocking(move || server.shown.write(&name, &text)).await;
        let path = written
            .unwrap_or_else(|error| Err(error.into()))
            .map_err(|error| failure(format!("Cyclens cannot write a temporary file: {error}")))?;
        let uri = Url::from_file_path(&path).map_err(|()| failure(format!("{} has no URI", path.display())))?;
        self.show(uri.clone(), None, format!("Cyclens wrote {}", path.display()));
        Ok(uri)
    }

    /// Moves the client's cursor.
    pub fn show_location(&self, location: Location) {
        let fallback = format!("See line {} of {}", location.range.start.line + 1, location.uri);
        self.show(location.uri, Some(location.range), fallback);
    }

    /// A client that cannot open it is told `fallback`.
    pub fn show(&self, uri: Url, selection: Option<Range>, fallback: String) {
        let server = self.clone();
        tokio::spawn(async move {
            let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
            if !server.support().show_document || server.client.show_document(params).await != Ok(true) {
                server.client.show_message(MessageType::INFO, fallback).await;
            }
        });
    }

    pub fn refresh_lenses(&self) {
        let client = self.client.clone();
        if self.support().lens_refresh {
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
    }

    pub fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, message).await });
    }
}
