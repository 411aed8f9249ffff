//! A diff as people read it.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::LazyLock;

use clap::builder::styling::{AnsiColor, Style};
use cyclens_diff::{Change, Counts, Diff, Line, LoopChange};
use cyclens_ir::wording;

use crate::cli::lines::Places;
use crate::cli::output::{self, Stdout};
use crate::cli::wanted::with_source_name;
use crate::printable::printable;

/// How many unchanged lines stand round a change, unless the user says.
pub const CONTEXT: usize = 3;

const HEADING: Style = Style::new().bold();
const PLACE: Style = AnsiColor::Cyan.on_default();
const LOOP: Style = AnsiColor::Yellow.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

/// The lines of all the offsets in some diffs, on each side.
pub struct LineNumbers([(Places, usize); 2]);

impl LineNumbers {
    /// Each text starts on its line of `first_lines`.
    pub fn new(diffs: &[Diff], texts: [&str; 2], first_lines: [usize; 2]) -> LineNumbers {
        let offsets = diffs.iter().flat_map(|diff| {
            let lines = diff.lines.iter().map(|line| [line.before, line.after]);
            lines.chain(diff.loops.iter().map(LoopChange::offsets)).chain([diff.offsets()])
        });
        LineNumbers(
            [0, 1].map(|side| (Places::new(texts[side], offsets.clone().filter_map(|it| it[side])), first_lines[side])),
        )
    }

    pub fn of(&self, offsets: [Option<usize>; 2]) -> [Option<usize>; 2] {
        [0, 1].map(|side| offsets[side].map(|offset| self.0[side].0.get(offset).line + self.0[side].1 - 1))
    }
}

fn write_styled(out: &mut Stdout, style: Style, text: &str) -> io::Result<()> {
    static HAS_COLOUR: LazyLock<bool> = LazyLock::new(output::has_colour);
    let style = if *HAS_COLOUR { style } else { Style::new() };
    let text = if text.contains('\t') { text.replace('\t', "    ").into() } else { Cow::from(text) };
    writeln!(out, "{style}{}{style:#}", printable(&text))
}

pub fn write_names(out: &mut Stdout, [before, after]: [&str; 2]) -> io::Result<()> {
    write_styled(out, HEADING, &format!("--- {before}"))?;
    write_styled(out, HEADING, &format!("+++ {after}"))
}

/// An empty line, a heading, the loops that changed and the lines.
pub fn write_diff(out: &mut Stdout, diff: &Diff, numbers: &LineNumbers, context: usize) -> io::Result<()> {
    writeln!(out)?;
    write_styled(out, HEADING, &heading(diff))?;
    for change in diff.loops.iter().filter(|_| diff.change == Change::Changed) {
        write_styled(out, LOOP, &describe_loop(change, numbers))?;
    }
    for hunk in diff.hunks(context) {
        let first = [hunk.iter().find_map(|line| line.before), hunk.iter().find_map(|line| line.after)];
        let places =
            numbers.of(first).into_iter().zip(['-', '+']).filter_map(|(line, sign)| Some(format!("{sign}{}", line?)));
        write_styled(out, PLACE, &format!("@@ {} @@", places.collect::<Vec<_>>().join(" ")))?;
        hunk.iter().try_for_each(|line| write_line(out, line))?;
    }
    Ok(())
}

fn write_line(out: &mut Stdout, line: &Line) -> io::Result<()> {
    match line.change {
        Change::Removed => write_styled(out, REMOVED, &format!("-{}", line.text)),
        Change::Added => write_styled(out, ADDED, &format!("+{}", line.text)),
        Change::Same | Change::Changed => {
            const LONGEST: usize = 400;
            let (shown, rest) = line.text.split_at(line.text.floor_char_boundary(LONGEST));
            write_styled(out, Style::new(), &format!(" {shown}{}", if rest.is_empty() { "" } else { "…" }))
        }
    }
}

fn heading(diff: &Diff) -> String {
    let mut title = match diff.spelling.chars().next() {
        None => "Outside any function".to_owned(),
        Some('%' | '$' | '!') => diff.spelling.clone(),
        Some(_) => with_source_name(&format!("@{}", diff.name), &diff.name),
    };
    if !diff.scope.is_empty() {
        title += &format!(" in @{}", diff.scope);
    }
    let counts = diff.counts();
    match diff.change {
        Change::Changed if diff.is_function && counts != Counts::default() => {
            format!("{title}: {}", describe_counts(counts))
        }
        Change::Added | Change::Removed if diff.is_function => {
            format!("{title}: {}, with {}", diff.change.name(), wording::count(counts.added + counts.removed, "op"))
        }
        change => format!("{title}: {}", change.name()),
    }
}

fn describe_counts(Counts { added, removed }: Counts) -> String {
    match (added, removed) {
        (_, 0) => format!("{} added", wording::count(added, "op")),
        (0, _) => format!("{} removed", wording::count(removed, "op")),
        _ => format!("{} added, {removed} removed", wording::count(added, "op")),
    }
}

fn describe_loop(change: &LoopChange, numbers: &LineNumbers) -> String {
    let (title, [before, after]) = (wording::shortened(&change.title), numbers.of(change.offsets()));
    let place = after.map_or_else(|| format!("was on line {}", before.unwrap_or(0)), |line| format!("line {line}"));
    let counts = Some(change.counts).filter(|&counts| counts != Counts::default()).map(describe_counts);
    let what = match (change.before, change.after) {
        (Some((was, _)), Some((is, _))) if was != is => {
            format!("becomes {}", is.name()) + &counts.map_or(String::new(), |it| format!(", {it}"))
        }
        (Some(_), Some(_)) => counts.unwrap_or_else(|| "its blocks changed".to_owned()),
        (None, Some((kind, _))) => format!("new, {}", kind.name()),
        (_, None) => "gone".to_owned(),
    };
    format!("loop {title} ({place}): {what}")
}

pub fn write_summary(out: &mut Stdout, diffs: &[Diff]) -> io::Result<()> {
    let sentence = |is_function: bool, noun: &str| {
        let count = |change| diffs.iter().filter(|it| it.is_function == is_function && it.change == change).count();
        let counts = [Change::Changed, Change::Added, Change::Removed].map(|change| (count(change), change.name()));
        let parts = counts.into_iter().filter(|(count, _)| *count > 0).enumerate().map(|(index, (count, change))| {
            format!("{} {change}", if index == 0 { wording::count(count, noun) } else { count.to_string() })
        });
        Some(parts.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
    };
    let sentences = [sentence(true, "function"), sentence(false, "other definition")];
    writeln!(out, "\n{}.", sentences.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
