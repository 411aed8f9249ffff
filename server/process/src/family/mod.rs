//! A program with all that it started: what they use together, and ending them together.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::Family;
#[cfg(windows)]
pub use windows::Family;
