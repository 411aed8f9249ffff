//! The text of an item, which after an edit of a large one is put together only if somebody needs it in one piece.

use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cyclens_ir::excerpt::{Excerpt, Gap};
use cyclens_syntax::{Span, Text};

/// Dereferencing it may copy the text. Its own methods do not.
pub struct ItemText {
    whole: OnceLock<Text>,
    pieces: Option<Box<Pieces>>,
}

/// An excerpt's text, with its gaps filled from that of its base.
struct Pieces {
    base: Arc<SearchedText>,
    excerpt: SearchedText,
    gaps: Vec<Gap>,
}

pub(super) struct SearchedText {
    text: Text,
    /// The words that it has been searched for, and whether it has them.
    searches: Mutex<Vec<(&'static str, bool)>>,
}

impl SearchedText {
    pub fn new(text: Text) -> SearchedText {
        SearchedText { text, searches: Mutex::default() }
    }

    fn contains(&self, word: &'static str) -> bool {
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let known = searches.iter().find(|search| search.0 == word).copied();
        known.unwrap_or_else(|| *searches.push_mut((word, self.text.contains(word)))).1
    }
}

impl ItemText {
    pub(super) fn whole(text: Text) -> ItemText {
        ItemText { whole: text.into(), pieces: None }
    }

    pub(super) fn of_excerpt(excerpt: &Excerpt, base: &Arc<SearchedText>) -> ItemText {
        let (base, gaps, excerpt) =
            (base.clone(), excerpt.layout.gaps.clone(), SearchedText::new(excerpt.code.tree.text.clone()));
        ItemText { whole: OnceLock::new(), pieces: Some(Box::new(Pieces { base, excerpt, gaps })) }
    }

    pub fn len(&self) -> usize {
        let Some(pieces) = &self.pieces else { return str::len(self) };
        pieces.excerpt.text.len() + pieces.gaps.last().map_or(0, |gap| (gap.in_full.end - gap.in_excerpt) as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Pieces are whole lines, so a span within a line copies nothing.
    #[inline]
    pub fn at(&self, span: Span) -> &str {
        let within_piece = self.pieces.as_ref().and_then(|it| it.piece_from(span.start).get(..span.range().len()));
        within_piece.unwrap_or_else(|| &self[span])
    }

    /// False only if it surely lacks a word. That spares a search of an edited text.
    pub fn may_contain(&self, word: &'static str) -> bool {
        self.pieces.as_ref().is_none_or(|pieces| pieces.excerpt.contains(word) || pieces.base.contains(word))
    }
}

impl Pieces {
    /// The text from an offset to the end of its piece.
    fn piece_from(&self, offset: u32) -> &str {
        let (before, after) = self.gaps.split_at(self.gaps.partition_point(|gap| gap.in_full.end <= offset));
        let start = before.last().map_or(offset, |gap| offset - gap.in_full.end + gap.in_excerpt);
        match after.first() {
            Some(gap) if gap.in_full.start <= offset => {
                &self.base.text[gap.in_base][(offset - gap.in_full.start) as usize..]
            }
            Some(gap) => &self.excerpt.text[Span { start, end: gap.in_excerpt }],
            None => &self.excerpt.text[start as usize..],
        }
    }

    fn joined(&self, length: usize) -> Text {
        let mut text = String::with_capacity(length);
        while text.len() < length {
            text += self.piece_from(text.len() as u32);
        }
        text.into()
    }
}

impl Deref for ItemText {
    type Target = Text;

    #[inline]
    fn deref(&self) -> &Text {
        self.whole.get_or_init(|| self.pieces.as_ref().map(|pieces| pieces.joined(self.len())).unwrap_or_default())
    }
}
