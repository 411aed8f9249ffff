//! Documents, and what is kept of them between edits. Internal to Cyclens: no stable interface.
//!
//! A [`Snapshot`] is one version of a text, read and checked; a [`Document`] turns edits into snapshots at the cost
//! of the edit. This crate knows no rule and no feature. The layers above say what to run as the text is read in
//! [`Checks`], and what to keep once asked for in a [`query`]. Positions are byte offsets into the whole text.

mod building;
mod cache;
mod cancel;
mod checks;
mod damage;
pub mod debug_info;
mod document;
mod finding;
mod item;
mod items;
mod linking;
pub mod module;
mod names;
pub mod query;
mod reading;
mod revising;
mod settings;
mod shards;
mod snapshot;
pub mod summary;

pub use cancel::{Cancelled, Control};
pub use checks::{Checks, ClusterCheck, ModuleCheck};
pub use document::{Document, Revision};
pub use finding::{Finding, Findings, ItemSpan, Rule, Severity};
pub use item::{ExcerptChecks, Item, ItemText};
pub use module::{Defined, Link, Module};
pub use names::table::{BraceFault, DefinitionId};
pub use settings::{Settings, SplitBy};
pub use shards::read_items;
pub use snapshot::{ItemRef, Snapshot};
