//! Machine IR is read by lines.

use crate::text::{Span, line_end, next_line};

/// The lines from an offset on that are not blank, without their line breaks or a byte-order mark.
pub(super) fn lines(text: &str, from: usize) -> impl Iterator<Item = Span> + Clone {
    let mut start = from;
    let all = std::iter::from_fn(move || {
        let end = (start < text.len()).then(|| line_end(text, start))?;
        let line = text[start..end].trim_start_matches('\u{feff}');
        start = next_line(text, end);
        Some(Span::new(end - line.len(), end))
    });
    all.filter(|&line| !text[line].trim_ascii_start().is_empty())
}

/// How far a reader looked that stopped at a line, or else at the end of the text.
pub(super) fn horizon(text: &str, stop: Option<Span>) -> usize {
    stop.map_or(text.len(), |line| line.end as usize) + 1
}
