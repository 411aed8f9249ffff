//! Which options a tool takes, by its own help. Its name and version are never trusted.

use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct Options {
    listed: HashMap<String, Listed>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Listed {
    Switch,
    TakesValue,
    /// One of MLIR's passes or pipelines, with the names of its own options.
    Pass(Vec<String>),
}

impl Options {
    pub fn read(help: &str) -> Options {
        let mut listed = HashMap::new();
        let (mut pass_indent, mut pass) = (None, "");
        for line in help.lines() {
            let entry = line.trim_start();
            let indent = line.len() - entry.len();
            if matches!(entry.trim_end(), "Passes:" | "Pass Pipelines:") {
                pass_indent = Some(indent + 2);
            }
            let Some(name) = option_name(entry.split(' ').next().unwrap_or(entry)) else { continue };
            let after = &entry.trim_start_matches('-')[name.len()..];
            if pass_indent == Some(indent) {
                pass = name;
                listed.insert(name.to_owned(), Listed::Pass(Vec::new()));
            } else if indent <= 2 {
                pass_indent = None;
                let takes_value = after.starts_with("=<") || after.starts_with(" <");
                listed.entry(name.to_owned()).or_insert(if takes_value { Listed::TakesValue } else { Listed::Switch });
            } else if let Some(Listed::Pass(own)) = listed.get_mut(pass).filter(|_| pass_indent.is_some()) {
                own.push(name.to_owned());
            }
        }
        Options { listed }
    }

    pub fn has(&self, name: &str) -> bool {
        self.listed.contains_key(name)
    }

    /// Those of the words that it takes.
    pub fn offered(&self, words: &[&str]) -> Vec<String> {
        words.iter().filter(|word| self.listing(word).is_some()).map(|word| word.to_string()).collect()
    }

    /// Whether the word after this option is its value. None if the help does not list it.
    pub fn takes_next_word(&self, word: &str) -> Option<bool> {
        if word.contains('=') { Some(false) } else { self.listing(word).map(|it| *it == Listed::TakesValue) }
    }

    pub fn is_pass(&self, word: &str) -> bool {
        matches!(self.listing(word), Some(Listed::Pass(_)))
    }

    pub fn pass_takes(&self, pass: &str, option: &str) -> bool {
        matches!(self.listed.get(pass), Some(Listed::Pass(own)) if own.iter().any(|it| it == option))
    }

    fn listing(&self, word: &str) -> Option<&Listed> {
        self.listed.get(option_name(word)?)
    }
}

/// `name`, of `-name` or `--name=value`.
pub fn option_name(word: &str) -> Option<&str> {
    let rest = word.strip_prefix('-')?.trim_start_matches('-');
    rest.split(['=', '[']).next().filter(|name| !name.is_empty())
}

#[cfg(test)]
#[test]
fn options_are_told_from_passes_and_their_own_options() {
    let options = Options::read(
        "OPTIONS:\n  -o <filename>  - Output\n  Compiler passes to run\n    Passes:\n      --fold  - Folds\n        \
         --depth=<int>  - Its own\n  --split[=<string>]  - Splits\n  --library=<path>  - Loads\n",
    );
    assert!(options.is_pass("-fold=depth=1") && !options.is_pass("--split"));
    assert!(options.pass_takes("fold", "depth") && !options.has("depth"));
    let takes = ["-o", "--library", "--library=a", "--split", "--other"].map(|word| options.takes_next_word(word));
    assert_eq!(takes, [Some(true), Some(true), Some(false), Some(false), None]);
}
