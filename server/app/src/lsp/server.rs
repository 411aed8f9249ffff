//! The server's state, and the route from each method to its handler.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::capabilities::{self, ClientSupport};
use super::documents::Documents;
use super::settings::{self, Configuration};
use super::show::ShownFiles;
use super::{actions, commands, decorations, documents, editing, hover, lenses, navigation, outline, verifier};

/// A handle that background tasks can clone.
#[derive(Clone)]
pub struct Server(Arc<State>);

pub struct State {
    /// Send it requests only from a detached task: tower-lsp panics on the reply to a dropped one.
    pub client: Client,
    pub documents: Documents,
    pub configuration: Configuration,
    pub shown: ShownFiles,
    support: OnceLock<ClientSupport>,
}

impl Server {
    pub fn new(client: Client) -> Server {
        let (documents, configuration, shown, support) = Default::default();
        Server(Arc::new(State { client, documents, configuration, shown, support }))
    }

    pub fn support(&self) -> &ClientSupport {
        self.support.get_or_init(ClientSupport::default)
    }
}

impl Deref for Server {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let support = self.support.get_or_init(|| ClientSupport::new(params.capabilities));
        settings::initialize(self, params.initialization_options.unwrap_or_default());
        Ok(InitializeResult {
            capabilities: capabilities::of_server(support),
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
        documents::open(self, params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        documents::change(self, params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        verifier::start(self, &params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        documents::close(self, &params.text_document.uri);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        hover::hover(self, params.text_document_position_params).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        navigation::definition(self, params.text_document_position_params).await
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
        outline::document_symbols(self, params.text_document.uri).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        outline::workspace_symbols(self, params.query).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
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
        lenses::lenses(self, params).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self, params).await
    }
}
