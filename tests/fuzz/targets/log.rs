#![no_main]

use cyclens_ide::invariants;

libfuzzer_sys::fuzz_target!(|text: &str| invariants::log_reads_in_any_pieces(text, text.len() % 97));
