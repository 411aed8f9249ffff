//! Procedures that run the user's compilers. Internal to Cyclens: no stable interface.

pub mod disassembler;
pub mod hang;
pub mod verifier;
