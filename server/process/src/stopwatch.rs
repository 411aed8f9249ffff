//! Time that does not pass while Cyclens is stopped by Ctrl-Z.

use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

/// All the time spent stopped. It is locked for the length of a stop, so that no thread that wakes early counts it.
static STOPPED: RwLock<Duration> = RwLock::new(Duration::ZERO);

#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    started: Instant,
    stopped_before: Duration,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        let stopped = STOPPED.read().unwrap_or_else(PoisonError::into_inner);
        Stopwatch { started: Instant::now(), stopped_before: *stopped }
    }

    pub fn elapsed(&self) -> Duration {
        let stopped = STOPPED.read().unwrap_or_else(PoisonError::into_inner);
        self.started.elapsed().saturating_sub(*stopped - self.stopped_before)
    }
}

/// Leaves the time of `stop` out of every stopwatch.
#[cfg(unix)]
pub(crate) fn pause_during(stop: impl FnOnce()) {
    let mut stopped = STOPPED.write().unwrap_or_else(PoisonError::into_inner);
    let start = Instant::now();
    stop();
    *stopped += start.elapsed();
}

/// Keeps a stop from beginning until `work` is done.
#[cfg(unix)]
pub(crate) fn without_pause<T>(work: impl FnOnce() -> T) -> T {
    let _running = STOPPED.read().unwrap_or_else(PoisonError::into_inner);
    work()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_stop_is_not_counted() {
        let (outer, stopwatch, stop) = (Instant::now(), Stopwatch::start(), Duration::from_millis(50));
        pause_during(|| std::thread::sleep(stop));
        assert!(stopwatch.elapsed() + stop <= outer.elapsed());
    }
}
