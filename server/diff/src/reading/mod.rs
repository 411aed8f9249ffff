//! From one item's tree to lines and templates. Nothing here knows another item.

pub mod body;
mod cuts;
pub mod outline;
mod scanner;
pub mod template;
pub mod texts;

pub use scanner::scan;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether a change of place in the source is a difference.
    pub locations: bool,
}
