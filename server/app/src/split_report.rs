//! A split as both fronts give it: rows for JSON, and a table for people.

use cyclens_db::{Defined, DefinitionId};
use cyclens_ir::wording;
use cyclens_split::{Reason, Refusal, Split, SymbolKind};
use serde::Serialize;

use crate::printable::printable;

/// A longer name sticks out of its column, so that one mangled name does not widen every row.
const WIDEST_COLUMN: usize = 48;

#[derive(Serialize)]
pub struct PartRow {
    index: usize,
    category: String,
    entries: Vec<String>,
    functions: Vec<String>,
    globals: Vec<String>,
}

#[derive(Serialize)]
pub struct ReasonRow {
    index: usize,
    category: String,
    chain: Vec<String>,
    reason: String,
}

pub fn part_rows(split: &Split) -> Result<Vec<PartRow>, Refusal> {
    let names = |ids: &[DefinitionId]| ids.iter().map(|&id| split.module.definition(id).bare_name()).collect();
    let parts = split.categories().iter().zip(split.contents()?).enumerate();
    let rows = parts.map(|(index, (category, contents))| PartRow {
        index,
        category: category.name.clone(),
        entries: names(&category.entries),
        functions: names(&contents.functions),
        globals: names(&contents.globals),
    });
    Ok(rows.collect())
}

pub fn reason_rows(split: &Split, reasons: Vec<Reason>) -> Vec<ReasonRow> {
    let row = |Reason { part, chain, reason }| ReasonRow {
        index: part,
        category: split.categories()[part].name.clone(),
        chain: chain.into_iter().map(Defined::bare_name).collect(),
        reason,
    };
    reasons.into_iter().map(row).collect()
}

/// A part's category as people read it.
pub fn category_label(split: &Split, part: usize) -> String {
    let name = &split.categories()[part].name;
    if name.is_empty() { "(none)".to_owned() } else { wording::shortened(name).into_owned() }
}

/// A table of the parts, and one of where each helper and global goes. Each row is short whatever the module.
pub fn tables(split: &Split) -> Result<String, Refusal> {
    let parts = split.counts()?.iter().zip(split.categories()).enumerate().map(|(part, (counts, category))| {
        let [index, kernels, functions, globals, shared] =
            [part, category.entries.len(), counts.functions, counts.globals, counts.shared].map(|n| n.to_string());
        [index, category_label(split, part), kernels, functions, globals, shared]
    });
    let mut text = table(["part", "category", "kernels", "functions", "globals", "shared"], parts);
    let helpers = split.symbols()?.filter(|&(_, kind)| kind != SymbolKind::Kernel);
    let mut helpers =
        helpers.map(|(it, kind)| [it.label(), kind.name().to_owned(), split.whereabouts(it.id)]).peekable();
    if helpers.peek().is_some() {
        text = text + "\n" + &table(["symbol", "kind", "where"], helpers);
    }
    Ok(text)
}

fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let printable_row = |row: [String; N]| row.map(|cell| printable(&cell).into_owned());
    let rows: Vec<_> = std::iter::once(headings.map(str::to_owned)).chain(rows.map(printable_row)).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN)
    });
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
