//! The place in the source that a dump of Machine IR prints after an instruction: `; a.h:4:9 @[ a.c:20:1 ]`.

use crate::model::OpId;
use crate::text::{Span, line_end};
use crate::tree::Tree;

/// From its `;` to the end of the line.
pub fn location_comment(tree: &Tree, op: OpId) -> Option<Span> {
    let start = tree[op].span.start as usize;
    let end = line_end(&tree.text, start);
    let (_, after) = tree.text[start..end].split_once("debug-location ")?;
    Some(Span::new(end - after.len() + after.find("; ")?, end))
}

/// The path, line and column of the place, then of each call that it was inlined at. None if the text is no comment.
pub fn places_in_comment(comment: &str) -> Option<impl Iterator<Item = (&str, u32, Option<u32>)>> {
    fn number(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(before, digits)| Some((before, digits.parse().ok()?)))
    }
    Some(comment.strip_prefix("; ")?.split(" @[ ").map_while(|place| {
        let (before, last) = number(place.trim_end_matches([' ', ']']))?;
        Some(number(before).map_or((before, last, None), |(path, line)| (path, line, Some(last))))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_lists_the_calls_after_the_place() {
        let places: Vec<_> = places_in_comment("; a.h:4:9 @[ C:\\b c.h:0 @[ a.c:20:1 ] ]").unwrap().collect();
        assert_eq!(places, [("a.h", 4, Some(9)), ("C:\\b c.h", 0, None), ("a.c", 20, Some(1))]);
        assert!(places_in_comment("!12").is_none());
    }
}
