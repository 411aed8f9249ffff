//! The input is a text and then its edits, each after a `~`: `~START LENGTH TYPED`. So plain IR files are seeds.
#![no_main]

use cyclens_ide::invariants::{Edit, edits_equal_fresh};
use cyclens_syntax::Language;

fn edit(written: &str) -> Option<Edit<'_>> {
    let mut fields = written.splitn(3, ' ');
    let start = usize::from(fields.next()?.parse::<u16>().ok()?);
    let length = usize::from(fields.next()?.parse::<u16>().ok()?);
    Some(Edit { range: start..start + length, text: fields.next()?, is_analysed: start % 3 != 0 })
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut parts = input.split('~');
    let text = parts.next().unwrap_or("");
    let edits: Vec<Edit> = parts.filter_map(edit).take(16).collect();
    edits_equal_fresh(text, Language::from_text(text), &edits);
});
