//! A program has a process group of its own, so the signals that end Cyclens do not reach it unless we pass them on.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use signal_hook::low_level::emulate_default_handler;

use crate::cancel::Cancel;

#[cfg(unix)]
const SIGNALS: [c_int; 4] = [SIGINT, SIGTERM, libc::SIGHUP, libc::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [SIGINT, SIGTERM];

/// For a command that has something to say after Ctrl-C: signals only cancel, until it calls [`Interruption::obey`].
pub struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    pub fn cancels(cancel: &Cancel) -> io::Result<Interruption> {
        let received = Arc::new(AtomicUsize::new(0));
        for signal in SIGNALS {
            flag::register_usize(signal, received.clone(), signal as usize)?;
            flag::register(signal, cancel.flag.clone())?;
        }
        Ok(Interruption(received))
    }

    /// Dies of the signal that came, if one did, so that a shell sees why.
    pub fn obey(self) -> io::Result<()> {
        match self.0.load(Ordering::SeqCst) {
            0 => Ok(()),
            signal => emulate_default_handler(signal as c_int),
        }
    }
}

/// For a server: a signal still ends it, but ends its programs first. On Windows, their jobs end with it.
pub fn end_all_on_signal() -> io::Result<()> {
    #[cfg(unix)]
    {
        let mut signals = signal_hook::iterator::Signals::new(SIGNALS)?;
        std::thread::Builder::new().name("signals".into()).spawn(move || {
            for signal in &mut signals {
                super::cancel::end_all();
                _ = emulate_default_handler(signal);
            }
        })?;
    }
    Ok(())
}
