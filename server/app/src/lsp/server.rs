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
use super::{commands, documents, hover, lenses, verifier};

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

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        lenses::lenses(self, params).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self, params).await
    }
}
