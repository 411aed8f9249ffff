#![no_main]

use cyclens_analysis::{Language, invariants};

libfuzzer_sys::fuzz_target!(|text: &str| invariants::reads_consistently(text, Language::Mlir));
