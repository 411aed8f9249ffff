//! The text that `cyclens patterns` prints: a table of the patterns, and then each ring.

use std::io::{self, Write};

use cyclens_ir::wording;
use cyclens_patterns::Verdict;
use cyclens_patterns::drr::{Driver, DrrFile};
use cyclens_rules::data_flow::rewrite_loop::drr::{outcome, ring_name};

use super::Place;
use crate::printable::printable;

/// A longer cell pushes the rest of its own row aside.
const WIDEST_COLUMN: usize = 48;

pub fn write(out: &mut impl Write, file: &DrrFile, places: &[Place], name: &str) -> io::Result<()> {
    for run in Vec::from_iter(places.iter().enumerate()).chunk_by(|a, b| a.1.path == b.1.path) {
        writeln!(out, "{}", printable(&run[0].1.path))?;
        write_table(out, file, run)?;
        writeln!(out)?;
    }
    for ring in &file.rings {
        writeln!(out, "{}: {}", ring.verdict.name(), printable(&ring_name(file, ring)))?;
        writeln!(out, "  {}", printable(&outcome(file, ring)))?;
        if ring.verdict != Verdict::Guarded {
            writeln!(out, "  It starts on:")?;
            ring.example.lines().try_for_each(|line| writeln!(out, "    {}", printable(line)))?;
        }
        writeln!(out)?;
    }
    if let (Driver::Bounded, Some(cpp)) = (file.usage.driver, &file.usage.file) {
        writeln!(out, "{} runs these patterns with a driver that bounds recursion.", printable(cpp))?;
    }
    let rings = if file.rings.is_empty() { "no ring".to_owned() } else { wording::count(file.rings.len(), "ring") };
    writeln!(out, "{} has {} and {rings}.", printable(name), wording::count(places.len(), "pattern"))
}

fn write_table(out: &mut impl Write, file: &DrrFile, patterns: &[(usize, &Place)]) -> io::Result<()> {
    let row = |&(index, place): &(usize, &Place)| {
        let pattern = &file.set.patterns[index];
        let cells = [
            place.line.to_string(),
            pattern.name.as_deref().unwrap_or("(anonymous)").to_owned(),
            pattern.benefit.to_string(),
            file.set.root(index).map_or("?", |op| &op.label).to_owned(),
            file.set.creates(index).map(|op| &*op.label).collect::<Vec<_>>().join(", "),
        ];
        cells.map(|cell| printable(&cell).into_owned())
    };
    let heading = ["line", "pattern", "benefit", "matches", "creates"].map(str::to_owned);
    let rows: Vec<[String; 5]> = [heading].into_iter().chain(patterns.iter().map(row)).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let [a, b, c, d] = [0, 1, 2, 3].map(width);
    for [line, name, benefit, root, creates] in &rows {
        writeln!(out, "{}", format!("  {line:>a$}  {name:b$}  {benefit:>c$}  {root:d$}  {creates}").trim_end())?;
    }
    Ok(())
}
