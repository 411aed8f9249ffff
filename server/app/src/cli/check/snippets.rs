//! `--format text`: each finding with the lines that it points at.
//!
//! The renderer's cost grows with the text that it is given, so it gets only the marked lines, cut to a window.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cyclens_db::Severity;
use cyclens_ir::wording;
use cyclens_syntax::{line_end, line_start, next_line};

use super::report::{FileReport, Finding, Mark};
use crate::cli::{input, output};
use crate::printable::printable;

const MOST_RELATED: usize = 8;
/// How many bytes of a line are kept on either side of a mark's start.
const WINDOW: usize = 256;
/// Marks more lines apart than this get separate snippets.
const WIDEST_GAP: usize = 500;

pub fn render(report: &FileReport, text: &str) -> String {
    let renderer = if output::has_colour() { Renderer::styled() } else { Renderer::plain() };
    let name = input::name(Path::new(&*report.path));
    let path = printable(&name);
    let mut groups: Vec<Group> = report.findings.iter().map(|finding| group(finding, &path, text)).collect();
    if report.left_out > 0 {
        let more = wording::count(report.left_out, "more finding");
        groups.push(Group::with_title(
            Level::NOTE.primary_title(format!("{path} has {more}; `--format json` lists them all")),
        ));
    }
    groups.into_iter().map(|group| renderer.render(&[group]) + "\n\n").collect()
}

/// A marked line, or as much of it as is near its first mark.
struct Row<'a> {
    line: usize,
    window: Range<usize>,
    is_cut_left: bool,
    marks: Vec<(&'a Mark, Option<&'a str>)>,
}

fn group<'a>(finding: &'a Finding, path: &'a str, text: &'a str) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let primary = &finding.mark;
    let shown = &finding.related[..finding.related.len().min(MOST_RELATED)];
    let rows = rows(text, primary, shown.iter().filter(|mark| mark.other_file.is_none()));
    let is_near = |a: &Row, b: &Row| !a.is_cut_left && !b.is_cut_left && (1..=WIDEST_GAP).contains(&(b.line - a.line));
    let mut runs: Vec<&[Row]> = rows.chunk_by(is_near).collect();
    let has_primary = |run: &[Row]| run.iter().flat_map(|row| &row.marks).any(|(mark, _)| mark.bytes == primary.bytes);
    runs.sort_by_key(|run| !has_primary(run));

    let mut group = Group::with_title(level.primary_title(&*primary.message).id(finding.code));
    for run in runs {
        let snippet = snippet(text, run, primary);
        // The renderer would count the column from the cut.
        group = if run[0].is_cut_left {
            let start = if has_primary(run) { primary.start } else { run[0].marks[0].0.start };
            group.element(Origin::path(path).line(start.line).char_column(start.column)).element(snippet)
        } else {
            group.element(snippet.path(path))
        };
    }
    for (mark, path) in shown.iter().filter_map(|mark| Some((mark, mark.other_file.as_ref()?))) {
        let note = format!("{path}:{}: {}", mark.start.line, mark.message);
        group = group.element(Level::NOTE.message(printable(&note).into_owned()));
    }
    if let Some(source) = &primary.source {
        group = group.element(Level::NOTE.with_name("source").message(printable(&source.to_string()).into_owned()));
    }
    match finding.related.len() - shown.len() {
        0 => group,
        more => group.element(Level::NOTE.message(format!("and {}", wording::count(more, "more related place")))),
    }
}

fn rows<'a>(text: &str, primary: &'a Mark, related: impl Iterator<Item = &'a Mark>) -> Vec<Row<'a>> {
    // A related mark at the finding's own place lends it its label.
    let mut marks: Vec<_> = related.map(|mark| (mark, Some(&*mark.message))).collect();
    marks.extend(marks.iter().all(|(mark, _)| mark.bytes != primary.bytes).then_some((primary, None)));
    marks.sort_by_key(|(mark, _)| mark.bytes.start);
    let mut rows: Vec<Row> = Vec::new();
    for (mark, label) in marks {
        match rows.last_mut() {
            Some(row) if mark.bytes.start <= row.window.end => row.marks.push((mark, label)),
            _ => {
                let window = window(text, mark.bytes.start);
                let is_cut_left = is_cut(text[..window.start].chars().next_back());
                rows.push(Row { line: mark.start.line, window, is_cut_left, marks: vec![(mark, label)] });
            }
        }
    }
    rows
}

fn window(text: &str, offset: usize) -> Range<usize> {
    let start = text.ceil_char_boundary(offset.saturating_sub(WINDOW));
    let near = &text[start..text.floor_char_boundary(offset + WINDOW)];
    start + line_start(near, offset - start)..start + line_end(near, offset - start)
}

fn is_cut(neighbour: Option<char>) -> bool {
    neighbour.is_some_and(|c| c != '\n' && c != '\r')
}

fn snippet<'a>(text: &str, run: &[Row<'a>], primary: &Mark) -> Snippet<'a, Annotation<'a>> {
    let (mut source, mut annotations) = (String::new(), Vec::new());
    let push_line = |source: &mut String, window: Range<usize>| {
        let cut = if is_cut(text[window.end..].chars().next()) { "..." } else { "" };
        source.extend([&text[window], cut, "\n"]);
    };
    for (index, row) in run.iter().enumerate() {
        // The renderer folds a gap away, unless it is one line.
        match index.checked_sub(1).map(|earlier| (row.line - run[earlier].line - 1, run[earlier].window.end)) {
            Some((1, earlier_end)) => push_line(&mut source, window(text, next_line(text, earlier_end))),
            Some((gap, _)) => source += &"\n".repeat(gap),
            None => source += if row.is_cut_left { "..." } else { "" },
        }
        let place = |offset: usize| source.len() + offset.min(row.window.end) - row.window.start;
        annotations.extend(row.marks.iter().map(|&(mark, label)| {
            let kind = if mark.bytes == primary.bytes { AnnotationKind::Primary } else { AnnotationKind::Context };
            let extent = (mark.end.line > mark.start.line).then(|| format!("to line {}", mark.end.line).into());
            let label = label.map(|label| match &mark.source {
                Some(source) => printable(&format!("{label} ({})", source.place().short())).into_owned().into(),
                None => printable(label),
            });
            kind.span(place(mark.bytes.start)..place(mark.bytes.end)).label(label.or(extent))
        }));
        push_line(&mut source, row.window.clone());
    }
    Snippet::source(source).line_start(run[0].line).annotations(annotations)
}
