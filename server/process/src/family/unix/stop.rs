//! Ctrl-Z reaches only our own process group, so we stop the programs ourselves, and resume them.

use std::sync::Once;

use signal_hook::iterator::Signals;

use super::{Processes, signal};
use crate::stopwatch::pause_during;
use crate::watchdog::{MARK, watchdog};

pub fn pass_on() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        if let Ok(mut signals) = Signals::new([libc::SIGTSTP]) {
            _ = std::thread::Builder::new().name("stop".into()).spawn(move || signals.forever().for_each(|_| stop()));
        }
    });
}

fn stop() {
    pause_during(|| {
        let mut targets = watchdog().targets().clone();
        // Some may have left their group since the last tick.
        targets.extend(Processes::marked_with(&format!("{MARK}={}-", std::process::id())));
        let signal_all = |number| targets.iter().for_each(|&target| _ = signal(target, number));
        signal_all(libc::SIGSTOP);
        _ = signal_hook::low_level::raise(libc::SIGSTOP);
        signal_all(libc::SIGCONT);
    });
}
