//! What the server remembers, and the means to read it and to speak to the client. Knows no handler.

mod client;
mod documents;
mod pipelines;
mod positions;
mod records;
mod searches;
mod server;
pub mod settings;
mod show;
mod shown_files;
mod tablegen;
mod tablegen_view;
mod view;

pub use client::ClientSupport;
pub use documents::{OpenDocument, Verdict, Version};
pub use pipelines::{Input, RecordedLog};
pub use positions::{Encoding, Positions};
pub use searches::Search;
pub use server::Server;
pub use tablegen::TablegenDocument;
pub use tablegen_view::TablegenView;
pub use view::{View, cancelled, failure, in_background};
