mod cases;
mod properties;

use cyclens_syntax::Language;

use crate::{Diff, Module, Options, diff_modules};

fn module(text: &str) -> Module {
    Module::read(text.to_owned().into(), Language::from_text(text), Options::default())
}

fn diffs(before: &str, after: &str) -> Vec<Diff> {
    diff_modules(&module(before), &module(after), |_| true)
}
