//! The paths that a command may name, whichever option they are glued to: in its words, its response files and its
//! scripts. No option is known, so a text counts as a path wherever it could be one.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf, is_separator};
use std::process::Command;

use super::root::{is_private, resolve};
use crate::command_line::read_text;

/// A longer script is a program in its own right, whose words are not paths.
const LONGEST_SCRIPT: u64 = 64 << 10;
/// For scripts that are given to their interpreter, and so need no `#!`.
const SCRIPT_EXTENSIONS: [&str; 7] = ["sh", "bash", "py", "bat", "cmd", "ps1", "cfg"];
/// The most delimiters that one path may hold, as in `My Files, old`.
const MOST_DELIMITERS: usize = 4;
/// The longest option that a relative path may be glued to, as in `-iwithprefix`.
const LONGEST_OPTION: usize = 12;
/// Tools and their libraries lie here, and no build writes here unless it is here itself.
const SYSTEM_FOLDERS: [&str; 16] = [
    "Applications",
    "Library",
    "Program Files",
    "Program Files (x86)",
    "System",
    "Windows",
    "bin",
    "dev",
    "etc",
    "lib",
    "lib64",
    "nix",
    "proc",
    "sbin",
    "sys",
    "usr",
];

#[derive(Default)]
pub struct Mentions {
    /// Absolute, and otherwise as they were written. They need not exist.
    pub paths: BTreeSet<PathBuf>,
    /// The response files and scripts that were read for more, by their resolved paths.
    pub texts: BTreeMap<PathBuf, String>,
}

struct Mention {
    /// Where it starts in its text, if it is written as an absolute path.
    absolute_at: Option<usize>,
    path: PathBuf,
    is_response_file: bool,
}

impl Mentions {
    pub fn of(command: &Command, directory: &Path) -> Mentions {
        let values = command.get_envs().filter_map(|(_, value)| value);
        let mut pending: Vec<Mention> =
            command.get_args().chain(values).flat_map(|it| in_word(it, directory)).collect();
        // A tool stays where it is, beside its libraries. A script may write beside itself.
        let program = Path::new(command.get_program());
        if program.components().count() > 1 && is_script(&directory.join(program)) {
            pending.extend(in_word(program.as_os_str(), directory));
        }
        let mut mentions = Mentions::default();
        while let Some(Mention { path, is_response_file, .. }) = pending.pop() {
            if is_response_file || !mentions.paths.contains(&path) && is_script(&path) {
                let file = resolve(&path);
                if let Some(text) = (!mentions.texts.contains_key(&file)).then(|| read_text(&file)).flatten() {
                    pending.extend(in_text(&text, directory));
                    mentions.texts.insert(file, text);
                }
            }
            mentions.paths.insert(path);
        }
        mentions.paths.retain(|path| is_the_users(path, directory));
        mentions
    }
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    path.metadata().is_ok_and(|it| it.is_file() && it.len() <= LONGEST_SCRIPT)
        && (path.extension().is_some_and(|it| SCRIPT_EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
            || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"#!")
}

pub fn is_the_users(path: &Path, directory: &Path) -> bool {
    let top = |path: &Path| {
        path.components().find(|it| matches!(it, Component::Normal(_))).map(|it| it.as_os_str().to_owned())
    };
    let is_system = top(path).is_none_or(|top| SYSTEM_FOLDERS.iter().any(|name| top == *name));
    // Builds do lie in /usr/src. There, the folder below tells them from the system's files.
    let is_near = || path.iter().take(3).eq(directory.iter().take(3));
    !is_private(path) && (!is_system || is_near() || path.starts_with("/dev/shm"))
}

fn in_word(word: &OsStr, directory: &Path) -> Vec<Mention> {
    match word.to_str() {
        Some(text) => in_text(text, directory),
        None => vec![Mention { absolute_at: None, path: directory.join(word), is_response_file: false }],
    }
}

fn is_delimiter(c: char) -> bool {
    c.is_whitespace() || ",=;<>|&()`".contains(c) || c == ':' && !cfg!(windows)
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'')
}

/// Where in a text the user's absolute paths start, in order.
pub fn redirected_starts(text: &str, directory: &Path) -> BTreeSet<usize> {
    let mentions = in_text(text, directory).into_iter().filter(|it| is_the_users(&it.path, directory));
    mentions.filter_map(|it| it.absolute_at).collect()
}

fn in_text(text: &str, directory: &Path) -> Vec<Mention> {
    let (mut mentions, mut next) = (Vec::new(), 0);
    for token in text.split_inclusive(is_delimiter) {
        let token_start = next;
        next += token.len();
        let mut is_placed = false;
        for offset in starts_in(token.trim_end_matches(is_delimiter)) {
            let start = token_start + offset;
            for written in readings(&text[start..]) {
                let (written, path) = (Path::new(&written), directory.join(&written));
                let is_absolute = written.is_absolute();
                // `-Isub/tmp/x` does not name /tmp/x where there is a `sub/tmp`, and `/c` is an option.
                let is_rooted = || path.ancestors().any(|it| it.parent().is_some() && it.exists());
                if is_absolute && (is_placed || text[start..].starts_with("//") || !is_rooted()) {
                    continue;
                }
                let is_response_file = token[..offset].trim_end_matches(is_quote).ends_with('@');
                mentions.push(Mention { absolute_at: is_absolute.then_some(start), path, is_response_file });
            }
            let written = token[offset..].trim_end_matches(|c| is_delimiter(c) || is_quote(c));
            let folder = Path::new(written).parent().filter(|it| it.file_name().is_some());
            is_placed |= folder.is_some_and(|folder| directory.join(folder).is_dir());
        }
    }
    mentions
}

/// Where in a token a path may begin: at its start, after an `@`, or anywhere in or after an option's letters.
fn starts_in(token: &str) -> Vec<usize> {
    let after_quotes = |at: usize| token.len() - token[at..].trim_start_matches(is_quote).len();
    let first = after_quotes(0);
    let mut starts = match token[first..].chars().next() {
        Some('@') => vec![after_quotes(first + 1)],
        Some('-') => Vec::new(),
        _ => vec![first],
    };
    if token[first..].starts_with(['-', '/']) {
        let letters = token[first + 1..].bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'-').count();
        // The last letter may be a drive's, and clang-cl allows a colon after an option.
        let lengths = (1..=letters).filter(|length| *length <= LONGEST_OPTION || length + 1 >= letters);
        starts.extend(lengths.map(|length| after_quotes(first + 1 + length)));
        starts.extend(token[first + 1 + letters..].starts_with(':').then(|| after_quotes(first + 2 + letters)));
    }
    starts.retain(|&start| start < token.len());
    starts
}

/// The paths that may start a text: up to its first delimiter, its second, and so on.
fn readings(text: &str) -> Vec<String> {
    let mut readings = Vec::new();
    let ends = text.char_indices().filter(|&(_, c)| is_delimiter(c) || is_quote(c)).chain([(text.len(), '\n')]);
    for (end, delimiter) in ends.take(MOST_DELIMITERS + 1) {
        let written = &text[..end];
        // Of the longer readings, only a path through folders is likely enough.
        if !written.is_empty() && (readings.is_empty() || written.contains(is_separator) || end == text.len()) {
            readings.push(if cfg!(windows) { written.to_owned() } else { written.replace("\\ ", " ") });
        }
        if delimiter == '\n' {
            break;
        }
    }
    readings
}
