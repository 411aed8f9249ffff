//! TableGen: its records against `llvm-tblgen`, and its patterns on the command line and over the protocol.

#[path = "../support/mod.rs"]
mod support;

mod programs;
mod records;
