//! The tests of the built program. They are one crate, which is compiled and linked once.

#[cfg(unix)]
mod barriers;
#[cfg(unix)]
mod build_outputs;
mod capabilities;
mod cli;
mod divergence;
#[cfg(unix)]
mod fixes;
mod graph;
#[cfg(unix)]
mod hang_lens;
#[cfg(unix)]
mod hangs;
#[cfg(unix)]
mod hazards;
#[cfg(unix)]
mod layers;
mod lifecycle;
mod machine;
mod navigation;
#[cfg(unix)]
mod oracle_cycles;
#[cfg(unix)]
mod oracle_divergence;
#[cfg(unix)]
mod oracle_rename;
#[cfg(unix)]
mod oracle_tokens;
#[cfg(unix)]
mod oracle_trip_counts;
mod passes;
mod platforms;
mod protocol;
#[cfg(unix)]
mod reduce;
mod sarif;
mod saved_files;
#[cfg(unix)]
mod search;
#[cfg(unix)]
mod source;
mod split;
mod support;
#[cfg(unix)]
mod tablegen;
#[cfg(unix)]
mod verifier;
