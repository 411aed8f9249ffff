//! Stopping long work from outside, and watching it advance.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use cyclens_syntax::checkpoints;

/// A handle on one piece of work. Clones share it.
#[derive(Clone, Default)]
pub struct Control(Arc<State>);

#[derive(Default)]
struct State {
    is_cancelled: Arc<AtomicBool>,
    bytes_read: AtomicUsize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl Control {
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.is_cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Stops the work at its next checkpoint once this is cancelled. Reading an item has checkpoints of its own.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
        self.check()?;
        checkpoints::until(&self.0.is_cancelled, work).ok_or(Cancelled)
    }

    /// How much text has been read under this handle so far.
    pub fn bytes_read(&self) -> usize {
        self.0.bytes_read.load(Relaxed)
    }

    pub(crate) fn advance(&self, bytes: usize) {
        self.0.bytes_read.fetch_add(bytes, Relaxed);
    }
}
