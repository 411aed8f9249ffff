//! The language server.
//!
//! `server` routes each method to a file for its family of features, and `capabilities` announces it. A handler that
//! only reads calls [`Server::read`], which hands it a [`view::View`] on a background thread; `hover` is the pattern.

mod actions;
mod capabilities;
mod commands;
mod decorations;
mod diagnostics;
mod documents;
mod editing;
mod hover;
mod lenses;
mod navigation;
mod outline;
mod passes;
mod pictures;
mod positions;
mod progress;
mod server;
mod settings;
mod show;
mod split;
mod transport;
mod verifier;
mod view;
mod worker;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use tower_lsp::LspService;

use server::Server;

pub fn serve() -> anyhow::Result<ExitCode> {
    crate::memory::configure();
    let (service, socket) = LspService::build(Server::new)
        .custom_method("cyclens/graph", pictures::graph)
        .custom_method("cyclens/nesting", pictures::nesting)
        .custom_method("cyclens/split", split::overview)
        .custom_method("cyclens/splitWhy", split::why)
        .custom_method("cyclens/part", split::part)
        .custom_method("cyclens/passDiff", passes::difference)
        .finish();
    // Freeing large documents would only delay the exit.
    let mut service = ManuallyDrop::new(service);
    let exit_code = transport::serve(&mut service, socket);
    service.inner().shown.remove_files();
    Ok(exit_code?)
}
