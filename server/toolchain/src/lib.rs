//! What the tools of LLVM and MLIR offer and print. Internal to Cyclens: no stable interface.
//!
//! A [`Job`] is a command with its tool recognised. All that differs between tools is behind the trait [`Family`],
//! with one file for each in `families`. This crate starts no process: it asks a [`Host`].

pub mod chunks;
mod command;
mod families;
mod family;
mod lone_pass;
mod options;
pub mod output;
mod patterns;
pub mod sanitizers;
pub mod steps;

pub use command::{Command, NoInput};
pub use families::recognise;
pub use family::{Answer, Family, Host, Job, Lines, Route, Tool, Trace};
pub use lone_pass::{flag_of, lone_command, pipeline_name};
pub use options::{Options, option_name};
pub use patterns::PatternHooks;
