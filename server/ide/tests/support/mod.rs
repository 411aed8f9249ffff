//! What a text is read as.

use cyclens_db::{Control, Severity, Snapshot};
use cyclens_ide::diagnostics;
use cyclens_rules::CHECKS;
use cyclens_syntax::Language;

pub fn read(text: &str, language: Language) -> Snapshot {
    Snapshot::read(text.to_owned(), language, Default::default(), &CHECKS, &Control::default()).unwrap()
}

/// `(line, message)` of each error.
pub fn errors(text: &str, language: Language) -> Vec<(usize, String)> {
    let errors = diagnostics::all(&read(text, language)).into_iter().filter(|it| it.severity == Severity::Error);
    errors.map(|it| (text[..it.range.start].matches('\n').count() + 1, it.message.to_string())).collect()
}

/// `name:blocks/cycles` of each function, for a text that must have no error.
#[track_caller]
pub fn shape(text: &str, language: Language) -> String {
    assert_eq!(errors(text, language), []);
    functions(text, language)
}

pub fn functions(text: &str, language: Language) -> String {
    let snapshot = read(text, language);
    let functions = snapshot.modules().flat_map(|module| module.functions());
    let shapes = functions.map(|it| format!("{}:{}/{}", it.bare_name(), it.counts().blocks, it.counts().cycles));
    shapes.collect::<Vec<_>>().join(" ")
}
