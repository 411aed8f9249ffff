//! `--help-hidden`: which options a tool takes. Its name and version are never trusted.

use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct Offer {
    options: HashMap<String, Listed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Listed {
    Switch,
    TakesValue,
    /// One of MLIR's passes or pipelines.
    Pass,
}

impl Offer {
    pub fn read(help: &str) -> Offer {
        let mut options = HashMap::new();
        let mut pass_indent = None;
        for line in help.lines() {
            let entry = line.trim_start();
            let indent = line.len() - entry.len();
            if matches!(entry.trim_end(), "Passes:" | "Pass Pipelines:") {
                pass_indent = Some(indent + 2);
            }
            let Some(name) = option_name(entry.split(' ').next().unwrap_or(entry)) else { continue };
            let after = &entry.trim_start_matches('-')[name.len()..];
            if pass_indent == Some(indent) {
                options.insert(name.to_owned(), Listed::Pass);
            } else if indent <= 2 {
                pass_indent = None;
                let takes_value = after.starts_with("=<") || after.starts_with(" <");
                options.entry(name.to_owned()).or_insert(if takes_value { Listed::TakesValue } else { Listed::Switch });
            }
        }
        Offer { options }
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.contains_key(name)
    }

    /// Whether the word after this one is its value.
    pub fn wants_next_word(&self, word: &str) -> bool {
        !word.contains('=') && self.listed(word) == Some(Listed::TakesValue)
    }

    pub fn is_pass(&self, word: &str) -> bool {
        self.listed(word) == Some(Listed::Pass)
    }

    fn listed(&self, word: &str) -> Option<Listed> {
        self.options.get(option_name(word)?).copied()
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
    let offer = Offer::read(
        "OPTIONS:\n  -o <filename>  - Output\n  Compiler passes to run\n    Passes:\n      --fold  - Folds\n        \
         --depth=<int>  - Its own\n  --split[=<string>]  - Splits\n  --library=<path>  - Loads\n",
    );
    assert!(offer.is_pass("-fold=depth=1") && !offer.is_pass("--split") && !offer.has("depth"));
    assert!(offer.wants_next_word("-o") && offer.wants_next_word("--library"));
    assert!(!offer.wants_next_word("--library=a") && !offer.wants_next_word("--split"));
}
