//! What threads do on a GPU: which values and branches diverge, which barriers hang, and which tokens are misused.
//!
//! There are two notions of divergence. [`wave`] is LLVM's: it asks what may differ within a wave, and takes the worst
//! where it cannot tell. [`barriers`] asks what is known to differ within a work-group, and takes the best. Each gives
//! a verdict on every op; `llvm` and `mlir` turn those into dependences, along which [`divergence`] spreads.

pub mod attributes;
pub mod barriers;
mod builtins;
pub mod dependences;
pub mod divergence;
mod function;
mod llvm;
mod mlir;
mod open_tokens;
pub mod signs;
pub mod target;
pub mod tokens;
pub mod wave;
pub mod why;
