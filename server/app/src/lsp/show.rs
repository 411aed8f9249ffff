//! Shows messages, places and generated text in any client.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use tempfile::TempDir;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, MessageType, Range, ShowDocumentParams, Url};

use super::server::Server;
use super::view::failure;

/// The temporary files that the client was shown. They last as long as the server.
#[derive(Default)]
pub struct ShownFiles(Mutex<Vec<TempDir>>);

impl ShownFiles {
    /// Each file gets a private folder, so that it keeps its name and no editor holds an older text for its path.
    fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let folder = TempDir::with_prefix("cyclens-")?;
        let path = std::path::absolute(folder.path().join(file_name(name)))?;
        fs::write(&path, text)?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
        Ok(path)
    }

    pub fn remove_files(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

/// Keeps the end of a long name, where its extension is.
fn file_name(name: &str) -> String {
    let safe: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' }).collect();
    safe[safe.len().saturating_sub(100)..].trim_start_matches('.').to_owned()
}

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

    fn show(&self, uri: Url, selection: Option<Range>, fallback: String) {
        let server = self.clone();
        tokio::spawn(async move {
            let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
            if !server.support().show_document || server.client.show_document(params).await != Ok(true) {
                server.client.show_message(MessageType::INFO, fallback).await;
            }
        });
    }

    pub fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, message).await });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_or_be_too_long() {
        assert_eq!(file_name("../a b/é.ll"), "_a_b__.ll");
        assert_eq!(file_name(&format!("{}.dot", "x".repeat(999))), format!("{}.dot", "x".repeat(96)));
    }
}
