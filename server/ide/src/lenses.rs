//! The lines of summary that an editor shows above functions and globals.

use std::ops::Range;

use cyclens_db::module::gpu;
use cyclens_db::summary::FlowCounts;
use cyclens_db::{Defined, Module, Snapshot};
use cyclens_ir::gpu::why;
use cyclens_ir::wording;
use cyclens_passes::PassChange;
use cyclens_split::{Split, SymbolKind};

use crate::run_lines::{RunLine, run_lines};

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
    /// Goes to the next pass that changed cycles.
    NextChange,
    /// Runs this command, in which `%s` is the file, to find out why it hangs.
    FindHang(String),
    /// Reduces the file while this command fails in the same way.
    Reduce(String),
}

/// In the order of the text. They come from summaries, so only code for a GPU is read again, and that once.
pub fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    let mut lenses = Vec::new();
    for module in snapshot.modules() {
        lenses.extend(module.functions().filter_map(cycle_lens));
        let for_gpu = gpu::items(module).flat_map(|item| module.definitions_in(item));
        lenses.extend(for_gpu.filter_map(|function| divergence_lens(module, function)));
    }
    lenses.extend(Split::new(snapshot, &snapshot.settings.split_by).iter().flat_map(split_lenses));
    if snapshot.is_log() {
        lenses = of_log(snapshot, lenses);
    } else {
        lenses.extend(run_lines(snapshot).into_iter().flat_map(run_lenses));
    }
    lenses.sort_by_key(|lens| lens.range.start);
    lenses
}

/// Adds those of the passes, and keeps the most telling: a log repeats each function hundreds of times.
fn of_log(snapshot: &Snapshot, of_functions: Vec<Lens>) -> Vec<Lens> {
    const MOST: usize = 1000;
    let mut of_passes = cyclens_passes::changes(snapshot);
    of_passes.sort_by_key(|change| !change.gains_irreducible);
    let (total, changes_left_out) = (of_passes.len() + of_functions.len(), of_passes.len().saturating_sub(MOST));
    let rest = (total > MOST).then(|| {
        let changes = match changes_left_out {
            0 => "Every change to cycles has its own".to_owned(),
            count => format!("{count} are changes to cycles, which Next Change and `cyclens passes` reach"),
        };
        let title = format!("{} more lenses are not shown. {changes}", total - MOST);
        Lens { range: 0..0, title, action: Action::NextChange }
    });
    rest.into_iter().chain(of_passes.into_iter().map(pass_lens).chain(of_functions).take(MOST)).collect()
}

fn run_lenses(RunLine { range, command }: RunLine) -> [Lens; 2] {
    [
        Lens { range: range.clone(), title: "Find out why it hangs".into(), action: Action::FindHang(command.clone()) },
        Lens { range, title: "Reduce".into(), action: Action::Reduce(command) },
    ]
}

fn cycle_lens(function: Defined) -> Option<Lens> {
    let FlowCounts { cycles, irreducible, depth, .. } = function.counts();
    let irreducible = if irreducible == 0 { "none".to_owned() } else { irreducible.to_string() };
    (cycles > 0).then(|| Lens {
        range: function.item.range(function.definition.name),
        title: format!("{}, depth {depth}, {irreducible} irreducible", wording::count(cycles as usize, "cycle")),
        action: Action::ShowGraph,
    })
}

fn divergence_lens(module: Module, function: Defined) -> Option<Lens> {
    let marks = gpu::divergence::marks(module, function)?;
    let title = why::count_marks(marks.forks.len(), marks.exits.len())?;
    Some(Lens { range: function.item.range(function.definition.name), title, action: Action::ShowGraph })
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

fn pass_lens(PassChange { lens: range, title, function, .. }: PassChange) -> Lens {
    Lens { range, title, action: Action::ShowPassDiff { function } }
}
