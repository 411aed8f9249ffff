//! Pictures as DOT, Mermaid and JSON, for both the command line and the language server.

pub mod dot;
pub mod json;
pub mod mermaid;
mod style;
