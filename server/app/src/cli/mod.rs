//! The command line. Each subcommand is a file with its arguments and a `run` method.

mod bisect;
mod check;
mod completions;
mod cycles;
mod diff;
mod divergence;
mod explain;
mod graph;
mod hang;
mod input;
mod lines;
mod output;
mod part_files;
mod passes;
mod patterns;
mod probe;
mod reduce;
mod running;
mod source;
mod split;
mod tablegen;
mod wanted;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Shows the cycles in LLVM IR and MLIR.
#[derive(Parser)]
#[command(name = "cyclens", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report errors and hazardous cycles in files and folders
    Check(check::Args),
    /// Find out why a compiler hangs or crashes: the pass, the rewrites and a small reproducer
    Hang(hang::Args),
    /// Make an input as small as it can be while a command still fails on it, or a test still passes
    Reduce(reduce::Args),
    /// Look for hangs and crashes of an MLIR tool a small step away from its passing tests
    Probe(probe::Args),
    /// Trace a wrong result to the pass, function and pattern that cause it
    Bisect(bisect::Args),
    /// List the rewrite patterns of a TableGen file, and the rings among them
    Patterns(patterns::Args),
    /// List each function's cycles as a tree
    Cycles(cycles::Args),
    /// Show or write the parts that llvm-split makes of a module with kernels
    Split(split::Args),
    /// Draw functions with their cycles as nested boxes, or the call graph
    Graph(graph::Args),
    /// Tell which passes in a log changed each function's cycles
    Passes(passes::Args),
    /// Compare two modules, whatever their values, blocks and metadata are called
    Diff(diff::Args),
    /// Show which values, branches and cycle exits diverge on a GPU, and why
    Divergence(divergence::Args),
    /// Describe a rule, or list them all
    Explain(explain::Args),
    /// Run the language server over stdin and stdout
    Lsp {
        /// Accepted for the editors that pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
        /// End when this process does
        #[arg(long = "clientProcessId", value_name = "PID")]
        client_process: Option<u32>,
    },
    /// Print a completion script for a shell
    Completions(completions::Args),
}

pub fn run() -> ExitCode {
    cyclens_process::own_memory::configure();
    let result = match Cli::parse().command {
        Command::Check(args) => args.run(),
        Command::Hang(args) => args.run(),
        Command::Reduce(args) => args.run(),
        Command::Probe(args) => args.run(),
        Command::Bisect(args) => args.run(),
        Command::Patterns(args) => args.run(),
        Command::Cycles(args) => args.run(),
        Command::Graph(args) => args.run(),
        Command::Split(args) => args.run(),
        Command::Passes(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::Divergence(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Lsp { client_process, .. } => crate::lsp::serve(client_process),
        Command::Completions(args) => args.run(Cli::command()),
    };
    result.unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        output::report(&error);
        ExitCode::from(output::TROUBLE)
    })
}
