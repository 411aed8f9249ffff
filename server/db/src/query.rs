//! Results that a layer above declares, and that are worked out when first asked for.
//!
//! A query is a type. The trait that it implements says what it reads, and so how long its result lasts. Where it has
//! fields, they are its key. A query may ask others, but never itself.

use std::hash::Hash;
use std::sync::Arc;

use cyclens_ir::code::Code;
use cyclens_syntax::Language;

pub use crate::module::ModuleQuery;
use crate::snapshot::{ItemRef, Snapshot};

/// Reads one item alone, and lasts until that is edited.
pub trait ItemQuery: 'static {
    type Output: Send + Sync + 'static;

    fn compute(code: &Code) -> Self::Output;
}

/// The same for one that needs only the item's text, which spares reading it again.
pub trait TextQuery: 'static {
    type Output: Send + Sync + 'static;

    fn compute(text: &str, language: Language) -> Self::Output;
}

/// Reads anything, and lasts until the next edit.
pub trait SnapshotQuery: Clone + Eq + Hash + Send + 'static {
    type Output: Send + Sync + 'static;

    fn compute(&self, snapshot: &Snapshot) -> Self::Output;
}

impl<'a> ItemRef<'a> {
    pub fn query<Q: ItemQuery>(self) -> &'a Q::Output {
        self.get().cache.get::<Q, _>(|| Q::compute(&self.code_in_passing()))
    }

    pub fn query_text<Q: TextQuery>(self) -> &'a Q::Output {
        self.get().cache.get::<Q, _>(|| Q::compute(&self.text, self.snapshot.language))
    }

    /// Whether [`ItemRef::query`] would cost nothing.
    pub fn has_answered<Q: ItemQuery>(self) -> bool {
        self.cache.holds::<Q, Q::Output>()
    }
}

impl Snapshot {
    pub fn query<Q: SnapshotQuery>(&self, query: Q) -> Arc<Q::Output> {
        self.cache.get_by_key(&query, || query.compute(self))
    }
}
