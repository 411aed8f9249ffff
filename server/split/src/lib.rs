//! Splitting a module by its kernels, as `llvm-split -split-by-category` does. Internal to Cyclens: no stable
//! interface.

mod captions;
mod categories;
mod facts;
mod notes;
mod placement;
mod plan;
mod sets;
#[cfg(test)]
mod tests;
mod text;
mod uses;
mod why;

pub use categories::Category;
pub use placement::Counts;
pub use plan::{Contents, Refusal, Split, SymbolKind};
pub use why::Reason;
