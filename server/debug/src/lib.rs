//! Procedures that run the user's compilers, and return data. Internal to Cyclens: no stable interface.
//!
//! Each command is a module at the top. They share the layers below them, each of which imports only the later ones:
//! [`reproduce`], [`patterns`], [`replay`] and [`runner`].

pub mod bisect;
pub mod disassembler;
mod error;
pub mod hang;
mod output;
pub mod patterns;
pub mod probe;
pub mod reduce;
pub mod replay;
pub mod reproduce;
pub mod runner;
pub mod verifier;

pub use error::{Error, Result};
pub use output::{OutputFolder, Reproducer};
