//! The lenses that say what a kernel's part holds, and where a helper or global goes.

use super::placement::{Counts, Placement};
use super::uses::Shape;
use super::{Split, SymbolKind};
use crate::lenses::{Action, Lens};
use crate::module::{Defined, DefinitionId};
use crate::wording::{count, list};

/// The most parts that a lens names one by one.
const MOST_NAMED: usize = 6;

impl Split<'_> {
    pub(crate) fn lenses(&self) -> Vec<Lens> {
        let placement = self.placement().ok();
        let lens = |at: Defined, title, action| Lens { range: at.item.range(at.definition.name), title, action };
        let mut lenses = Vec::new();
        for (part, category) in self.categories().iter().enumerate() {
            for &kernel in &category.entries {
                let title = placement.map_or_else(|| format!("part {part}"), |it| kernel_title(it, kernel, part));
                lenses.push(lens(self.module.definition(kernel), title, Action::ShowPart(category.name.clone())));
            }
        }
        if let Ok(symbols) = self.symbols() {
            let others = symbols.filter(|&(_, kind)| kind != SymbolKind::Kernel);
            lenses.extend(others.map(|(symbol, _)| lens(symbol, self.whereabouts(symbol.id), Action::ShowSplit)));
        }
        lenses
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
