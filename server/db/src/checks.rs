//! What a layer above has run on every text as it is read, so that findings cost no second reading.

use std::sync::Arc;

use cyclens_ir::code::Code;

use crate::finding::{Findings, ItemSpan};
use crate::item::ExcerptChecks;
use crate::module::Module;
use crate::module::clusters::Clusters;
use crate::names::table::DefinitionId;
use crate::snapshot::ItemRef;
use crate::summary::Signature;

pub struct Checks {
    /// Runs on each item that is read.
    pub item: fn(&Code, &mut Findings),
    /// The same checks, for an edit of a large item.
    pub excerpts: ExcerptChecks,
    /// Checks one item's names against its module's. Runs when the item is edited, the module's names change, or the
    /// type of something that it names does.
    pub names: fn(Module, ItemRef, &mut Findings<ItemSpan>),
    pub module: &'static [ModuleCheck],
    pub clusters: &'static [ClusterCheck],
}

/// A check that sees all the summaries of a module.
pub struct ModuleCheck {
    /// It runs again when this changes in some item, or when an item that it has a finding in is edited.
    pub reads: Signature,
    pub run: fn(Module, &mut Findings<ItemSpan>),
}

/// A check that reads the bodies of a few functions together.
pub struct ClusterCheck {
    /// They may depend only on [`Signature::Links`].
    pub clusters: fn(Module) -> Arc<Clusters>,
    /// Runs on a cluster when one of its functions is edited, and on all when the module's links change.
    pub run: fn(Module, &[DefinitionId], &mut Findings<ItemSpan>),
}
