//! What each part of a hover is given, and what it gives.

use cyclens_db::ItemRef;
use cyclens_db::debug_info::SourceFrame;
use cyclens_ir::code::Code;
use cyclens_remarks::Record;
use cyclens_syntax::Span;

/// Where the cursor is.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub item: ItemRef<'a>,
    pub code: &'a Code,
    pub offset: u32,
    pub links: Links<'a>,
    pub record: Option<&'a Record>,
}

/// Gives a URI that opens a place in the source, where there is one.
pub type Links<'a> = &'a dyn Fn(&SourceFrame) -> Option<String>;

/// One paragraph or more about a span.
pub(crate) struct Section {
    pub span: Span,
    pub markdown: String,
}
