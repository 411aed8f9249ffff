//! The lines of summary that an editor shows above functions and globals.

use std::ops::Range;

use crate::module::Defined;
use crate::split::Split;
use crate::summary::FlowCounts;
use crate::{Snapshot, wording};

#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub range: Range<usize>,
    pub title: String,
    pub action: Action,
}

/// What running a lens does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Shows the cycle graph of the function at the lens.
    ShowGraph,
    /// Shows the IR of the part of this category.
    ShowPart(String),
    /// Shows which function and global goes to which part.
    ShowSplit,
    /// Shows what the pass at the lens did to a function, named with no sigil.
    ShowPassDiff { function: String },
}

/// In the order of the text. They come from summaries, so no item is read again.
pub fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    let mut lenses = Vec::new();
    for module in snapshot.modules() {
        lenses.extend(module.functions().filter_map(cycle_lens));
    }
    lenses.extend(Split::new(snapshot, &snapshot.settings.split_by).iter().flat_map(Split::lenses));
    lenses.extend(crate::passes::lenses(snapshot));
    lenses.sort_by_key(|lens| lens.range.start);
    lenses
}

fn cycle_lens(function: Defined) -> Option<Lens> {
    let FlowCounts { cycles, irreducible, depth, .. } = function.definition.counts;
    let irreducible = if irreducible == 0 { "none".to_owned() } else { irreducible.to_string() };
    (cycles > 0).then(|| Lens {
        range: function.item.range(function.definition.name),
        title: format!("{}, depth {depth}, {irreducible} irreducible", wording::count(cycles as usize, "cycle")),
        action: Action::ShowGraph,
    })
}
