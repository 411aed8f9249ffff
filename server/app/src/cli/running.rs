//! What the commands that run the user's programs share: their limits, their progress, and Ctrl-C.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use cyclens_process::{Cancel, Interruption};
use indicatif::ProgressBar;
use serde_json::Value;

use super::output::{self, Format};
use crate::printable::printable;

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, from 0.1 to 1000000")
}

/// While it lives, a signal only cancels.
pub struct Console {
    pub cancel: Cancel,
    interruption: Interruption,
    format: Format,
    /// It draws only on a terminal.
    spinner: ProgressBar,
    /// The stages and answers that have been printed.
    told: Mutex<Vec<String>>,
}

impl Console {
    pub fn start(format: Format) -> Result<Console> {
        let (cancel, spinner) = (Cancel::default(), ProgressBar::new_spinner());
        spinner.enable_steady_tick(Duration::from_millis(100));
        Ok(Console { interruption: Interruption::cancels(&cancel)?, cancel, format, spinner, told: Mutex::default() })
    }

    /// What is being done now. A log gets each stage once, without what follows its colon.
    pub fn stage(&self, text: &str) {
        let title = text.split(": ").next().unwrap_or(text);
        if !self.spinner.is_hidden() {
            self.spinner.set_message(printable(text).into_owned());
        } else if self.is_new(title) {
            _ = writeln!(io::stderr(), "{}...", printable(title));
        }
    }

    /// Prints a part of the result, unless it has been. With JSON to come on stdout, it is progress.
    pub fn answer(&self, topic: &str, text: &str) {
        let topics = std::iter::once(topic).chain(std::iter::repeat(""));
        let rows: String =
            topics.zip(text.lines()).map(|(topic, line)| format!("{topic:<12}{}\n", printable(line))).collect();
        if self.is_new(&rows) {
            _ = self.spinner.suspend(|| match self.format {
                Format::Text => io::stdout().write_all(rows.as_bytes()),
                Format::Json => io::stderr().write_all(rows.as_bytes()),
            });
        }
    }

    /// Prints the JSON if that was asked for, and then dies of the signal that came, if one did.
    pub fn finish(self, json: Option<Value>) -> Result<()> {
        self.spinner.finish_and_clear();
        let printed =
            json.filter(|_| self.format == Format::Json).map_or(Ok(()), |json| output::print_json(&json).map(drop));
        self.interruption.obey()?;
        // The result stands even if whoever reads it stops early.
        printed.or_else(|error| if output::is_closed_pipe(&error) { Ok(()) } else { Err(error) })
    }

    fn is_new(&self, text: &str) -> bool {
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = !told.iter().any(|it| it == text);
        told.extend(is_new.then(|| text.to_owned()));
        is_new
    }
}
