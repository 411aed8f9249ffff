//! MLIR's locations. `callsite(a at b)` is two frames, and of a fused location the first with a line counts.

use std::sync::Arc;

use cyclens_syntax::mlir::LocationKind;
use cyclens_syntax::{NameKind, Phrase, names};

use super::location::{MOST_FRAMES, SourceFrame, SourceLocation};
use crate::module::Module;

/// Aliases can name each other in a cycle, so the walk is cut here.
const MOST_STEPS: usize = 8 * MOST_FRAMES;

pub(super) fn locate(module: Module, location: Phrase) -> Option<SourceLocation> {
    let mut frames = Vec::new();
    // For each frame that was begun, whether it has its place.
    let mut is_placed = vec![false];
    let mut waiting: Vec<(Phrase, usize, Option<Arc<str>>)> = vec![(location, 0, None)];
    for _ in 0..MOST_STEPS {
        let Some((phrase, frame, function)) = waiting.pop() else { break };
        if is_placed[frame] || frames.len() == MOST_FRAMES {
            continue;
        }
        match LocationKind::read(phrase) {
            LocationKind::Alias(name) => waiting.extend(alias(module, name).map(|inner| (inner, frame, function))),
            LocationKind::Named { name, inner } => waiting.extend(inner.map(|it| (it, frame, Some(name.into())))),
            LocationKind::CallSite { callee, caller } => {
                waiting.extend([(caller, is_placed.len(), None), (callee, frame, function)]);
                is_placed.push(false);
            }
            LocationKind::Fused(list) => {
                let first = waiting.len();
                waiting.extend(list.list().take(MOST_FRAMES).map(|part| (part, frame, function.clone())));
                waiting[first..].reverse();
            }
            LocationKind::File { path, line: line @ 1.., column } => {
                let column = column.filter(|&column| column > 0);
                frames.push(SourceFrame { path: path.into(), directory: None, line, column, function });
                is_placed[frame] = true;
            }
            LocationKind::File { .. } | LocationKind::Unknown => {}
        }
    }
    SourceLocation::new(frames)
}

fn alias<'a>(module: Module<'a>, name: &str) -> Option<Phrase<'a>> {
    LocationKind::defined_at(match module.find(name, NameKind::Alias).map(|id| module.definition(id)) {
        Some(alias) => alias.item.text_at(alias.definition.span),
        None => module.text_from_node(names::number(name.strip_prefix("#loc")?)?)?,
    })
}
