//! Documents, rules and editor features. Internal to Cyclens: no stable interface.
//!
//! A [`Snapshot`] is one version of a text, read and checked; a [`Document`] turns edits into snapshots at the cost
//! of the edit. Every feature is a function of a snapshot. Positions are byte offsets into the whole text: this
//! crate knows no LSP, no JSON and no I/O, and counts lines only in a streamed log, whose text is not kept.

mod cancel;
pub mod code;
pub mod colours;
pub mod completion;
mod damage;
mod demangling;
mod diagnostics;
mod document;
pub mod edit;
mod finding;
pub mod fixes;
pub mod flow;
pub mod function_cycles;
pub mod hover;
mod instructions;
pub mod invariants;
pub mod item;
mod items;
pub mod lenses;
pub mod markdown;
mod memo;
pub mod module;
pub mod navigation;
pub mod nesting;
pub mod passes;
mod pdl;
pub mod picture;
mod reading;
pub mod rules;
mod settings;
mod silence;
mod snapshot;
pub mod split;
pub mod summary;
#[cfg(test)]
mod testing;
mod values;
pub mod wording;

pub use cancel::{Cancelled, Control};
pub use cyclens_syntax as syntax;
pub use cyclens_syntax::Language;
pub use demangling::demangled;
pub use diagnostics::{Diagnostic, Related};
pub use document::{Document, Revision};
pub use finding::{Rule, Severity};
pub use settings::{Settings, SplitBy};
pub use snapshot::Snapshot;
