//! `cyclens/graph`, `cyclens/nesting` and the command `cyclens.showGraph`.

use cyclens_ide::picture::margin::{self, Margin};
use cyclens_ide::picture::{self, Picture};
use cyclens_ide::tablegen;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Position, Range, TextDocumentIdentifier, Url};

use crate::lsp::state::{Positions, Server, TablegenView, View, failure};
use crate::picture::{dot, json};

#[derive(Serialize)]
struct Ranged {
    range: Range,
}

#[derive(Serialize)]
struct Graph<'a> {
    #[serde(flatten)]
    graph: json::Graph<'a, Ranged>,
    /// From each of these lines on, the text belongs to that node.
    lines: Vec<(u32, usize)>,
    /// In a log, which dump the function is from.
    dump: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphParams {
    text_document: TextDocumentIdentifier,
    position: Position,
    /// Asks for a function even where the position is in none, and for this one above others.
    or_else: Option<String>,
}

fn picture_at(view: &View, position: Position) -> Option<Picture> {
    picture::function_at(&view.snapshot, view.offset(position))
}

pub async fn graph(server: &Server, params: GraphParams) -> Result<Option<Value>> {
    if server.is_tablegen(&params.text_document.uri) {
        let answer =
            |view: &TablegenView| Ok(tablegen::picture(view.file).map(|it| located(&it, &view.positions, None)));
        return server.read_tablegen(&params.text_document.uri, answer).await;
    }
    let answer = move |view: &View| {
        let picture = match &params.or_else {
            Some(name) => picture::function_near(&view.snapshot, view.offset(params.position), name),
            None => picture_at(view, params.position),
        };
        Ok(picture.map(|it| located(&it, view, cyclens_passes::dump_title(&view.snapshot, it.range.start))))
    };
    server.read_long(&params.text_document.uri, answer).await
}

fn located(picture: &Picture, positions: &Positions, dump: Option<String>) -> Value {
    let graph = json::Graph::new(picture, |range| Ranged { range: positions.range(range.clone()) });
    let lines = picture.stretches.iter().map(|&(offset, node)| (positions.position(offset).line, node)).collect();
    json!(Graph { graph, lines, dump })
}

pub async fn show_graph(server: &Server, (uri, position): (Url, Position)) -> Result<Option<Value>> {
    let (name, text) = if server.is_tablegen(&uri) {
        server.read_tablegen(&uri, |view| as_dot(tablegen::picture(view.file), "ring of patterns")).await?
    } else {
        server.read(&uri, move |view| as_dot(picture_at(view, position), "function")).await?
    };
    Ok(Some(json!(server.show_text(name, text).await?)))
}

/// The name and the text of a file.
fn as_dot(picture: Option<Picture>, subject: &str) -> Result<(String, String)> {
    let picture = picture.ok_or_else(|| failure(format!("There is no {subject} here to draw.")))?;
    let (name, mut text) = (format!("{}.dot", picture.name), Vec::new());
    dot::write(&mut text, &[picture]).map_err(|error| failure(error.to_string()))?;
    Ok((name, String::from_utf8_lossy(&text).into_owned()))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NestingParams {
    text_document: TextDocumentIdentifier,
    range: Range,
}

/// One span for each run of lines inside the same cycles.
pub async fn nesting(server: &Server, params: NestingParams) -> Result<Vec<Value>> {
    let answer = move |view: &View| {
        let end = view.rope.len_lines().min(params.range.end.line as usize + 1);
        let mut spans: Vec<(usize, usize, Margin)> = Vec::new();
        for line in params.range.start.line as usize..end {
            view.check()?;
            let Some(margin) = margin::at_line(&view.snapshot, view.rope.line_to_byte(line)) else { continue };
            match spans.last_mut() {
                Some((_, last, same)) if *last + 1 == line && *same == margin => *last = line,
                _ => spans.push((line, line, margin)),
            }
        }
        let convert = |(first, last, Margin { depth, path })| {
            let path: Value = path.iter().map(|(kind, label)| json!({"kind": kind.name(), "label": label})).collect();
            json!({"startLine": first, "endLine": last, "depth": depth, "path": path})
        };
        Ok(spans.into_iter().map(convert).collect())
    };
    server.read(&params.text_document.uri, answer).await
}
