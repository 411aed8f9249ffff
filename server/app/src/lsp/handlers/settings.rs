//! The settings under `cyclens`. What the client sends later is laid over its `initializationOptions`.

use std::collections::BTreeMap;
use std::sync::Arc;

use cyclens_analysis::Settings;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::lsp_types::{ConfigurationItem, MessageType};

use crate::lsp::state::{Current, Server, Values};
use crate::rule_setting;

const SECTION: &str = "cyclens";
const KEYS: [&str; 5] = ["rules", "llvmVersion", "split.by", "loopOps", "verifier"];

pub fn initialize(server: &Server, options: Value) {
    let mut current = server.configuration.lock();
    current.initial = values_in(&options);
    apply(server, &mut current, Values::new());
}

/// A notification that holds none of our settings only says that they may have changed.
pub fn change(server: &Server, settings: Value) {
    let values = values_in(&settings);
    let mut current = server.configuration.lock();
    current.generation += 1;
    if values.is_empty() && !settings[SECTION].is_object() {
        drop(current);
        pull(server);
    } else if apply(server, &mut current, values) {
        refresh(server);
    }
}

pub fn pull(server: &Server) {
    if !server.support().configuration {
        return;
    }
    let (server, generation) = (server.clone(), server.configuration.lock().generation);
    tokio::spawn(async move {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
        let answers = server.client.configuration(vec![item]).await.unwrap_or_default();
        let mut current = server.configuration.lock();
        if let Some(answer) = answers.first().filter(|answer| answer.is_object())
            && current.generation == generation
            && apply(&server, &mut current, values_in(answer))
        {
            refresh(&server);
        }
    });
}

/// Clients send the section or an object that holds it, with dotted keys nested or flat.
fn values_in(sent: &Value) -> Values {
    let section = sent.get(SECTION).unwrap_or(sent);
    let value = |key: &str| {
        let nested = || key.split('.').try_fold(section, |value, part| value.get(part));
        section.get(key).or_else(nested).or_else(|| sent.get(format!("{SECTION}.{key}")))
    };
    KEYS.into_iter().filter_map(|key| Some((key, value(key)?.clone()))).collect()
}

/// Returns whether anything changed.
fn apply(server: &Server, current: &mut Current, sent: Values) -> bool {
    let values: Values = current.initial.clone().into_iter().chain(sent).collect();
    if values == current.values {
        return false;
    }
    let (mut settings, mut verifier) = (Settings::default(), Vec::new());
    for (key, value) in values.iter().filter(|(_, value)| !value.is_null()) {
        if let Err(problem) = set(key, value, &mut settings, &mut verifier) {
            server.tell(MessageType::WARNING, format!("The setting {SECTION}.{key} is wrong: {problem}"));
        }
    }
    current.values = values;
    let changed = settings != *current.settings || verifier != current.verifier;
    if changed {
        (current.settings, current.verifier) = (Arc::new(settings), verifier);
        server.documents.all().iter().for_each(|document| document.configure(current.settings.clone()));
    }
    changed
}

/// A wrong value costs only itself.
fn set(key: &str, value: &Value, settings: &mut Settings, verifier: &mut Vec<String>) -> Result<(), String> {
    match key {
        // Lua cannot tell an empty object from an empty array.
        _ if value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|it| it.is_empty()) => {}
        "rules" => {
            let mut problem = Ok(());
            for (code, level) in read::<BTreeMap<String, Value>>(value)? {
                let rule = read::<String>(&level).and_then(|level| rule_setting::parse(&code, &level));
                problem = problem.and(rule.map(|rule| settings.rules.extend([rule])));
            }
            problem?;
        }
        "llvmVersion" => settings.llvm_version = Some(read(value)?),
        "split.by" => settings.split_by = read::<String>(value)?.parse()?,
        "loopOps" => settings.loop_ops = read(value)?,
        _ => *verifier = super::verifier::split_command(&read::<String>(value)?)?,
    }
    Ok(())
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| error.to_string())
}

/// Diagnostics are pushed again by the workers; the client has to ask for the rest.
fn refresh(server: &Server) {
    let (lenses, hints) = (server.client.clone(), server.client.clone());
    if server.support().lens_refresh {
        tokio::spawn(async move { lenses.code_lens_refresh().await });
    }
    if server.support().inlay_hint_refresh {
        tokio::spawn(async move { hints.inlay_hint_refresh().await });
    }
}
