//! A command with its input found, so that a trial can have its own.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use cyclens_syntax::Language;

use crate::options::{Options, option_name};

const BINARY_IR: [&str; 2] = ["bc", "mlirbc"];
const SOURCES: [&str; 20] = [
    "c", "cc", "cp", "cpp", "cxx", "c++", "cppm", "i", "ii", "m", "mm", "cl", "clcpp", "cu", "hip", "hlsl", "f", "f90",
    "f95", "rs",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    words: Vec<String>,
    /// The word that names the input, and where in it the path starts.
    input: (usize, usize),
}

/// Why a command cannot be run on other inputs.
#[derive(Debug)]
pub enum NoInput {
    Stdin,
    Unnamed,
    Unreadable(PathBuf, io::Error),
}

impl Command {
    /// Of several inputs it takes the last. Relative paths start at `directory`.
    pub fn parse(words: Vec<String>, directory: &Path, options: &Options) -> Result<Command, NoInput> {
        let is_value = |at: usize| words[at - 1] == "-o" || options.takes_next_word(&words[at - 1]) == Some(true);
        let all = || (1..words.len()).rev().filter(|&at| words[at - 1] != "-o" && glued_output(&words[at]).is_none());
        let positional = || all().filter(|&at| !words[at].starts_with('-') && !is_value(at));
        let is_file = |path: &str| directory.join(path).is_file();
        let is_stdin = |word: &str| matches!(word, "-" | "/dev/stdin") || word.starts_with("/dev/fd/");

        let named = || positional().filter(|&at| is_compilable(&words[at]));
        let data = || positional().find(|&at| is_file(&words[at]) && !is_program(&directory.join(&words[at])));
        // As in `--input=a.ll`, or clang-cl's `/Tca.c`.
        let glued = |at: usize| {
            let mut starts = words[at].char_indices().map(|(start, _)| start);
            Some((at, starts.find(|&start| is_compilable(&words[at][start..]) && is_file(&words[at][start..]))?))
        };
        let input = match named().find(|&at| is_file(&words[at])) {
            None if all().any(|at| is_stdin(&words[at])) => return Err(NoInput::Stdin),
            found => found.or_else(data).map(|at| (at, 0)),
        };
        let input = input.or_else(|| all().find_map(glued)).or(named().next().map(|at| (at, 0)));
        let command = Command { input: input.ok_or(NoInput::Unnamed)?, words };
        let unreadable = |error| NoInput::Unreadable(command.input().to_owned(), error);
        File::open(directory.join(command.input())).map_err(unreadable)?;
        Ok(command)
    }

    /// `words` with an input after them.
    pub fn before_input(words: impl IntoIterator<Item = impl Into<String>>, input: &Path) -> Command {
        let words: Vec<String> = words.into_iter().map(Into::into).chain([input.display().to_string()]).collect();
        Command { input: (words.len() - 1, 0), words }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn into_words(self) -> Vec<String> {
        self.words
    }

    pub fn input(&self) -> &Path {
        Path::new(&self.words[self.input.0][self.input.1..])
    }

    pub fn has_source_input(&self) -> bool {
        SOURCES.contains(&&*extension(self.input()))
    }

    /// The same on another input.
    pub fn on(&self, input: &Path) -> Command {
        let mut command = self.clone();
        command.words[self.input.0].replace_range(self.input.1.., &input.to_string_lossy());
        command
    }

    /// Adds options after the others.
    pub fn with(&self, options: impl IntoIterator<Item = impl Into<String>>) -> Command {
        let end = self.end_of_options();
        self.spliced(end..end, options)
    }

    /// The words of each option, its value included.
    pub fn options(&self, listed: &Options) -> Vec<Range<usize>> {
        let (mut found, end) = (Vec::new(), self.end_of_options());
        let mut at = 1;
        while at < end {
            let is_option = at != self.input.0 && option_name(&self.words[at]).is_some();
            let is_value = |next: &String| {
                listed.takes_next_word(&self.words[at]).unwrap_or(!next.starts_with('-') || next == "-")
            };
            let has_value = is_option && self.words[..end].get(at + 1).is_some_and(is_value);
            let words = at..at + 1 + usize::from(has_value && at + 1 != self.input.0);
            at = words.end;
            found.extend(is_option.then_some(words));
        }
        found
    }

    /// Keeps those of its [`options`](Command::options) that `keeps` picks.
    pub fn retaining(&self, listed: &Options, keeps: impl Fn(&Range<usize>) -> bool) -> Command {
        let dropped = self.options(listed).into_iter().rev().filter(|option| !keeps(option));
        dropped.fold(self.clone(), |command, option| command.spliced(option, [""; 0]))
    }

    /// Leaves out the options whose first word `unwanted` picks.
    pub fn without(&self, listed: &Options, unwanted: impl Fn(&str) -> bool) -> Command {
        self.retaining(listed, |option| !unwanted(&self.words[option.start]))
    }

    /// Puts `new` where the first of the unwanted options stood.
    pub fn replacing(&self, listed: &Options, unwanted: impl Fn(&str) -> bool, new: Vec<String>) -> Command {
        let first = self.options(listed).into_iter().find(|option| unwanted(&self.words[option.start]));
        let rest = self.without(listed, unwanted);
        match first {
            Some(first) => rest.spliced(first.start..first.start, new),
            None => rest.with(new),
        }
    }

    /// Changes each word but the program and the input.
    pub fn edited(&self, edit: impl Fn(&str) -> String) -> Command {
        let mut command = self.clone();
        let words = command.words.iter_mut().enumerate().skip(1).filter(|(at, _)| *at != self.input.0);
        words.for_each(|(_, word)| *word = edit(word));
        command
    }

    /// What its `-o` names.
    pub fn output(&self) -> Option<&Path> {
        self.output_place().map(|(at, start)| Path::new(&self.words[at][start..]))
    }

    /// The same with another `-o`.
    pub fn writing(&self, output: &Path) -> Command {
        let output = output.to_string_lossy();
        let Some((at, start)) = self.output_place() else { return self.with(["-o", &output]) };
        let mut command = self.clone();
        command.words[at].replace_range(start.., &output);
        command
    }

    fn output_place(&self) -> Option<(usize, usize)> {
        (1..self.end_of_options()).rev().find_map(|at| match &*self.words[at - 1] {
            "-o" | "--o" | "--output" => Some((at, 0)),
            _ => Some((at, glued_output(&self.words[at])?)),
        })
    }

    /// All after a `--` is input, unless it is the command that a wrapper runs.
    fn end_of_options(&self) -> usize {
        let ends_options = |&at: &usize| {
            self.words[at] == "--"
                && (at + 1 == self.input.0 || self.words.get(at + 1).is_some_and(|it| is_compilable(it)))
        };
        (1..self.words.len()).find(ends_options).unwrap_or(self.words.len())
    }

    fn spliced(&self, range: Range<usize>, new: impl IntoIterator<Item = impl Into<String>>) -> Command {
        let (mut command, is_before_input) = (self.clone(), range.end <= self.input.0);
        command.words.splice(range, new.into_iter().map(Into::into));
        if is_before_input {
            command.input.0 = self.input.0 + command.words.len() - self.words.len();
        }
        command
    }
}

/// Where the path starts in `-o=a.o` or `-oa.o`. No option has a dot or a slash in its name.
fn glued_output(word: &str) -> Option<usize> {
    match word.split_once('=') {
        Some((name, _)) => matches!(name, "-o" | "--o" | "--output").then_some(name.len() + 1),
        None => (word.starts_with("-o") && word.contains(['.', '/'])).then_some(2),
    }
}

fn extension(path: &Path) -> String {
    path.extension().map(|it| it.to_string_lossy().to_ascii_lowercase()).unwrap_or_default()
}

fn is_compilable(path: &str) -> bool {
    let extension = extension(Path::new(path));
    Language::from_extension(&extension).is_some() || BINARY_IR.contains(&&*extension) || SOURCES.contains(&&*extension)
}

/// A wrapper's script or a wrapped tool, which is no input.
fn is_program(path: &Path) -> bool {
    let has_magic =
        matches!(magic(path), [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F'] | [b'M', b'Z', ..] | [0xcf, 0xfa, ..]);
    matches!(&*extension(path), "sh" | "py") || has_magic && !matches!(&*extension(path), "o" | "obj")
}

/// The first bytes of a file, or zeros.
pub(crate) fn magic(path: &Path) -> [u8; 4] {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).map_or([0; 4], |()| start)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELP: &str =
        "  --library=<path>  - Loads\n  -x <language>  Treat\n  -mllvm <value>  Forward\n  -c  Compile\n";

    fn parse(line: &str) -> Result<Command, NoInput> {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.ll", "lib.ll", "a.c", "b.c", "plain", "run.py"] {
            std::fs::write(folder.path().join(name), "text").unwrap();
        }
        Command::parse(shlex::split(line).unwrap(), folder.path(), &Options::read(HELP))
    }

    fn line(command: Command) -> String {
        command.on(Path::new("IN")).words().join(" ")
    }

    #[test]
    fn the_input_is_found() {
        let found = |text| line(parse(text).unwrap());
        assert_eq!(found("opt a.ll --library lib.ll -o lib.ll"), "opt IN --library lib.ll -o lib.ll");
        assert_eq!(found("opt -disable-output plain"), "opt -disable-output IN");
        assert_eq!(found("python3 run.py --input=a.ll -o=lib.ll"), "python3 run.py --input=IN -o=lib.ll");
        assert_eq!(found("cl /c /Tca.c"), "cl /c /TcIN");
    }

    #[test]
    fn a_command_with_no_file_to_run_again_is_refused() {
        assert!(matches!(parse("opt -O2 -"), Err(NoInput::Stdin)));
        assert!(matches!(parse("python3 run.py -o -"), Err(NoInput::Unnamed)));
        assert!(matches!(parse("opt gone.ll"), Err(NoInput::Unreadable(..))));
    }

    #[test]
    fn options_go_before_the_end_of_options_but_not_a_wrappers() {
        let with = |text| line(parse(text).unwrap().with(["-v"]));
        assert_eq!(with("cc -c -- a.c b.c"), "cc -c -v -- a.c IN");
        assert_eq!(with("env -- cc a.c"), "env -- cc IN -v");
    }

    #[test]
    fn an_option_goes_with_its_value_and_a_value_is_no_option() {
        let (command, listed) = (parse("cc -x c -mllvm -x86 -xtra 4 -c b.c -xy a.c").unwrap(), Options::read(HELP));
        let replaced = command.replacing(&listed, |word| word.starts_with("-x"), vec!["-new".into()]);
        assert_eq!(line(replaced), "cc -new -mllvm -x86 -c b.c IN");
    }

    #[test]
    fn the_output_is_found_in_every_spelling() {
        let writing = |text| line(parse(text).unwrap().writing(Path::new("OUT")));
        assert_eq!(
            ["cc -oa.o a.c", "cc a.c -o x", "cc -o=x a.c"].map(writing),
            ["cc -oOUT IN", "cc IN -o OUT", "cc -o=OUT IN"]
        );
        assert_eq!(writing("opt -opt-bisect-limit=1 a.ll"), "opt -opt-bisect-limit=1 IN -o OUT");
    }
}
