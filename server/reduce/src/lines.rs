//! Cuts for text in any language: a line, with the lines that are indented under it.

use std::ops::Range;

use crate::cuts::{Cuts, Edit};

/// A cut for each group of lines that lies within `depth` others.
pub fn groups(text: &str, depth: usize) -> Cuts<'static> {
    // The groups that are open, outermost first: their indentation and their bytes.
    let mut open: Vec<(usize, Range<usize>)> = Vec::new();
    let (mut cuts, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n').chain(["end"]) {
        let (code, range) = (line.trim_start(), start..text.len().min(start + line.len()));
        let indent = line.len() - code.len();
        start = range.end;
        if code.is_empty() {
            continue;
        }
        let goes_on = code.starts_with(['{', '}', ')', ']']);
        while let Some((_, group)) = open.pop_if(|(own, _)| *own > indent || *own == indent && !goes_on) {
            cuts.extend((open.len() == depth).then(|| vec![Edit::delete(group)]));
        }
        if open.last().is_none_or(|(own, _)| *own < indent) {
            open.push((indent, range.clone()));
        }
        open.iter_mut().take(depth + 1).for_each(|(_, group)| group.end = range.end);
    }
    cuts.reverse();
    Cuts::independent(cuts)
}
