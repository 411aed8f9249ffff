//! The input is a text, the file that any include of it finds, and the text after an edit, with `~` between them.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut parts = input.split('~');
    let (text, included) = (parts.next().unwrap_or(""), parts.next());
    let versions: Vec<String> = parts.take(4).flat_map(|typed| edits(text, typed)).collect();
    cyclens_ide::invariants::tablegen_edits_equal_fresh(text, included, &versions);
});

/// The first two bytes of what is typed say where.
fn edits(text: &str, typed: &str) -> Option<String> {
    let [high, low] = *typed.as_bytes().first_chunk()?;
    let at = text.floor_char_boundary((usize::from(high) << 7 | usize::from(low)) % (text.len() + 1));
    Some([&text[..at], typed.get(2..)?, &text[at..]].concat())
}
