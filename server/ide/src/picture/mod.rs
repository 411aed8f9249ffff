//! A graph made to be looked at: labelled nodes, edges of a few kinds, and cycles as nested boxes.
//!
//! It has no geometry and no format. Its size is linear in the text's, because a node names only its innermost cycle.

mod calls;
mod function;
pub mod margin;
mod model;
mod nearby;

pub use calls::calls;
pub use function::{function, function_at};
pub use model::{Cycle, Edge, EdgeKind, Node, NodeKind, Picture, RingCaption, Step};
pub use nearby::function_near;
