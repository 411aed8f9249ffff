//! Definition, references, highlights and the call hierarchy.

use cyclens_ide::navigation::calls::{Calls, Function};
use cyclens_ide::navigation::outline::Entry;
use cyclens_ide::navigation::{self, Usage};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::outline::symbol_kind;
use crate::lsp::state::{ClientSupport, Server, View, cancelled};

pub async fn definition(server: &Server, at: TextDocumentPositionParams) -> Result<Option<GotoDefinitionResponse>> {
    let answer = move |view: &View| {
        let found = navigation::definition(&view.snapshot, view.offset(at.position));
        Ok(found.map(|found| jump(view.range(found.from), view.location(found.to), &view.client)))
    };
    server.read(&at.text_document.uri, answer).await
}

pub fn jump(from: Range, to: Location, client: &ClientSupport) -> GotoDefinitionResponse {
    if !client.definition_links {
        return to.into();
    }
    GotoDefinitionResponse::Link(vec![LocationLink {
        origin_selection_range: Some(from),
        target_uri: to.uri,
        target_range: to.range,
        target_selection_range: to.range,
    }])
}

pub async fn references(server: &Server, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
    let (at, with_definition) = (params.text_document_position, params.context.include_declaration);
    let answer = move |view: &View| {
        let usages =
            navigation::references(&view.snapshot, view.offset(at.position), &view.control).map_err(cancelled)?;
        let wanted = usages.into_iter().filter(|usage| with_definition || !usage.is_definition);
        wanted.map(|usage| view.check().map(|()| Some(view.location(usage.range)))).collect()
    };
    server.read_long(&at.text_document.uri, answer).await
}

pub async fn highlights(server: &Server, at: TextDocumentPositionParams) -> Result<Option<Vec<DocumentHighlight>>> {
    let answer = move |view: &View| {
        let usages =
            navigation::highlights(&view.snapshot, view.offset(at.position), &view.control).map_err(cancelled)?;
        let highlight = |Usage { range, is_definition }| DocumentHighlight {
            range: view.range(range),
            kind: Some(if is_definition { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
        };
        Ok(Some(usages.into_iter().map(highlight).collect()))
    };
    server.read(&at.text_document.uri, answer).await
}

pub async fn prepare_calls(server: &Server, at: TextDocumentPositionParams) -> Result<Option<Vec<CallHierarchyItem>>> {
    let answer = move |view: &View| {
        Ok(Function::at(&view.snapshot, view.offset(at.position))
            .map(|function| vec![call_item(view, function.entry())]))
    };
    server.read(&at.text_document.uri, answer).await
}

pub async fn incoming_calls(
    server: &Server,
    item: CallHierarchyItem,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let find = |function: Function, view: &View| function.incoming(&view.control).map_err(cancelled);
    calls(server, item, find, |from, from_ranges| CallHierarchyIncomingCall { from, from_ranges }).await
}

pub async fn outgoing_calls(
    server: &Server,
    item: CallHierarchyItem,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    let find = |function: Function, _: &View| Ok(function.outgoing());
    calls(server, item, find, |to, from_ranges| CallHierarchyOutgoingCall { to, from_ranges }).await
}

async fn calls<T: Send + 'static>(
    server: &Server,
    item: CallHierarchyItem,
    find: fn(Function, &View) -> Result<Vec<Calls>>,
    make: fn(CallHierarchyItem, Vec<Range>) -> T,
) -> Result<Option<Vec<T>>> {
    let answer = move |view: &View| {
        let near = view.offset(item.selection_range.start);
        let Some(function) = Function::named(&view.snapshot, &item.name, near) else { return Ok(None) };
        let convert = |Calls { function, sites }| {
            make(call_item(view, function), sites.into_iter().map(|site| view.range(site)).collect())
        };
        Ok(Some(find(function, view)?.into_iter().map(convert).collect()))
    };
    server.read(&item.uri, answer).await
}

fn call_item(view: &View, entry: Entry) -> CallHierarchyItem {
    CallHierarchyItem {
        name: entry.name,
        kind: symbol_kind(entry.kind),
        tags: None,
        detail: entry.detail,
        uri: view.uri.clone(),
        range: view.range(entry.range),
        selection_range: view.range(entry.selection),
        data: None,
    }
}
