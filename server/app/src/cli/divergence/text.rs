//! Functions for a reader.

use std::io::{self, Write};

use cyclens_ir::gpu::dependences::Subject;
use cyclens_ir::gpu::why::{self, Reason};
use cyclens_ir::{values, wording};

use super::report::Report;
use crate::cli::wanted::with_source_name;
use crate::printable::printable;

pub struct Printer {
    /// Also the functions in which nothing diverges, and every value.
    shows_all: bool,
    listed: usize,
    uniform: usize,
    not_for_gpu: usize,
}

impl Printer {
    pub fn new(shows_all: bool) -> Printer {
        Printer { shows_all, listed: 0, uniform: 0, not_for_gpu: 0 }
    }

    pub fn function(&mut self, out: &mut impl Write, report: &Report) -> io::Result<()> {
        let lines = match report.asked {
            _ if !report.is_for_gpu => None,
            Some(subject) => Some(explanation(report, subject)),
            None => self.overview(report),
        };
        let Some((summary, lines)) = lines else {
            *if report.is_for_gpu { &mut self.uniform } else { &mut self.not_for_gpu } += 1;
            return Ok(());
        };
        let (name, line) = (&report.function.name, report.listing.line(report.function.anchor));
        let title = format!("{} (line {line}): {summary}", with_source_name(&format!("@{name}"), name));
        writeln!(out, "{}{}", if self.listed == 0 { "" } else { "\n" }, printable(&title))?;
        self.listed += 1;
        lines.iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))
    }

    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        let count = |number| wording::count(number, if self.listed == 0 { "function" } else { "other function" });
        let gap = if self.listed == 0 { "" } else { "\n" };
        if self.uniform > 0 {
            writeln!(out, "{gap}Nothing diverges in {}.", count(self.uniform))
        } else if self.listed == 0 {
            writeln!(out, "No code for a GPU in {}.", count(self.not_for_gpu))
        } else {
            Ok(())
        }
    }

    fn overview(&self, report: &Report) -> Option<(String, Vec<String>)> {
        let (code, tree, divergence) = (report.code, &report.code.tree, &report.divergence);
        let (divergent, forks, nests) =
            (divergence.values(tree), divergence.forks(code), divergence.nests_left_apart(code));
        if divergent.is_empty() && forks.is_empty() && !self.shows_all {
            return None;
        }
        let reason = |subject| Some(Reason { subject, cause: divergence.cause(subject)? });
        let mut lines =
            report.describe(&forks.iter().filter_map(|&op| reason(Subject::Branch(op))).collect::<Vec<_>>());
        for &nest in &nests {
            let line = report.listing.line(code.nest_anchor(nest));
            lines.extend(why::describe_exit(code, divergence, nest, &str::to_owned).map(|text| (line, text)));
        }
        lines.sort_by_key(|&(line, _)| line);
        let mut lines = with_line_numbers(lines);
        let label = |&value| values::label(tree, value);
        let names = match self.shows_all {
            true => divergent.iter().map(label).collect::<Vec<_>>().join(", "),
            false => wording::list(divergent.iter(), label),
        };
        lines.extend((!divergent.is_empty()).then(|| format!("values: {names}")));
        let values = wording::count(divergent.len(), "divergent value");
        let summary =
            why::count_marks(forks.len(), nests.len()).map_or(values.clone(), |marks| format!("{marks}, {values}"));
        Some((summary, lines))
    }
}

fn explanation(report: &Report, subject: Subject) -> (String, Vec<String>) {
    let (tree, chain) = (&report.code.tree, why::chain(&report.divergence, subject));
    let name = why::label(tree, subject, &str::to_owned);
    if chain.is_empty() {
        (format!("{name} is uniform"), vec![why::describe_uniform(tree, &report.divergence, subject, &str::to_owned)])
    } else {
        (format!("{name} is divergent"), with_line_numbers(report.describe(&chain)))
    }
}

fn with_line_numbers(lines: Vec<(usize, String)>) -> Vec<String> {
    lines.into_iter().map(|(line, text)| format!("line {line}: {text}")).collect()
}
