//! Shared text and positions in it.

use std::fmt;
use std::ops::{Deref, Index, Range};
use std::sync::Arc;

/// A range of bytes, relative to the start of an item.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether a cursor at `offset` is in the span or at either end of it.
    pub fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// From the start of this span to the end of `other`.
    #[inline]
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start, end: other.end }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.start, self.end)
    }
}

impl Index<Span> for str {
    type Output = str;

    #[inline]
    fn index(&self, span: Span) -> &str {
        &self[span.range()]
    }
}

/// A slice of a shared buffer, so that the items of a file need no copy of it.
#[derive(Clone, Default)]
pub struct Text {
    buffer: Arc<String>,
    span: Span,
}

impl Text {
    pub fn slice(&self, range: Range<usize>) -> Text {
        assert!(self.get(range.clone()).is_some(), "{range:?} is not a slice of the text");
        let base = self.span.start as usize;
        Text { buffer: self.buffer.clone(), span: Span::new(base + range.start, base + range.end) }
    }

    /// The same text, keeping little else of its buffer alive.
    pub fn detached(&self) -> Text {
        let is_most_of_buffer = self.buffer.capacity() - self.len() <= self.len() / 8;
        if is_most_of_buffer { self.clone() } else { Text::from(self.to_string()) }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Text {
        assert!(u32::try_from(text.len()).is_ok(), "a text of 4 GiB or more");
        Text { span: Span::new(0, text.len()), buffer: Arc::new(text) }
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        // SAFETY: the span is the whole buffer or was checked by `slice`, and the buffer never changes.
        unsafe { self.buffer.get_unchecked(self.span.range()) }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// The start of the line that holds `offset`. Lines end at LF, CRLF or CR.
pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// The end of the line that holds `offset`, before its line break.
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// The start of the line after the one that holds `offset`, or the end of the text.
pub fn next_line(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    let line_break = if text.as_bytes()[end..].starts_with(b"\r\n") { 2 } else { 1 };
    text.len().min(end + line_break)
}

pub(crate) const LONGEST_HEAD: usize = 512;

/// As much of the line from `offset` as may decide whether an item starts there.
pub(crate) fn line_head(text: &str, offset: usize) -> &str {
    let bounded = &text[offset..text.floor_char_boundary(offset + LONGEST_HEAD)];
    &bounded[..line_end(bounded, 0)]
}
