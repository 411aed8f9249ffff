//! The IR that a tool prints before or after one pass.

use cyclens_syntax::{Banner, is_message};

const MOST_BYTES: usize = 256 << 20;

/// Takes a log line by line, and keeps the newest dump of one pass.
pub struct Dumps<'a> {
    pass: &'a str,
    is_open: bool,
    /// How many of the pass's dumps have begun.
    pub count: usize,
    pub newest: String,
}

impl<'a> Dumps<'a> {
    /// `pass` is as the trace names it.
    pub fn of(pass: &'a str) -> Dumps<'a> {
        Dumps { pass, is_open: false, count: 0, newest: String::new() }
    }

    /// Whether the newest dump is over.
    pub fn is_complete(&self) -> bool {
        self.count > 0 && !self.is_open
    }

    pub fn read(&mut self, line: &str) {
        if let Some(Banner { pass, .. }) = banner(line) {
            self.is_open = pass.strip_prefix(self.pass).is_some_and(|flag| flag.is_empty() || flag.starts_with(" ("));
            if self.is_open {
                self.count += 1;
                self.newest.clear();
            }
        } else if is_message(line) && !line.contains("  ; ")
            || matches!(line, "Counters and values:" | "DebugCounter counters:")
        {
            // A block may be called `error`, but then a comment on its predecessors follows.
            self.is_open = false;
        } else if self.is_open && self.newest.len() < MOST_BYTES {
            self.newest.extend([line, "\n"]);
        }
    }
}

/// The line that begins a dump.
pub fn banner(line: &str) -> Option<Banner<'_>> {
    line.trim_start_matches([' ', ';', '#', '/', '-', '*']).starts_with("IR Dump ").then(|| Banner::parse(line))
}

#[cfg(test)]
#[test]
fn only_the_passes_own_newest_dump_is_kept() {
    let mut dumps = Dumps::of("A");
    let log =
        "; *** IR Dump After A on f ***\none\n# *** IR Dump After A (a) ***:\ntwo\n; *** IR Dump After AB on f ***\nx";
    log.lines().for_each(|line| dumps.read(line));
    assert_eq!((dumps.count, dumps.is_complete(), &*dumps.newest), (2, true, "two\n"));
}
