//! A progress bar on stderr, if that is a terminal and the work lasts long enough to need one.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use cyclens_db::Control;
use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(80);

pub fn show_while<T>(files: &[PathBuf], work: impl FnOnce(&Control) -> T) -> T {
    let control = &Control::default();
    if !io::stderr().is_terminal() {
        return work(control);
    }
    std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_working_after = |time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if !is_working_after(DELAY) {
                return;
            }
            // Stdin has no size to go by.
            let total: Option<u64> = files.iter().map(|file| file.metadata().ok().map(|it| it.len())).sum();
            let template =
                if total.is_some() { "Checking {wide_bar} {bytes}/{total_bytes}" } else { "Checking {bytes}" };
            let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
            while is_working_after(INTERVAL) {
                bar.set_position(total.unwrap_or(u64::MAX).min(control.bytes_read() as u64));
            }
            bar.finish_and_clear();
        });
        work(control)
    })
}
