#![no_main]

use std::sync::Arc;

use cyclens_db::{Control, Snapshot};
use cyclens_debug::verifier;
use cyclens_rules::{CHECKS, Report};
use cyclens_syntax::Language;

// A text, a `~~`, and what a verifier prints about it.
libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, stderr) = input.split_once("~~").unwrap_or(("", input));
    for language in [Language::Llvm, Language::Mlir, Language::Mir] {
        let snapshot = Snapshot::read(text.to_owned(), language, Arc::default(), &CHECKS, &Control::default()).unwrap();
        let own = Report::new(&snapshot).diagnostics();
        for message in verifier::read(stderr, &snapshot, |_| stderr.to_owned()) {
            message.repeats(&own, &snapshot);
            let mut ranges = message.diagnostic.related.iter().map(|it| &it.range).chain([&message.diagnostic.range]);
            assert!(ranges.all(|range| text.get(range.clone()).is_some()));
        }
    }
});
