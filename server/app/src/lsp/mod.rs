//! The language server.

mod transport;

use std::process::ExitCode;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{InitializeParams, InitializeResult};
use tower_lsp::{LanguageServer, LspService};

pub fn serve() -> anyhow::Result<ExitCode> {
    let (mut service, socket) = LspService::new(|_| Server);
    Ok(transport::serve(&mut service, socket)?)
}

struct Server;

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
        Ok(InitializeResult::default())
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }
}
