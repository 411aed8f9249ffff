//! Builds that check a program for undefined behaviour as it runs, and what those checks print.

use std::path::PathBuf;

use crate::command::Command;

/// A leak is no undefined behaviour, and would fail every run.
pub const ENVIRONMENT: [(&str, &str); 2] =
    [("ASAN_OPTIONS", "detect_leaks=0"), ("UBSAN_OPTIONS", "print_stacktrace=1")];

/// What a sanitizer reports of a program that only needs more memory than it is given.
const EXHAUSTION: [&str; 4] = ["stack-overflow", "out of memory", "requested allocation size", "allocator is"];
/// How the messages of Rust's own checks begin. Any other panic is defined behaviour.
const RUST_CHECKS: [&str; 4] = [
    "unsafe precondition(s) violated",
    "misaligned pointer dereference",
    "null pointer dereference",
    "trying to construct an enum from an invalid value",
];

#[derive(Clone, Debug)]
pub struct Sanitizer {
    pub name: &'static str,
    /// The first that builds is the one. Those that do not optimise come first, since the optimiser is a suspect.
    pub builds: Vec<Command>,
    /// For one that also reports sound programs: a build that defines what it checks. Its report counts only if that
    /// build is good.
    pub cure: Option<Command>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    /// The sanitizer's own, without addresses.
    pub words: String,
    /// Files and lines, the innermost first.
    pub places: Vec<(PathBuf, u32)>,
}

impl Complaint {
    /// The first in a program's stderr.
    pub fn read(stderr: &str) -> Option<Complaint> {
        let lines: Vec<&str> = stderr.lines().collect();
        let (at, words, own) = lines.iter().enumerate().find_map(|(at, &line)| {
            if let Some((before, words)) = line.split_once(": runtime error: ") {
                return Some((at, words.to_owned(), Some(place(before)?)));
            }
            if RUST_CHECKS.iter().any(|start| line.starts_with(start)) {
                let before = lines[..at].last()?.split_once(" panicked at ")?.1;
                return Some((at, line.to_owned(), place(before.trim_end_matches(':'))));
            }
            let words = line.split_once("==ERROR: ").or(line.split_once("==WARNING: "))?.1;
            let kind = words.split_once("Sanitizer: ").filter(|(tool, _)| !tool.contains(' ') && *tool != "Leak")?.1;
            let access = lines.get(at + 1).filter(|next| next.starts_with("READ ") || next.starts_with("WRITE "));
            let words = [words].iter().chain(access).map(|text| without_addresses(text)).collect::<Vec<_>>().join(": ");
            (!EXHAUSTION.iter().any(|start| kind.starts_with(start))).then_some((at, words, None))
        })?;
        let is_frame = |line: &&&str| line.trim_start().starts_with('#');
        let frames = lines[at..].iter().skip_while(|line| !is_frame(line)).take_while(is_frame);
        // `#0 0x55f2 in f(int, int) /src/a b.c:3:88`
        let places = frames.filter_map(|frame| place(&frame[frame.find(" /").or(frame.rfind(' '))? + 1..]));
        Some(Complaint { words, places: own.into_iter().chain(places).collect() })
    }
}

/// `a.c:3:88` or `a.c:3`.
fn place(text: &str) -> Option<(PathBuf, u32)> {
    fn split(text: &str) -> Option<(&str, u32)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok()?))
    }
    let last = split(text)?;
    let (path, line) = split(last.0).unwrap_or(last);
    Some((path.into(), line))
}

fn without_addresses(text: &str) -> String {
    let text = [" on address ", " on unknown address ", " thread T"]
        .iter()
        .fold(text, |text, rest| text.split(rest).next().unwrap_or(text));
    match text.split_once(" at 0x") {
        Some((before, after)) => format!("{before}{}", after.trim_start_matches(|c: char| c.is_ascii_hexdigit())),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(stderr: &str) -> Option<String> {
        let Complaint { words, places } = Complaint::read(stderr)?;
        Some(places.iter().fold(words, |text, (path, line)| format!("{text} @{}:{line}", path.display())))
    }

    #[test]
    fn each_sanitizer_gives_its_words_and_its_lines() {
        assert_eq!(read("a.c:8:64: runtime error: shift exponent 40\n").unwrap(), "shift exponent 40 @a.c:8");
        let address = "==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x7b at pc 0x55\n\
            READ of size 4 at 0x7b thread T0\n    #0 0x55 in memcpy (/bin/a+0x2d)\n    #1 0x56 in f(int, int) /s/a b.c:3:88\n\n\
            freed by:\n    #0 0x57 in g /s/a.c:9\n";
        assert_eq!(read(address).unwrap(), "AddressSanitizer: heap-use-after-free: READ of size 4 @/s/a b.c:3");
        let rust = "thread 'main' (1) panicked at a.rs:4:9:\nunsafe precondition(s) violated: x\n";
        assert_eq!(read(rust).unwrap(), "unsafe precondition(s) violated: x @a.rs:4");
    }

    #[test]
    fn what_is_not_undefined_is_no_complaint() {
        for stderr in [
            "==1==ERROR: AddressSanitizer failed to allocate 0xdfff (errno: 12)",
            "==1==ERROR: AddressSanitizer: stack-overflow on address 0x7b",
            "==1==ERROR: LeakSanitizer: detected memory leaks",
            "panic: runtime error: index out of range",
            "thread 'main' panicked at a.rs:4:9:\nattempt to add with overflow",
        ] {
            assert_eq!(read(stderr), None, "{stderr}");
        }
    }
}
