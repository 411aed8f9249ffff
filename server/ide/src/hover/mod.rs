//! What to say about the text under the cursor, in Markdown.

mod carried;
mod cycles;
mod debug_info;
mod divergence;
mod instructions;
mod names;
mod remarks;
mod resources;
mod section;
#[cfg(test)]
mod tests;

use std::ops::Range;

use cyclens_db::Snapshot;
use cyclens_remarks::Record;
use section::{Cursor, Links, Section};

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub range: Range<usize>,
    pub markdown: String,
}

/// Each may add a section. The first that does gives the hover its range.
const SECTIONS: &[fn(Cursor) -> Option<Section>] = &[
    names::section,
    instructions::section,
    resources::section,
    divergence::section,
    remarks::section,
    cycles::section,
    debug_info::section,
];

pub fn hover(snapshot: &Snapshot, offset: usize) -> Option<Hover> {
    hover_with_files(snapshot, offset, &|_| None, None)
}

/// With what lies outside the text: links to the source, and the optimizer's remarks.
pub fn hover_with_files(snapshot: &Snapshot, offset: usize, links: Links, record: Option<&Record>) -> Option<Hover> {
    let item = snapshot.item_at(offset)?;
    let cursor = Cursor { item, code: &item.code(), offset: item.offset(offset), links, record };
    let sections: Vec<Section> = SECTIONS.iter().filter_map(|section| section(cursor)).collect();
    let range = cursor.item.range(sections.first()?.span);
    let paragraphs: Vec<String> = sections.into_iter().map(|section| section.markdown).collect();
    Some(Hover { range, markdown: paragraphs.join("\n\n---\n\n") })
}
