//! Where code is in the user's source, by `!dbg`, `!llvm.loop` and `loc`. Nothing is read until it is asked for.

mod llvm;
mod location;
mod mlir;

use std::sync::Arc;

use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::{self, DebugLocations};
use cyclens_syntax::llvm::Metadata;
use cyclens_syntax::{Language, Phrase, Span, mir};
use foldhash::HashMap;
pub use llvm::metadata_node;
use location::MOST_FRAMES;
pub use location::{SourceFrame, SourceLocation};

use crate::snapshot::ItemRef;

/// Reads the locations of one item. Keep it for several questions: they share the scopes that it has read.
pub struct DebugInfo<'a> {
    item: ItemRef<'a>,
    scopes: llvm::Scopes,
    /// Those read so far, by their text. Many instructions share one, and its chain of calls can be long.
    locations: HashMap<&'a str, Option<SourceLocation>>,
    /// Inside, None if the item has no location.
    code: Option<Option<Arc<Code>>>,
}

impl<'a> DebugInfo<'a> {
    pub fn new(item: ItemRef<'a>) -> DebugInfo<'a> {
        DebugInfo { item, scopes: llvm::Scopes::default(), locations: HashMap::default(), code: None }
    }

    /// The locations at any span. Unless one of the item's own findings points there, this reads the item again.
    pub fn locations_at(&mut self, span: Span) -> DebugLocations {
        let item = self.item;
        item.finding_locations(span).cloned().unwrap_or_else(|| {
            let has_any = || item.may_have_locations() && debug_locations::has_locations(&item.text, item.language);
            let read = || has_any().then(|| item.code_in_passing());
            self.code.get_or_insert_with(read).as_ref().map(|code| DebugLocations::at(code, span)).unwrap_or_default()
        })
    }

    /// Where the cycle that a block heads is, or else the block or the op.
    pub fn of(&mut self, locations: &DebugLocations) -> Option<SourceLocation> {
        let Some(cycle) = &locations.cycle else { return self.first(&locations.own) };
        self.first(cycle.loop_id.as_slice()).or_else(|| {
            let location =
                [&cycle.tests, &locations.own, &cycle.sample].into_iter().find_map(|spans| self.first(spans))?;
            let others = cycle.sample.iter().take_while(|_| location.depth() > 1);
            let shared =
                others.filter_map(|&it| self.read(it).filter(|it| it.is_exact)).map(|it| it.shared_depth(&location));
            let depth = shared.min();
            Some(location.seen_from(depth))
        })
    }

    /// Where a block or an op itself is. With a depth, it is seen from that many inlined calls in.
    pub fn of_part(&mut self, locations: &DebugLocations, depth: Option<usize>) -> Option<SourceLocation> {
        Some(self.first(&locations.own)?.seen_from(depth))
    }

    /// What a reference to a location, or one written in place, stands for.
    pub fn read_text(&mut self, text: &'a str) -> Option<SourceLocation> {
        let (module, language) = (self.item.snapshot.module_of(self.item), self.item.language);
        let phrase = Phrase::whole(text, language);
        match language {
            Language::Mir if let Some(places) = mir::places_in_comment(text) => {
                let frame = |(path, line, column)| SourceFrame {
                    path: Arc::from(path),
                    directory: None,
                    line,
                    column,
                    function: None,
                };
                SourceLocation::new(places.take(MOST_FRAMES).map(frame).collect())
            }
            Language::Llvm | Language::Mir => self.scopes.locate(module, Metadata::read(phrase)),
            Language::Mlir => mlir::locate(module, phrase),
        }
    }

    fn read(&mut self, span: Span) -> Option<SourceLocation> {
        let text = self.item.text_at(span);
        self.locations.get(text).cloned().unwrap_or_else(|| {
            let location = self.read_text(text);
            self.locations.insert(text, location.clone());
            location
        })
    }

    /// The first that is not line 0, or else the call that such a one was inlined at.
    fn first(&mut self, spans: &[Span]) -> Option<SourceLocation> {
        let mut call = None;
        for location in spans.iter().filter_map(|&span| self.read(span)) {
            if location.is_exact {
                return Some(location);
            }
            call.get_or_insert(location);
        }
        call
    }
}
