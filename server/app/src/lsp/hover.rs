//! `textDocument/hover`.

use cyclens_analysis::hover;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::server::Server;
use super::view::View;

pub async fn hover(server: &Server, params: TextDocumentPositionParams) -> Result<Option<Hover>> {
    let kind = if server.support().markdown_hover { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let answer = move |view: &View| {
        Ok(hover::hover(&view.snapshot, view.offset(params.position)).map(|hover| Hover {
            contents: HoverContents::Markup(MarkupContent { kind, value: hover.markdown }),
            range: Some(view.range(hover.range)),
        }))
    };
    server.read(&params.text_document.uri, answer).await
}
