//! What LLVM's optimizer said of each loop. Internal to Cyclens: no stable interface.
//!
//! A [`Record`] holds the remarks on loops from a YAML record or a log. A remark names a function and a place in the
//! source, never a block, so [`source_loops`] finds its cycles by their debug locations.

mod attaching;
mod fate;
mod reading;
mod record;
mod remark;
#[cfg(test)]
mod tests;

pub use attaching::{SourceLoop, source_loops};
pub use fate::Fate;
pub use reading::Reader;
pub use record::Record;
pub use remark::{Kind, Place, Remark};
