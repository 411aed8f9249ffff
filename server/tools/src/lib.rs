//! Runs the user's programs; no other crate starts a process. Internal to Cyclens: no stable interface.

pub mod command_line;
pub mod hang;
pub mod runner;
pub mod verifier;
