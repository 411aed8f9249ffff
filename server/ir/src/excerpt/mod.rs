//! A large function after some edits, with all that they cannot bear on left out.
//!
//! The *base* is the function as it was last read in full, cut into *statements*: an op or a label, with the lines that
//! belong to it. An *excerpt* is a short text made of the edited statements, their neighbours, and those that they are
//! tied to by a name, a number or an edge. The ordinary parser reads it, and the ordinary rules check it.
//!
//! Which statements are needed shows only once the new ones are read. So a draft is read, what it turns out to need is
//! added, and so on until it needs no more. Wherever there is doubt there is no excerpt, and the function is read whole.

mod base;
mod buckets;
mod draft;
mod edges;
mod layout;
mod names;
mod reach;
mod selection;

use cyclens_syntax::checkpoints::checkpoint;
use cyclens_syntax::{Language, Span, Tree};

pub use self::base::{Base, Marks};
use self::draft::Draft;
pub use self::edges::FlowChange;
pub use self::layout::{Gap, Layout, Replacement};
pub use self::reach::{Reach, Support};
use self::selection::{Interest, Selection};
use crate::code::Code;

/// An edit whose effect on the parser goes on for longer, such as an open `{`, has changed the function's structure.
const MOST_DRAFTS: usize = 12;

pub struct Excerpt {
    /// Its own spans are those of the short text. It has no nesting, and unless it is [`FlowChange::Rewired`] its flows
    /// have nodes whose blocks are left out.
    pub code: Code,
    pub flow: FlowChange,
    pub layout: Layout,
    /// Ascending. Here the excerpt reads as the whole function would. Everywhere else the base still holds.
    pub checked: Vec<Checked>,
}

/// A run of statements.
#[derive(Clone, Copy)]
pub struct Checked {
    pub in_base: Span,
    pub in_excerpt: Span,
}

/// What an excerpt is read in.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// That of the whole text.
    pub language: Language,
    /// Some of the text after the item.
    pub following: &'a str,
    /// That is all of it.
    pub is_complete: bool,
}

impl Excerpt {
    /// Whether all the edits are inside the braces of an item's code. This needs no base.
    pub fn can_hold(tree: &Tree, edits: &[Replacement]) -> bool {
        let first = tree.regions.iter().find_map(|region| region.parent);
        let body =
            first.and_then(|function| tree.regions_of(function).map(|region| tree[region].span).reduce(Span::to));
        body.is_some_and(|body| edits.iter().all(|edit| body.start < edit.old.start && edit.old.end < body.end))
    }

    /// `edits` are in order, do not touch each other, and are such as it [can hold](Excerpt::can_hold).
    pub fn new(base: &Base, edits: &[Replacement], surroundings: Surroundings) -> Option<Excerpt> {
        let mut selection = Selection::new(base, edits);
        let mut effort = 0;
        for _ in 0..MOST_DRAFTS {
            checkpoint();
            let mut draft = Draft::read(base, selection.take_statements()?, edits, surroundings)?;
            effort += draft.statements.len();
            draft.mark_changes(&mut selection);
            names::keep_definitions(&draft, &mut selection);
            // A name whose definition is missing may have been taken for a definition.
            if !selection.has_grown() {
                names::follow_definitions(&draft, &mut selection)?;
            }
            if selection.has_grown() {
                continue;
            }
            let (flow, flows) = edges::follow(&draft, &mut selection)?;
            if selection.has_grown() {
                continue;
            }
            if flow == FlowChange::Same {
                draft.take_nodes_of_base();
            }
            let Draft { tree, layout, statements, .. } = draft;
            let code = Code::of_excerpt(tree, flows);
            if !reach::is_left_alone(base, &code, &statements, flow) || base.is_worn_out(effort) && Base::admits(&code)
            {
                return None;
            }
            let runs = statements.chunk_by(|a, b| a.index + 1 == b.index && a.is_checked() == b.is_checked());
            let checked = runs.filter(|run| run[0].interest >= Interest::Checked).map(|run| {
                let (first, last) = (run[0], run[run.len() - 1]);
                Checked {
                    in_base: base.span(first.index).to(base.span(last.index)),
                    in_excerpt: first.span.to(last.span),
                }
            });
            return Some(Excerpt { code, flow, layout, checked: checked.collect() });
        }
        None
    }

    /// Whether what the excerpt has at an offset is true of the whole function.
    pub fn is_checked(&self, offset: u32) -> bool {
        let after = self.checked.partition_point(|run| run.in_excerpt.start <= offset);
        self.checked[..after].last().is_some_and(|run| offset < run.in_excerpt.end)
    }
}
