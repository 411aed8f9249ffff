//! The two fronts of Cyclens, both thin layers over the analysis: the command line and the language server.

mod bisect_report;
mod cli;
mod hang_report;
mod log_files;
mod lsp;
mod picture;
mod printable;
mod reduce_report;
mod rule_setting;
mod size_limit;
mod source_files;
mod split_report;
mod tablegen_file;

pub use cli::run;
