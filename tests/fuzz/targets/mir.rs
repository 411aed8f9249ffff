#![no_main]

use cyclens_ide::invariants;
use cyclens_syntax::Language;

libfuzzer_sys::fuzz_target!(|text: &str| invariants::reads_consistently(text, Language::Mir));
