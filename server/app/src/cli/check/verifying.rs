//! `cyclens check --verifier`.

use std::path::Path;

use anyhow::{Result, anyhow};
use cyclens_db::Snapshot;
use cyclens_debug::verifier::{self, Verifiers};
use cyclens_process::Cancel;
use cyclens_rules::Diagnostic;

use crate::cli::input;

/// Each option is a command, or `LANGUAGE=COMMAND`.
pub fn prepare(options: &[String]) -> Result<Verifiers> {
    let mut verifiers = Verifiers::default();
    for option in options {
        let named = option.split_once('=').filter(|(name, _)| name.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let (language, line) = named.map_or((None, &**option), |(name, line)| (Some(name), line));
        verifiers.set(language, line).map_err(|problem| anyhow!("--verifier {option}: {problem}"))?;
    }
    if !verifiers.is_off() {
        cyclens_process::end_all_on_signal()?;
    }
    Ok(verifiers)
}

pub fn add_messages(
    found: &mut Vec<Diagnostic>,
    verifiers: &Verifiers,
    snapshot: &Snapshot,
    path: &Path,
) -> Result<()> {
    let command = verifiers.command(snapshot.language);
    let mut messages = verifier::verify(command, snapshot, &Cancel::default()).map_err(|failure| {
        anyhow!(
            "the verifier `{}` failed on {}: {}",
            command[0],
            input::name(path),
            failure.to_string().replace('\n', " ")
        )
    })?;
    messages.retain(|message| !message.repeats(found, snapshot));
    found.extend(messages.into_iter().map(|message| message.diagnostic));
    Ok(())
}
