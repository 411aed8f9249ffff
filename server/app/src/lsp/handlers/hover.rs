//! `textDocument/hover`.

use cyclens_ide::hover;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::source;
use crate::lsp::state::{ClientSupport, Positions, Server, View};

pub async fn hover(server: &Server, params: TextDocumentPositionParams) -> Result<Option<Hover>> {
    let answer = move |view: &View| {
        let links = |frame: &_| source::link(frame, &view.uri);
        let found = hover::hover_with_files(&view.snapshot, view.offset(params.position), &links, Some(&view.record()));
        Ok(found.map(|found| convert(found, view, &view.client)))
    };
    server.read(&params.text_document.uri, answer).await
}

pub fn convert(hover: hover::Hover, positions: &Positions, client: &ClientSupport) -> Hover {
    let contents = match client.markdown_hover {
        true => MarkupContent { kind: MarkupKind::Markdown, value: hover.markdown },
        false => MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&hover.markdown) },
    };
    Hover { contents: HoverContents::Markup(contents), range: Some(positions.range(hover.range)) }
}

fn plain_text(markdown: &str) -> String {
    let pieces = Parser::new(markdown).map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => text,
        Event::Start(Tag::Item) => "- ".into(),
        Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::SoftBreak | Event::HardBreak => "\n".into(),
        _ => "".into(),
    });
    pieces.fold(String::new(), |text, piece| text + &piece).trim_end().to_owned()
}
