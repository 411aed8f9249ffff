//! The rules: each with its page of the manual, its check, its fix and its tests. Internal to Cyclens: no stable
//! interface.
//!
//! This crate knows no editor feature and no pass log.

pub mod control_flow;
pub mod data_flow;
mod diagnostic;
mod fix;
pub mod globals;
pub mod gpu;
mod quick_fixes;
mod registry;
mod report;
mod silence;
pub mod testing;
pub mod validity;

pub use diagnostic::{Diagnostic, Related};
pub use fix::Fix;
pub use quick_fixes::quick_fixes;
pub use registry::{CHECKS, RULES, find, reads_machine_ir};
pub use report::{Report, Shown};
pub use silence::is_meant_to_fail;
pub use validity::misnumbered::fix::renumbering;
