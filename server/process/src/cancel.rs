//! Stopping programs from another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

static ENDING_ALL: AtomicBool = AtomicBool::new(false);
static RUNNING: Mutex<usize> = Mutex::new(0);
static ONE_ENDED: Condvar = Condvar::new();

/// A handle that stops every run that was given it, or a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    pub(super) flag: Arc<AtomicBool>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// One that is cancelled with this one, or alone.
    pub fn child(&self) -> Cancel {
        Cancel { flag: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    pub fn cancel(&self) {
        self.flag.store(true, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        let mut lineage = std::iter::successors(Some(self), |cancel| cancel.parent.as_deref());
        lineage.any(|cancel| cancel.flag.load(Ordering::SeqCst)) || ENDING_ALL.load(Ordering::SeqCst)
    }
}

/// Cancels every run, now and later, and waits until their processes are gone. For just before an exit.
pub fn end_all() {
    ENDING_ALL.store(true, Ordering::SeqCst);
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    drop(ONE_ENDED.wait_timeout_while(running, Duration::from_secs(5), |running| *running > 0));
}

/// Makes [`end_all`] wait for as long as it lives.
pub(super) struct Registration(());

impl Registration {
    pub fn new() -> Registration {
        *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        Registration(())
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        ONE_ENDED.notify_all();
    }
}
