#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| cyclens_debug::hang::read_with_all(text));
