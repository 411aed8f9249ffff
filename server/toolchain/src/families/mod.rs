//! The kinds of tool that Cyclens knows. A new one is a file here, and a line in [`FAMILIES`].

mod clang;
mod debug_counters;
mod llvm;
mod mlir;
mod opt_bisect;
mod rustc;

use std::sync::Arc;

use crate::command::{Command, NoInput};
use crate::family::{Family, Host, Job, Tool};
use crate::options::Options;

/// The first that recognises a tool has it. MLIR's tools list LLVM's options too, since they link its libraries.
static FAMILIES: [&dyn Family; 5] = [&mlir::Mlir, &clang::DRIVER, &clang::FRONT_END, &llvm::Llvm, &rustc::Rustc];

#[derive(Debug)]
struct Unknown;

impl Family for Unknown {
    fn recognises(&self, _: &str, _: &Options) -> bool {
        true
    }
}

/// Asks a command's tool what it offers. The whole command is run, since its first word may be a wrapper. `expand` gets
/// the tool's family, and gives the words with those of each `@file` in its place.
pub fn recognise(
    words: &[String],
    host: &dyn Host,
    expand: impl FnOnce(&dyn Family) -> Vec<String>,
) -> Result<Job, NoInput> {
    let (family, options) = family_of(words, host);
    let command = Command::parse(expand(family), host.directory(), &options)?;
    Ok(job(command, family, options, host))
}

impl Job {
    /// For a command that we made. Its input need not exist.
    pub fn of(command: Command, host: &dyn Host) -> Job {
        let (family, options) = family_of(command.words(), host);
        job(command, family, options, host)
    }
}

fn job(command: Command, family: &'static dyn Family, options: Options, host: &dyn Host) -> Job {
    let trace = family.trace(&command, &options, host);
    Job { tool: Arc::new(Tool { family, options, trace }), command }
}

fn family_of(words: &[String], host: &dyn Host) -> (&'static dyn Family, Options) {
    let last = Command::parse(words.to_vec(), host.directory(), &Options::default()).ok();
    for flag in ["--help-hidden", "--help", "-help"] {
        let asking =
            last.as_ref().map_or_else(|| [words, &[flag.to_owned()]].concat(), |it| it.with([flag]).into_words());
        // A tool that set to work instead would do so again.
        let Some(answer) = host.ask(asking) else { break };
        let options = Options::read(&answer.stdout);
        if let Some(&family) = FAMILIES.iter().find(|family| family.recognises(&answer.stdout, &options)) {
            return (family, options);
        }
    }
    (&Unknown, Options::default())
}
