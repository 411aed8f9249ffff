//! Takes the client's settings, whether it sends them or is asked.

use serde_json::Value;
use tower_lsp::lsp_types::{ConfigurationItem, MessageType};

use crate::lsp::state::Server;
use crate::lsp::state::settings::{Configuration, SECTION, SentSettings};

pub fn initialize(server: &Server, options: Value) {
    let mut configuration = server.configuration();
    configuration.initial = SentSettings::new(&options);
    apply(server, &mut configuration, SentSettings::default());
}

/// A notification that holds none of our settings only says that they may have changed.
pub fn change(server: &Server, settings: Value) {
    let sent = SentSettings::new(&settings);
    let mut configuration = server.configuration();
    configuration.generation += 1;
    if sent.is_empty() && !settings[SECTION].is_object() {
        drop(configuration);
        pull(server);
    } else if apply(server, &mut configuration, sent) {
        refresh(server);
    }
}

pub fn pull(server: &Server) {
    if !server.support().configuration {
        return;
    }
    let (server, generation) = (server.clone(), server.configuration().generation);
    tokio::spawn(async move {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
        let answers = server.client.configuration(vec![item]).await.unwrap_or_default();
        let mut configuration = server.configuration();
        if let Some(answer) = answers.first().filter(|answer| answer.is_object())
            && configuration.generation == generation
            && apply(&server, &mut configuration, SentSettings::new(answer))
        {
            refresh(&server);
        }
    });
}

/// Returns whether anything changed.
fn apply(server: &Server, configuration: &mut Configuration, sent: SentSettings) -> bool {
    let Some((earlier, problems)) = configuration.update(sent) else { return false };
    problems.into_iter().for_each(|problem| server.tell(MessageType::WARNING, problem));
    let settings = &configuration.settings;
    for document in server.documents.all() {
        if settings.verifiers != earlier.verifiers {
            document.forget_verifier();
        }
        if settings.analysis != earlier.analysis {
            document.configure(settings.analysis.clone());
        }
        if settings.include_dirs != earlier.include_dirs && document.tablegen.is_some() {
            document.check_again();
        }
    }
    *settings != earlier
}

/// Diagnostics are pushed again by the workers; the client has to ask for the rest.
fn refresh(server: &Server) {
    server.refresh_lenses();
    let client = server.client.clone();
    if server.support().inlay_hint_refresh {
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }
}
