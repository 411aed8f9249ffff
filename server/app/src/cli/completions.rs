//! `cyclens completions`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, output};

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        // `generate` panics when it cannot write, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "cyclens", &mut script);
        output::print(|out| out.write_all(&script))
    }
}
