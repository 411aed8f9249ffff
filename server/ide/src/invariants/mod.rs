//! What must hold for any text and any edits. The property tests and the fuzz targets both run these; each panics
//! where it does not.

mod editor;
mod tablegen;

use std::ops::Range;
use std::sync::Arc;

use cyclens_db::{Control, Document, Snapshot};
use cyclens_passes::{self, Direction, Splitter, Stream};
use cyclens_rules::CHECKS;
use cyclens_rules::testing::ALL_BY_EXCERPTS;
use cyclens_syntax::{Language, Text, Tree, read_item};

use crate::diagnostics;
use crate::lenses::{Action, lenses};
pub use tablegen::tablegen_edits_equal_fresh;

pub use editor::editor_answers;

/// Items cover the text, each reads the same alone as in place, and everything in them points into them.
pub fn reads_consistently(text: &str, language: Language) {
    let snapshot = fresh(text, language);
    assert_eq!(snapshot.items().map(|item| item.text.to_string()).collect::<String>(), text);
    let whole = Text::from(text.to_owned());
    for item in snapshot.items() {
        let in_place = without_horizon(read_item(&whole.slice(item.start..text.len()), language));
        let alone = without_horizon(read_item(&item.text, language));
        assert_eq!(in_place, alone, "in {text:?}");
        let spans = alone.names.iter().map(|name| name.span).chain(alone.ops.iter().flat_map(|op| [op.span, op.name]));
        for span in spans
            .chain(alone.blocks.iter().map(|block| block.span))
            .chain(alone.regions.iter().map(|region| region.span))
        {
            assert!(item.text.get(span.range()).is_some(), "{span:?} is not in {:?}", *item.text);
        }
        assert!(alone.names.is_sorted_by_key(|name| name.span.start));
    }
    for diagnostic in diagnostics::all(&snapshot) {
        let ranges = diagnostic.related.iter().map(|related| &related.range).chain([&diagnostic.range]);
        ranges.for_each(|range| assert!(text.get(range.clone()).is_some(), "{diagnostic:?}"));
    }
}

pub struct Edit<'a> {
    /// Clamped to the text, and moved to character boundaries.
    pub range: Range<usize>,
    pub text: &'a str,
    /// Whether analysis gets to run before the next edit.
    pub is_analysed: bool,
}

/// After edits, every answer is that for the same text read afresh.
pub fn edits_equal_fresh(text: &str, language: Language, edits: &[Edit]) {
    let mut text = text.to_owned();
    let mut document = Document::new(&text, Some(language), Arc::default(), &ALL_BY_EXCERPTS);
    let snapshot = |document: &Document| document.revision().snapshot(&Control::default()).expect("not cancelled");
    snapshot(&document);
    for edit in edits {
        let start = text.floor_char_boundary(edit.range.start);
        let range = start..text.floor_char_boundary(edit.range.end.max(start));
        document.edit(range.clone(), edit.text);
        text.replace_range(range, edit.text);
        if edit.is_analysed {
            let (edited, fresh) = (snapshot(&document), fresh(&text, language));
            assert!(
                edited.items().map(|item| &*item.get().text).eq(fresh.items().map(|item| &*item.get().text)),
                "{text}"
            );
            let tree = |of: &Snapshot| of.item_at(start).map(|item| without_horizon(item.code().tree.clone()));
            assert!(tree(&edited) == tree(&fresh), "{text}");
            assert_eq!(diagnostics::all(&edited), diagnostics::all(&fresh), "{text}");
            assert_eq!(lenses(&edited), lenses(&fresh), "{text}");
            assert_eq!(editor_answers(&edited, &text, start), editor_answers(&fresh, &text, start), "{text}");
        }
    }
}

/// A log gives the same history however a pipe cuts it up, and every banner answers an editor.
pub fn log_reads_in_any_pieces(text: &str, piece_bytes: usize) {
    let streamed = |piece_bytes: usize| {
        let (mut splitter, mut pieces, mut rest) = (Splitter::new(None), Vec::new(), text);
        while !rest.is_empty() {
            let (head, tail) = rest.split_at(rest.ceil_char_boundary(piece_bytes));
            pieces.extend(splitter.push(head));
            rest = tail;
        }
        pieces.extend(splitter.finish());
        let mut stream = Stream::new(Arc::default());
        let rows = pieces.into_iter().flat_map(|piece| stream.add(piece));
        rows.map(|row| (row.dump, row.function, row.counts)).collect::<Vec<_>>()
    };
    assert_eq!(streamed(piece_bytes.max(1)), streamed(text.len()), "{text:?}");
    let language = Language::from_text(text);
    reads_consistently(text, language);
    let snapshot = fresh(text, language);
    for lens in lenses(&snapshot) {
        assert!(text.get(lens.range.clone()).is_some(), "{lens:?} in {text:?}");
        if let Action::ShowPassDiff { function } = &lens.action {
            cyclens_passes::difference(&snapshot, lens.range.start, function)
                .expect("the lens has a difference")
                .unified();
        }
        for direction in [Direction::Next, Direction::Previous] {
            let change = cyclens_passes::neighbouring_change(&snapshot, lens.range.start, direction);
            assert!(change.is_none_or(|range| text.get(range).is_some()));
        }
    }
}

/// That alone depends on the text after the item.
fn without_horizon(mut tree: Tree) -> Tree {
    tree.horizon = 0;
    tree
}

fn fresh(text: &str, language: Language) -> Snapshot {
    Snapshot::read(text.to_owned(), language, Arc::default(), &CHECKS, &Control::default()).expect("not cancelled")
}
