//! Which driver runs a file's patterns, as the C++ that includes the generated code shows.

use std::sync::Arc;

use memchr::memmem;

const CONVERSIONS: [&str; 3] = ["applyPartialConversion", "applyFullConversion", "applyAnalysisConversion"];
const GREEDY: [&str; 5] = [
    "PatternsGreedily",
    "PatternsAndFoldGreedily",
    "applyOpPatternsAndFold",
    "getCanonicalizationPatterns",
    "Canonicalizer",
];
/// Each applies a pattern to an op once, and not again to what that creates.
const ONE_SHOT: [&str; 1] = ["walkAndApplyPatterns"];
const SIGNS_OF_CONVERSION: [&str; 3] = ["ConversionTarget", "ConversionPattern", "TypeConverter"];
const ALL_AT_ONCE: &str = "populateWithGenerated";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Driver {
    /// It is also what is presumed if no C++ tells.
    #[default]
    Greedy,
    /// A dialect conversion or a single walk. Both bound recursion.
    Bounded,
    /// The C++ has signs of both.
    Unclear,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub driver: Driver,
    /// The name of the file that tells.
    pub file: Option<String>,
    /// Its text, if it adds the patterns one by one.
    by_name: Option<Arc<str>>,
}

impl Usage {
    /// From the name of a `.td` file, and the names and texts of the C++ and build files near it.
    pub fn find(td_name: &str, neighbours: &[(String, Arc<str>)]) -> Usage {
        let outputs: Vec<&str> = neighbours.iter().flat_map(|(_, text)| built_from(td_name, text)).collect();
        let td_words = words(td_name);
        let closeness = |name: &str, text: &str| {
            let score = |included: &str| match outputs.contains(&included) {
                true => usize::MAX,
                false => likeness(&td_words, &words(included)).max(likeness(&td_words, &words(name)).saturating_sub(1)),
            };
            generated_includes(text).map(score).max().unwrap_or(0)
        };
        let scored = neighbours.iter().map(|file| (closeness(&file.0, &file.1), file)).filter(|it| it.0 > 0);
        let Some((_, (name, text))) = scored.max_by_key(|it| it.0) else { return Usage::among_strangers(neighbours) };
        let by_name = (!text.contains(ALL_AT_ONCE)).then(|| text.clone());
        Usage { driver: driver(text), file: Some(name.clone()), by_name }
    }

    /// No name tells which file runs the patterns, so any that adds generated ones to a conversion may be the one.
    fn among_strangers(neighbours: &[(String, Arc<str>)]) -> Usage {
        let converts = |text: &str| text.contains(ALL_AT_ONCE) && driver(text) != Driver::Greedy;
        let file = neighbours.iter().find(|(_, text)| converts(text)).map(|(name, _)| name.clone());
        Usage { driver: if file.is_some() { Driver::Unclear } else { Driver::Greedy }, file, by_name: None }
    }

    /// False if the C++ adds patterns by name, and not this one.
    pub(super) fn registers(&self, pattern: Option<&str>) -> bool {
        self.by_name.as_ref().is_none_or(|text| pattern.is_some_and(|name| text.contains(name)))
    }
}

fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

fn driver(text: &str) -> Driver {
    let kinds = |text| (has_any(text, &GREEDY), has_any(text, &CONVERSIONS) || has_any(text, &ONE_SHOT));
    // If the function that adds the patterns also applies them, the rest of the file does not matter.
    let functions = text.split(ALL_AT_ONCE).skip(1).map(|rest| rest.split("\n}").next().unwrap_or_default());
    let nearest = functions.map(kinds).reduce(|a, b| (a.0 || b.0, a.1 || b.1)).filter(|&kinds| kinds != (false, false));
    match nearest.unwrap_or_else(|| kinds(text)) {
        (true, true) => Driver::Unclear,
        (false, true) => Driver::Bounded,
        (false, false) if has_any(text, &SIGNS_OF_CONVERSION) => Driver::Unclear,
        _ => Driver::Greedy,
    }
}

/// The names of the `.inc` files that C++ includes, less those of passes.
fn generated_includes(text: &str) -> impl Iterator<Item = &str> {
    let ends = memmem::find_iter(text.as_bytes(), b".inc\"").map(|at| &text[..at + 4]);
    let includes =
        ends.filter(|before| before.rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('#')));
    includes
        .filter_map(|before| before.rsplit(['/', '"']).next())
        .filter(|name| !words(name).iter().any(|it| it == "passes"))
}

/// What a CMake or Bazel file has `-gen-rewriters` make of a `.td` file.
fn built_from<'a>(td_name: &str, text: &'a str) -> Vec<&'a str> {
    let names = |rule: &'a str| rule.split(|it: char| it.is_whitespace() || "\"'(),/:".contains(it));
    let rules = text.split("LLVM_TARGET_DEFINITIONS").flat_map(|part| part.split("gentbl"));
    let rules = rules.filter(|rule| rule.contains("-gen-rewriters") && names(rule).any(|name| name == td_name));
    rules.flat_map(names).filter(|name| name.ends_with(".inc")).collect()
}

/// The words of a file's name in lower case, whether it is in snake case or camel case.
fn words(file_name: &str) -> Vec<String> {
    let stem = file_name.split('.').next().unwrap_or_default().as_bytes();
    let runs = stem.chunk_by(|a, b| {
        a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && (a.is_ascii_uppercase() || !b.is_ascii_uppercase())
    });
    let words =
        runs.filter(|run| run[0].is_ascii_alphanumeric()).map(|run| String::from_utf8_lossy(run).to_lowercase());
    words.filter(|word| !matches!(&**word, "generated" | "gen" | "pattern" | "patterns")).collect()
}

/// Zero unless the other name has all the letters of the file's in a row. The fewer it adds, the higher.
fn likeness(td_words: &[String], other: &[String]) -> usize {
    let (own, other) = (td_words.concat(), other.concat());
    if other.contains(&own) && (!own.is_empty() || other.is_empty()) {
        2 * 1000usize.saturating_sub(other.len() - own.len())
    } else {
        0
    }
}
