//! What fixes share: patches to one item that keep it valid, laid out as it was.

pub(crate) mod arguments;
pub(crate) mod branches;
mod changes;
pub(crate) mod deletion;
pub mod edit;
pub mod label_comments;
pub(crate) mod layout;
pub mod numbers;
pub(crate) mod patch;
pub(crate) mod phis;
pub(crate) mod pred_comments;
pub mod renumber;
pub(crate) mod signature;
