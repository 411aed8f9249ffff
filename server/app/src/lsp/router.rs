//! The route from each method and command to its handler.

use cyclens_passes::Direction;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Request, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::handlers::*;
use super::state::Server;
use super::{capabilities, commands};

pub fn service() -> (LspService<Server>, ClientSocket) {
    LspService::build(Server::new)
        .custom_method("cyclens/graph", pictures::graph)
        .custom_method("cyclens/nesting", pictures::nesting)
        .custom_method("cyclens/split", split::overview)
        .custom_method("cyclens/splitWhy", split::why)
        .custom_method("cyclens/part", split::part)
        .custom_method("cyclens/changes", passes::changes)
        .custom_method("cyclens/passDiff", passes::difference)
        .custom_method("cyclens/disassemble", disassembly::request)
        .custom_method("cyclens/pipeline", pipeline::functions)
        .custom_method("cyclens/pipelineSteps", pipeline::steps)
        .custom_method("cyclens/pipelineDiff", pipeline::step_diff)
        .custom_method("cyclens/diff", pipeline::diff)
        .custom_method("cyclens/hang", procedures::hang)
        .custom_method("cyclens/reduce", procedures::reduce)
        .custom_method("cyclens/bisect", procedures::bisect)
        .custom_method("window/workDoneProgress/cancel", procedures::cancel_progress)
        .finish()
}

/// Takes the capabilities out of `initialize`, with all else that we do not read: tower-lsp would refuse the whole
/// request for one value that it does not know.
pub fn admit(server: &Server, request: Request) -> Request {
    let params = request.params().filter(|params| request.method() == "initialize" && params.is_object());
    let Some((params, id)) = params.zip(request.id()) else { return request };
    server.learn_support(&params["capabilities"]);
    let kept = json!({"capabilities": {}, "initializationOptions": params["initializationOptions"]});
    Request::build("initialize").id(id.clone()).params(kept).finish()
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        settings::initialize(self, params.initialization_options.unwrap_or_default());
        Ok(InitializeResult {
            capabilities: capabilities::of_server(self.support()),
            server_info: Some(ServerInfo { name: "cyclens".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        settings::pull(self);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        settings::change(self, params.settings);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        sync::open(self, params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        sync::change(self, params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        verifier::start(self, &params.text_document.uri);
        tablegen::saved(self, &params.text_document.uri);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        tablegen::files_changed(self, &params.changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        sync::close(self, &params.text_document.uri);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        if self.is_tablegen(&at.text_document.uri) {
            tablegen::hover(self, at).await
        } else {
            hover::hover(self, at).await
        }
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        if self.is_tablegen(&at.text_document.uri) {
            tablegen::definition(self, at).await
        } else {
            navigation::definition(self, at).await
        }
    }

    async fn goto_declaration(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        source::declaration(self, params.text_document_position_params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        navigation::references(self, params).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        navigation::highlights(self, params.text_document_position_params).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        navigation::prepare_calls(self, params.text_document_position_params).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        navigation::incoming_calls(self, params.item).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        navigation::outgoing_calls(self, params.item).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let uri = params.text_document.uri;
        if self.is_tablegen(&uri) {
            tablegen::document_symbols(self, uri).await
        } else {
            outline::document_symbols(self, uri).await
        }
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        outline::workspace_symbols(self, params.query).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        // An empty list would keep an editor from folding by indentation.
        if self.is_tablegen(&params.text_document.uri) {
            return Ok(None);
        }
        outline::folding_ranges(self, params.text_document.uri).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        editing::prepare_rename(self, params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        editing::rename(self, params).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        editing::completion(self, params.text_document_position).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        decorations::inlay_hints(self, params).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        Ok(Some(decorations::tokens(self, params.text_document.uri, None).await?.into()))
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        Ok(Some(decorations::tokens(self, params.text_document.uri, Some(params.range)).await?.into()))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        actions::actions(self, params).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        actions::resolve(self, action).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        if self.is_tablegen(&params.text_document.uri) {
            return tablegen::lenses(self, params.text_document.uri).await;
        }
        lenses::lenses(self, params).await
    }

    async fn code_lens_resolve(&self, lens: CodeLens) -> Result<CodeLens> {
        lenses::resolve(self, lens).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        execute(self, params).await
    }
}

async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Option<Value>> {
    match &*params.command {
        commands::APPLY_FIX => actions::apply(server, arguments(&params)?).await,
        commands::SHOW_EXAMPLE => tablegen::show_example(server, arguments(&params)?).await,
        commands::SHOW_GRAPH => pictures::show_graph(server, arguments(&params)?).await,
        commands::SHOW_PART => split::show_part(server, arguments(&params)?).await,
        commands::SHOW_SOURCE => source::show(server, arguments(&params)?).await,
        commands::SHOW_SPLIT => split::show_split(server, arguments(&params)?).await,
        commands::SHOW_PASS_DIFF => passes::show_difference(server, arguments(&params)?).await,
        commands::NEXT_CHANGE => passes::go_to_change(server, Direction::Next, arguments(&params)?).await,
        commands::PREVIOUS_CHANGE => passes::go_to_change(server, Direction::Previous, arguments(&params)?).await,
        commands::FIND_HANG => procedures::start(server, &procedures::HANG, arguments(&params)?),
        commands::REDUCE => procedures::start(server, &procedures::REDUCE, arguments(&params)?),
        commands::STOP_HANG => procedures::stop(server, arguments(&params)?),
        unknown => Err(Error::invalid_params(format!("Cyclens has no command `{unknown}`"))),
    }
}

/// Reads a command's arguments as a tuple, such as `(Url, Position)` or `(Url,)`.
fn arguments<T: DeserializeOwned>(params: &ExecuteCommandParams) -> Result<T> {
    serde_json::from_value(params.arguments.clone().into())
        .map_err(|error| Error::invalid_params(format!("wrong arguments for `{}`: {error}", params.command)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lsp::transport::call;

    impl Server {
        async fn panic_in_the_background(&self, params: DidOpenTextDocumentParams) -> Result<()> {
            let uri = params.text_document.uri.clone();
            self.did_open(params).await;
            self.read(&uri, |_| panic!("on purpose")).await
        }
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_request() {
        let (mut service, _socket) =
            LspService::build(Server::new).custom_method("panic", Server::panic_in_the_background).finish();
        let mut ask = async |id: i64, method: &'static str, params| {
            json!(call(&mut service, Request::build(method).id(id).params(params).finish()).await)
        };
        let document = json!({"textDocument": {"uri": "file:///a.ll", "languageId": "llvm", "version": 1, "text": ""}});
        ask(1, "initialize", json!({"capabilities": {}})).await;
        let error = json!({"code": -32603, "message": "a bug in Cyclens failed this request: on purpose"});
        assert_eq!(ask(2, "panic", document.clone()).await["error"], error);
        assert_eq!(ask(3, "textDocument/codeLens", document).await, json!({"jsonrpc": "2.0", "id": 3, "result": []}));
    }
}
