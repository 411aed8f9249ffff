//! What each part of a hover is given, and what it gives.

use cyclens_db::ItemRef;
use cyclens_ir::code::Code;
use cyclens_syntax::Span;

/// Where the cursor is.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub item: ItemRef<'a>,
    pub code: &'a Code,
    pub offset: u32,
}

/// One paragraph or more about a span.
pub(crate) struct Section {
    pub span: Span,
    pub markdown: String,
}
