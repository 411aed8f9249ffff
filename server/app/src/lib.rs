//! The two fronts of Cyclens, both thin layers over the analysis: the command line and the language server.

mod cli;
mod lsp;
mod memory;
mod picture;
mod printable;
mod rule_setting;
mod split_report;

pub use cli::run;

/// The most bytes that a file or a protocol message may have.
const SIZE_LIMIT: u64 = 1 << 30;
