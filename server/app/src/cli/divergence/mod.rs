//! `cyclens divergence`.

mod command;
mod json;
mod report;
mod text;

pub use command::Args;
