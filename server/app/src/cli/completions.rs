//! `cyclens completions`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use cyclens_rules::RULES;

use super::output;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self, command: clap::Command) -> Result<ExitCode> {
        let codes = PossibleValuesParser::new(RULES.iter().map(|rule| rule.code));
        let mut command = command.mut_subcommand("explain", |it| it.mut_arg("code", |it| it.value_parser(codes)));
        // `generate` panics when it cannot write, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "cyclens", &mut script);
        output::print(|out| out.write_all(&script))
    }
}
