//! `--format text`: each finding with the lines that it points at.
//!
//! The renderer's cost grows with the text that it is given, so it gets only the marked lines, cut to a window.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cyclens_analysis::syntax::{line_end, line_start};
use cyclens_analysis::{Severity, wording};

use super::report::{FileReport, Finding, Mark};
use crate::cli::output::{self, printable};

const MOST_RELATED: usize = 8;
/// How many bytes of a line are kept on either side of a mark's start.
const WINDOW: usize = 160;

pub fn render(report: &FileReport, text: &str) -> String {
    let renderer = if output::has_colour() { Renderer::styled() } else { Renderer::plain() };
    let path = if &*report.path == "-" { "<stdin>".into() } else { printable(&report.path) };
    let mut groups: Vec<Group> = report.findings.iter().map(|finding| group(finding, &path, text)).collect();
    if report.left_out > 0 {
        let more = wording::count(report.left_out, "more finding");
        groups.push(Group::with_title(
            Level::NOTE.primary_title(format!("{path} has {more}; `--format json` lists them all")),
        ));
    }
    groups.into_iter().map(|group| renderer.render(&[group]) + "\n\n").collect()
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
    // A related mark at the finding's own place lends it its label.
    let mut marks: Vec<(&Mark, Option<&str>)> = shown.iter().map(|mark| (mark, Some(&*mark.message))).collect();
    if shown.iter().all(|mark| mark.bytes != primary.bytes) {
        marks.push((primary, None));
    }
    marks.sort_by_key(|(mark, _)| mark.bytes.start);

    let origin = Origin::path(path).line(primary.start.line).char_column(primary.start.column);
    let mut group = level.primary_title(&*primary.message).id(finding.code).element(origin);
    let mut rest = &marks[..];
    while let [(first, _), ..] = rest {
        let window = window(text, first.bytes.start);
        let (together, later) = rest.split_at(rest.partition_point(|(mark, _)| mark.bytes.start <= window.end));
        group = group.element(snippet(text, window, together, primary));
        rest = later;
    }
    match finding.related.len() - shown.len() {
        0 => group,
        more => group.element(Level::NOTE.message(format!("and {}", wording::count(more, "more related place")))),
    }
}

/// The line that holds `offset`, or as much of it as is near.
fn window(text: &str, offset: usize) -> Range<usize> {
    let start = text.ceil_char_boundary(offset.saturating_sub(WINDOW));
    let near = &text[start..text.floor_char_boundary(offset + WINDOW)];
    start + line_start(near, offset - start)..start + line_end(near, offset - start)
}

fn snippet<'a>(
    text: &str,
    window: Range<usize>,
    marks: &[(&Mark, Option<&'a str>)],
    primary: &Mark,
) -> Snippet<'a, Annotation<'a>> {
    let cut = |neighbour: Option<char>| if neighbour.is_none_or(|c| c == '\n' || c == '\r') { "" } else { "..." };
    let (before, after) = (cut(text[..window.start].chars().next_back()), cut(text[window.end..].chars().next()));
    let place = |offset: usize| before.len() + offset.min(window.end) - window.start;
    let annotations = marks.iter().map(|&(mark, label)| {
        let kind = if mark.bytes == primary.bytes { AnnotationKind::Primary } else { AnnotationKind::Context };
        let extent = (mark.end.line > mark.start.line).then(|| format!("to line {}", mark.end.line).into());
        kind.span(place(mark.bytes.start)..place(mark.bytes.end)).label(label.map(printable).or(extent))
    });
    let source = format!("{before}{}{after}", &text[window.clone()]);
    Snippet::source(source).line_start(marks[0].0.start.line).annotations(annotations)
}
