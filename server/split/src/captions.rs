//! The few words that say what a kernel's part holds, and where a helper or global goes.

use cyclens_db::DefinitionId;
use cyclens_ir::wording::{count, list};

use crate::placement::{Counts, Placement};
use crate::plan::Split;
use crate::uses::Shape;

/// The most parts that a lens names one by one.
const MOST_NAMED: usize = 6;

impl Split<'_> {
    /// What the part of a kernel holds, in a few words.
    pub fn holdings(&self, kernel: DefinitionId, part: usize) -> String {
        self.placement().map_or_else(|_| format!("part {part}"), |placement| kernel_title(placement, kernel, part))
    }

    /// Where a function or global goes, in a few words.
    pub fn whereabouts(&self, id: DefinitionId) -> String {
        self.placement().map(|placement| helper_title(placement, id)).unwrap_or_default()
    }
}

fn kernel_title(placement: &Placement, kernel: DefinitionId, part: usize) -> String {
    let Counts { functions, globals, shared } = placement.counts[part];
    let mut title = format!("part {part}: {}, {}", count(functions, "function"), count(globals, "global"));
    if shared > 0 {
        title += &format!(", {shared} shared with other parts");
    }
    if placement.copies(kernel) == 0 {
        title += "; this kernel is dropped, as its linkage is discardable";
    }
    title
}

fn helper_title(placement: &Placement, id: DefinitionId) -> String {
    let is_declared = !placement.shapes[id as usize].has_body();
    let verb = if is_declared { "declared in" } else { "copied into" };
    match (placement.copies(id), placement.counts.len()) {
        (0, _) if placement.shapes[id as usize] == Shape::Other => {
            "only declared, by each part that names it".to_owned()
        }
        (0, _) => "no part takes it".to_owned(),
        (copies @ ..=MOST_NAMED, _) => {
            let mut parts: Vec<usize> = placement.parts_listing(id).collect();
            parts.sort_unstable();
            format!("{verb} part{} {}", if copies == 1 { "" } else { "s" }, list(parts.iter(), usize::to_string))
        }
        (copies, all) if copies == all => format!("{verb} all {all} parts"),
        (copies, all) => format!("{verb} {copies} of {all} parts"),
    }
}
