//! The lines of summary that an editor shows above functions and globals.

use std::ops::Range;

use cyclens_db::summary::FlowCounts;
use cyclens_db::{Defined, Snapshot};
use cyclens_ir::wording;
use cyclens_passes::Caption;
use cyclens_split::{Split, SymbolKind};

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
    /// Shows which function and global goes to which part, starting from this one.
    ShowSplit { symbol: String },
    /// Shows what the pass at the lens did to a function, named with no sigil.
    ShowPassDiff { function: String },
}

/// In the order of the text. They come from summaries, so no item is read again.
pub fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    let mut lenses = Vec::new();
    for module in snapshot.modules() {
        lenses.extend(module.functions().filter_map(cycle_lens));
    }
    lenses.extend(Split::new(snapshot, &snapshot.settings.split_by).iter().flat_map(split_lenses));
    lenses.extend(cyclens_passes::captions(snapshot).into_iter().map(pass_lens));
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

fn split_lenses(split: &Split) -> Vec<Lens> {
    let lens = |at: Defined, title, action| Lens { range: at.item.range(at.definition.name), title, action };
    let mut lenses = Vec::new();
    for (part, category) in split.categories().iter().enumerate() {
        for &kernel in &category.entries {
            let action = Action::ShowPart(category.name.clone());
            lenses.push(lens(split.module.definition(kernel), split.holdings(kernel, part), action));
        }
    }
    let others = split.symbols().into_iter().flatten().filter(|&(_, kind)| kind != SymbolKind::Kernel);
    for (symbol, _) in others {
        lenses.push(lens(symbol, split.whereabouts(symbol.id), Action::ShowSplit { symbol: symbol.bare_name() }));
    }
    lenses
}

fn pass_lens(Caption { range, title, function }: Caption) -> Lens {
    Lens { range, title, action: Action::ShowPassDiff { function } }
}
