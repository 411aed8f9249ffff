//! What the client can do.

use tower_lsp::lsp_types::*;

use super::positions::Encoding;

#[derive(Default)]
pub struct ClientSupport {
    /// Everything that the client said, for what has no field here.
    pub all: ClientCapabilities,
    pub encoding: Encoding,
    pub markdown_hover: bool,
    pub versioned_edits: bool,
    pub show_document: bool,
    pub progress: bool,
    pub configuration: bool,
    pub lens_refresh: bool,
    pub inlay_hint_refresh: bool,
}

impl ClientSupport {
    pub fn new(all: ClientCapabilities) -> ClientSupport {
        let (general, text, window, workspace) =
            (all.general.as_ref(), all.text_document.as_ref(), all.window.as_ref(), all.workspace.as_ref());
        let encodings = general.and_then(|it| it.position_encodings.as_deref()).unwrap_or_default();
        let hover_formats = text.and_then(|it| it.hover.as_ref()?.content_format.as_deref());
        ClientSupport {
            encoding: if encodings.contains(&PositionEncodingKind::UTF8) { Encoding::Utf8 } else { Encoding::Utf16 },
            markdown_hover: hover_formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            versioned_edits: workspace.and_then(|it| it.workspace_edit.as_ref()?.document_changes) == Some(true),
            show_document: window.and_then(|it| it.show_document.as_ref()).is_some_and(|it| it.support),
            progress: window.and_then(|it| it.work_done_progress) == Some(true),
            configuration: workspace.and_then(|it| it.configuration) == Some(true),
            lens_refresh: workspace.and_then(|it| it.code_lens.as_ref()?.refresh_support) == Some(true),
            inlay_hint_refresh: workspace.and_then(|it| it.inlay_hint.as_ref()?.refresh_support) == Some(true),
            all,
        }
    }

    /// Something that the client said about its text document features.
    pub fn text<'a, T>(&'a self, read: impl FnOnce(&'a TextDocumentClientCapabilities) -> Option<T>) -> Option<T> {
        read(self.all.text_document.as_ref()?)
    }
}
