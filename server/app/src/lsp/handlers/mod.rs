//! One file for each family of features. A handler is a function of the [`Server`](super::state::Server) and a
//! message's parameters. One that only reads calls `Server::read`, for a view on a background thread, as `hover` does.

pub mod actions;
pub mod decorations;
mod diagnostics;
pub mod disassembly;
pub mod editing;
pub mod hover;
pub mod lenses;
pub mod navigation;
pub mod outline;
pub mod passes;
pub mod pictures;
pub mod pipeline;
pub mod procedures;
mod progress;
pub mod settings;
pub mod source;
pub mod split;
pub mod sync;
pub mod tablegen;
pub mod verifier;
mod worker;
