//! Pass logs: `cyclens/changes`, `cyclens/passDiff`, and the commands that show a difference or go to a change.

use cyclens_passes::{Difference, Direction, PassChange};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Position, TextDocumentIdentifier, Url};

use crate::lsp::state::{Server, View, failure};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DifferenceParams {
    text_document: TextDocumentIdentifier,
    position: Position,
    function: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangesParams {
    text_document: TextDocumentIdentifier,
}

pub async fn changes(server: &Server, params: ChangesParams) -> Result<Vec<Value>> {
    let answer = |view: &View| {
        let convert = |change: PassChange| {
            json!({
                "title": change.title,
                "function": change.function,
                "gainsIrreducible": change.gains_irreducible,
                "bannerLine": view.position(change.banner).line,
                "range": view.range(change.place),
            })
        };
        let mut changes = cyclens_passes::changes(&view.snapshot);
        changes.sort_by_key(|change| change.place.start);
        Ok(changes.into_iter().map(convert).collect())
    };
    server.read(&params.text_document.uri, answer).await
}

pub async fn difference(server: &Server, params: DifferenceParams) -> Result<Option<Value>> {
    let answer = move |view: &View| {
        let found = cyclens_passes::difference(&view.snapshot, view.offset(params.position), &params.function);
        Ok(found.map(|Difference { title, before, after, banners, .. }| {
            let banners = json!({"before": banners[0], "after": banners[1]});
            json!({"title": title, "before": before, "after": after, "banners": banners})
        }))
    };
    server.read(&params.text_document.uri, answer).await
}

pub async fn show_difference(server: &Server, arguments: (Url, Position, String)) -> Result<Option<Value>> {
    let (uri, position, function) = arguments;
    let name = format!("{function}.diff");
    let answer = move |view: &View| match cyclens_passes::difference(&view.snapshot, view.offset(position), &function) {
        Some(difference) => Ok(difference.unified()),
        None => Err(failure(format!("There are no two snapshots of @{function} to compare here."))),
    };
    let text = server.read(&uri, answer).await?;
    Ok(Some(json!(server.show_text(name, text).await?)))
}

pub async fn go_to_change(server: &Server, direction: Direction, at: (Url, Position)) -> Result<Option<Value>> {
    let (uri, position) = at;
    let answer = move |view: &View| {
        let change = cyclens_passes::neighbouring_change(&view.snapshot, view.offset(position), direction);
        Ok(change.map(|range| view.location(range)))
    };
    let location = server.read(&uri, answer).await?;
    Ok(location.inspect(|location| server.show_location(location.clone())).map(|location| json!(location)))
}
