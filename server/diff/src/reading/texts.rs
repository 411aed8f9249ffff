//! Outlines whole texts. Two versions of a module have most items in common, and those are read once.

use std::convert::Infallible;

use cyclens_db::read_items;
use cyclens_syntax::{Language, Text, read_item};
use foldhash::HashMap;

use super::Options;
use super::outline::Outline;

/// Each item of a text, with its offset.
pub type Outlines = Vec<(usize, Outline)>;

/// `earlier` is another text in the same language, with its outlines.
pub fn outlines(text: &Text, language: Language, options: Options, earlier: Option<(&str, &Outlines)>) -> Outlines {
    let (earlier_text, earlier) = earlier.map_or(("", &[][..]), |(text, outlines)| (text, outlines));
    let by_head: HashMap<&str, _> = earlier.iter().map(|row| (head(earlier_text, row.0, language), row)).collect();
    let outline = |start| {
        let is_same =
            |(at, outline): &&(usize, Outline)| seen(earlier_text, *at, outline) == seen(text, start, outline);
        let outline = match by_head.get(head(text, start, language)).copied().filter(is_same) {
            Some((_, twin)) => Outline { text: text.slice(start..start + twin.text.len()), ..twin.clone() },
            None => Outline::new(&read_item(&text.slice(start..text.len()), language), options),
        };
        Ok::<_, Infallible>((outline.text.len(), (start, outline)))
    };
    let Ok(outlines) = read_items(text, language, outline);
    outlines
}

/// An item's first line of code, which tells it from the others.
fn head(text: &str, start: usize, language: Language) -> &str {
    const FARTHEST: usize = 1 << 11;
    let mut lines = text[start..text.floor_char_boundary(start + FARTHEST)].lines().map(str::trim_start);
    lines.find(|line| !line.is_empty() && !line.starts_with(language.comment_marker())).unwrap_or_default()
}

/// The bytes from `start` on which an item's reading depends, and one more, so that the end of the text counts too.
fn seen<'a>(text: &'a str, start: usize, outline: &Outline) -> &'a [u8] {
    let rest = &text.as_bytes()[start..];
    &rest[..rest.len().min(outline.horizon.max(outline.text.len()).saturating_add(1))]
}
