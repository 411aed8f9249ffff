//! Changes the text of IR: for fixes, renames, the parts of a split and the reducer's candidates. Internal to Cyclens:
//! no stable interface.
//!
//! This crate knows no rule and does no I/O. A [`Patch`] gathers the changes to one item, laid out as the item is.

pub mod arguments;
pub mod branches;
pub mod changes;
pub mod declarations;
pub mod deletion;
pub mod label_comments;
pub mod layout;
pub mod line_origins;
pub mod numbers;
mod patch;
pub mod phis;
pub mod pred_comments;
pub mod renumber;
pub mod signature;
mod text_edit;

pub use patch::{NewBlock, Patch};
pub use text_edit::{Refusal, TextEdit, refuse, sorted};
