mod cases;
mod properties;

use cyclens_syntax::{Language, Text};

use crate::{Diff, Module, Options, diff_modules};

fn module(text: &str) -> Module {
    Module::read(text.to_owned().into(), Language::from_text(text), Options::default())
}

fn diffs(before: &str, after: &str) -> Vec<Diff> {
    let texts = [before, after].map(|text| Text::from(text.to_owned()));
    let [before, after] =
        Module::read_both(texts.each_ref().map(|text| (text, Language::from_text(text))), Options::default());
    diff_modules(&before, &after, |_| true)
}
