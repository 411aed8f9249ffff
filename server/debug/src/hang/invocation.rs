//! The user's command, with its input and its outputs found, so that a trial can have its own.

use std::fs;
use std::path::Path;

use cyclens_syntax::Language;

use super::readers::help::{Offer, option_name};
use super::request::{Error, Result};

const BINARY_IR: [&str; 2] = ["bc", "mlirbc"];
const SOURCES: [&str; 19] = [
    "c", "cc", "cp", "cpp", "cxx", "c++", "cppm", "i", "ii", "m", "mm", "cl", "clcpp", "cu", "hip", "hlsl", "f", "f90",
    "f95",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    words: Vec<Word>,
}

/// Each `prefix` is what stands before the path in the same word, such as `-o=`.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Word {
    Plain(String),
    Input {
        prefix: String,
        path: String,
    },
    /// `is_main` for that of `-o`.
    Output {
        prefix: String,
        path: String,
        is_main: bool,
    },
}

impl Invocation {
    /// One for each source file, since a compiler takes them one at a time; else just one.
    pub fn parse(command: &[String], directory: &Path, offer: &Offer) -> Result<Vec<Invocation>> {
        let words = find_outputs(with_response_files(command, directory)?);
        let inputs = find_inputs(&words, directory, offer)?;
        let alone = |&(index, at): &(usize, usize)| {
            let is_other = |other: usize| other != index && inputs.iter().any(|input| input.0 == other);
            let mut kept: Vec<Word> = Vec::new();
            for (position, word) in words.iter().enumerate().filter(|(position, _)| !is_other(*position)) {
                kept.push(match word {
                    Word::Plain(text) if position == index => {
                        Word::Input { prefix: text[..at].to_owned(), path: text[at..].to_owned() }
                    }
                    word => word.clone(),
                });
            }
            kept.extend((inputs.len() > 1).then(|| Word::Plain("-c".to_owned())));
            Invocation { words: kept }
        };
        Ok(inputs.iter().map(alone).collect())
    }

    pub fn input(&self) -> &Path {
        let input =
            self.words.iter().find_map(|word| if let Word::Input { path, .. } = word { Some(path) } else { None });
        Path::new(input.map_or("", String::as_str))
    }

    pub fn has_source_input(&self) -> bool {
        is_source(self.input())
    }

    pub fn has_main_output(&self) -> bool {
        self.words.iter().any(|word| matches!(word, Word::Output { is_main: true, .. }))
    }

    /// The files that the command itself reads or writes.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.words.iter().filter_map(|word| match word {
            Word::Input { path, .. } | Word::Output { path, .. } => Some(Path::new(path)),
            Word::Plain(_) => None,
        })
    }

    pub fn options(&self) -> impl Iterator<Item = &str> {
        self.words
            .iter()
            .skip(1)
            .filter_map(|word| if let Word::Plain(text) = word { Some(text.as_str()) } else { None })
    }

    /// Its words with another input, and with `output` deciding where each output goes, given its number.
    pub fn words(&self, input: &Path, output: impl Fn(usize, &str) -> String) -> Vec<String> {
        let mut count = 0;
        let word = |word: &Word| match word {
            Word::Plain(text) => text.clone(),
            Word::Input { prefix, .. } => format!("{prefix}{}", input.display()),
            Word::Output { prefix, path, .. } => {
                count += 1;
                format!("{prefix}{}", output(count, path))
            }
        };
        self.words.iter().map(word).collect()
    }

    /// Leaves out the options that `unwanted` picks, with their values.
    pub fn without(&self, offer: &Offer, unwanted: impl Fn(&str) -> bool) -> Invocation {
        let (mut words, mut rest) = (Vec::new(), self.words.iter().peekable());
        while let Some(word) = rest.next() {
            match word {
                Word::Plain(text) | Word::Output { prefix: text, .. } if text.starts_with('-') && unwanted(text) => {
                    let is_value = |next: &&Word| match next {
                        Word::Plain(_) => offer.wants_next_word(text),
                        Word::Output { prefix, .. } => prefix.is_empty(),
                        Word::Input { .. } => false,
                    };
                    rest.next_if(is_value);
                }
                // Its value may look like an option, as in `-mllvm -x86-asm-syntax=intel`.
                Word::Plain(text) if offer.wants_next_word(text) => {
                    words.extend([word].into_iter().chain(rest.next()).cloned())
                }
                word => words.push(word.clone()),
            }
        }
        Invocation { words }
    }

    /// Adds options just before the input.
    pub fn with(mut self, options: impl IntoIterator<Item = String>) -> Invocation {
        let is_option =
            |word: &Word| matches!(word, Word::Input { .. }) || matches!(word, Word::Plain(it) if it == "-o");
        let at = self.words.iter().position(is_option).unwrap_or(self.words.len());
        self.words.splice(at..at, options.into_iter().map(Word::Plain));
        self
    }

    /// Another tool, on an input of ours.
    pub fn of_tool(program: &Path) -> Invocation {
        let input = Word::Input { prefix: String::new(), path: "input.ll".to_owned() };
        Invocation { words: vec![Word::Plain(program.display().to_string()), input] }
    }
}

fn extension(path: &Path) -> String {
    path.extension().map(|it| it.to_string_lossy().to_ascii_lowercase()).unwrap_or_default()
}

fn is_source(path: &Path) -> bool {
    SOURCES.contains(&&*extension(path))
}

fn is_compilable(path: &Path) -> bool {
    let extension = extension(path);
    Language::from_extension(&extension).is_some() || BINARY_IR.contains(&&*extension) || is_source(path)
}

/// An `@file` may hide the input or an output.
fn with_response_files(command: &[String], directory: &Path) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for word in command {
        match word.strip_prefix('@').and_then(|path| fs::read_to_string(directory.join(path)).ok()) {
            Some(text) => {
                let unclosed = || Error::Command(format!("a quote in {word} is not closed"));
                words.extend(shlex::split(&text).ok_or_else(unclosed)?);
            }
            None => words.push(word.clone()),
        }
    }
    Ok(words)
}

/// Whether an option's value is a file that the tool writes.
fn names_an_output(name: &str) -> bool {
    const WHOLE: [&str; 7] = ["MF", "MJ", "dependency-file", "serialize-diagnostics", "stats-file", "out", "outfile"];
    const ENDINGS: [&str; 13] = [
        "output",
        "output-file",
        "output-dir",
        "actions-to",
        "crash-reproducer",
        "generate-reproducer",
        "tree-dir",
        "dump-directory",
        "trace-file",
        "record-file",
        "crash-path",
        "ir-path",
        "bitcode-file",
    ];
    let is_switch = name.starts_with("disable-") || name.starts_with("no-") || name.starts_with("print-lsr");
    WHOLE.contains(&name) || !is_switch && ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn find_outputs(command: Vec<String>) -> Vec<Word> {
    let mut words = Vec::new();
    let mut rest = command.into_iter().peekable();
    while let Some(word) = rest.next() {
        let name = option_name(&word).unwrap_or_default();
        let is_main = matches!(name, "o" | "output" | "output-file");
        let output =
            |prefix: &str, path: &str, is_main| Word::Output { prefix: prefix.into(), path: path.into(), is_main };
        match word.split_once('=') {
            Some((option, path)) if is_main || names_an_output(name) || name == "ftime-trace" => {
                words.push(output(&format!("{option}="), path, is_main));
            }
            // A C compiler's `-oa.o`. No option has a dot or a slash in its name.
            None if word.starts_with("-o") && word.contains(['.', '/']) => words.push(output("-o", &word[2..], true)),
            None if word.starts_with("-MF") && word.len() > 3 => words.push(output("-MF", &word[3..], false)),
            None if is_main || names_an_output(name) => {
                // An unknown option may be a switch, with the input after it.
                let is_value = |next: &String| is_main || !next.starts_with('-') && !is_compilable(Path::new(next));
                let path = rest.next_if(is_value);
                words.push(Word::Plain(word));
                words.extend(path.map(|path| output("", &path, is_main)));
            }
            // It would fill the working directory.
            _ if name == "save-temps" => {}
            _ => words.push(Word::Plain(word)),
        }
    }
    words
}

/// The index of each input's word, and where in the word its path starts.
fn find_inputs(words: &[Word], directory: &Path, offer: &Offer) -> Result<Vec<(usize, usize)>> {
    let plain = |index: usize| if let Word::Plain(text) = &words[index] { Some(text.as_str()) } else { None };
    let is_value = |index: usize| {
        plain(index - 1).is_some_and(|it| offer.wants_next_word(it) || matches!(it, "-include" | "-main-file-name"))
    };
    let all = || (1..words.len()).filter_map(|index| Some((index, plain(index)?)));
    let positional: Vec<_> = all().filter(|&(index, word)| !word.starts_with('-') && !is_value(index)).collect();

    let mut found: Vec<_> = positional.iter().filter(|(_, word)| is_compilable(Path::new(word))).copied().collect();
    if !found.iter().all(|(_, word)| is_source(Path::new(word))) {
        found.drain(..found.len() - 1);
    }
    let is_stdin = |word: &str| matches!(word, "-" | "/dev/stdin") || word.starts_with("/dev/fd/");
    if found.is_empty() && all().any(|(_, word)| is_stdin(word)) {
        return Err(Error::Command(
            "the command reads stdin, but its input must be a file: save it, and name it".into(),
        ));
    }
    if found.is_empty() {
        let is_data = |word: &str| directory.join(word).is_file() && !is_program(&directory.join(word));
        found.extend(positional.iter().rfind(|(_, word)| is_data(word)));
    }
    let mut inputs: Vec<_> = found.iter().map(|&(index, _)| (index, 0)).collect();
    if inputs.is_empty() {
        let value = |(index, word): (usize, &str)| {
            let at = word.find('=').map_or(0, |equals| equals + 1);
            is_compilable(Path::new(&word[at..])).then_some((index, at))
        };
        inputs.extend(all().filter_map(value).next_back());
    }
    for &(index, at) in &inputs {
        let path = Path::new(&plain(index).unwrap_or_default()[at..]);
        fs::File::open(directory.join(path)).map_err(Error::cannot("read the input", path))?;
    }
    if inputs.is_empty() {
        let reason = "the command names no input file; an input on stdin cannot be run again, so save it, and name it";
        return Err(Error::Command(reason.into()));
    }
    Ok(inputs)
}

/// A wrapper's script or a wrapped tool, which is no input.
fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    let is_read = fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok();
    let has_magic = matches!(start, [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F'] | [b'M', b'Z', ..] | [0xcf, 0xfa, ..]);
    is_read && has_magic || matches!(&*extension(path), "sh" | "py")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The command with `IN` for its input and `OUT` for each output; several are joined by `|`.
    fn parse(line: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.ll", "lib.ll", "a.c", "b.c", "plain", "run.py"] {
            fs::write(folder.path().join(name), "text").unwrap();
        }
        fs::write(folder.path().join("flags"), "-o 'b c.o' a.c").unwrap();
        let offer = Offer::read("  --library=<path>  - Loads\n");
        let words = |it: &Invocation| it.words(Path::new("IN"), |_, _| "OUT".into()).join(" ");
        match Invocation::parse(&shlex::split(line).unwrap(), folder.path(), &offer) {
            Ok(all) => all.iter().map(words).collect::<Vec<_>>().join(" | "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_input_is_found() {
        assert_eq!(parse("opt a.ll --library lib.ll -o lib.ll"), "opt IN --library lib.ll -o OUT");
        assert_eq!(parse("opt -disable-output plain"), "opt -disable-output IN");
        assert_eq!(parse("python3 run.py --input=a.ll"), "python3 run.py --input=IN");
        assert_eq!(parse("cc a.c b.c"), "cc IN -c | cc IN -c");
    }

    #[test]
    fn outputs_are_found_in_every_spelling() {
        assert_eq!(parse("opt -o=x -pass-remarks-output y a.ll"), "opt -o=OUT -pass-remarks-output OUT IN");
        assert_eq!(parse("cc -oa.o -MF a.d -save-temps a.c"), "cc -oOUT -MF OUT IN");
        assert_eq!(parse("cc @flags"), "cc -o OUT IN");
    }

    #[test]
    fn an_option_goes_with_its_value_and_a_value_is_no_option() {
        let offer = Offer::read("  -x <language>  Treat\n  -mllvm <value>  Forward\n");
        let words = ["cc", "-x", "c", "-mllvm", "-x86"].map(|word| Word::Plain(word.into())).into();
        let rest = Invocation { words }.without(&offer, |word| word.starts_with("-x"));
        assert_eq!(rest.options().collect::<Vec<_>>(), ["-mllvm", "-x86"]);
    }

    #[test]
    fn a_command_with_no_file_to_run_again_is_refused() {
        assert!(parse("opt -O2 -").starts_with("the command reads stdin"));
        assert!(parse("python3 run.py -o -").starts_with("the command names no input file"));
        assert!(parse("opt gone.ll").starts_with("cannot read the input gone.ll: "));
    }
}
