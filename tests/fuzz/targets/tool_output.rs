#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| cyclens_toolchain::output::read_with_all(text));
