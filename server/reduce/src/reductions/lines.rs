//! For text in any language, and for IR that cannot be parsed: a line goes, with the lines indented under it.

use cyclens_syntax::Span;

use crate::form::Form;
use crate::module::Module;
use crate::parts::{Parts, deletion};

/// Deeper groups of lines go with those round them, or not at all.
const DEEPEST: usize = 16;

pub fn outermost(module: &Module) -> Parts<'_> {
    groups(module, |depth| depth == 0)
}

pub fn nested(module: &Module) -> Parts<'_> {
    groups(module, |depth| (1..DEEPEST).contains(&depth))
}

fn groups(module: &Module, is_part: fn(usize) -> bool) -> Parts<'_> {
    let is_parsed = module.form != Form::Lines && module.items.iter().all(|item| item.tree.errors.is_empty());
    let text = if is_parsed { "" } else { &*module.text };
    // The groups that are open, outermost first, each with its indentation.
    let mut open: Vec<(usize, Span)> = Vec::new();
    let (mut groups, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n').chain(["end"]) {
        let (code, span) = (line.trim_start(), Span::new(start, text.len().min(start + line.len())));
        let indent = line.len() - code.len();
        start = span.end as usize;
        if code.is_empty() {
            continue;
        }
        let goes_on = code.starts_with(['{', '}', ')', ']']);
        while let Some((_, group)) = open.pop_if(|(own, _)| *own > indent || *own == indent && !goes_on) {
            groups.extend(is_part(open.len()).then_some((open.len(), group)));
        }
        if open.last().is_none_or(|(own, _)| *own < indent) {
            open.push((indent, span));
        }
        open.iter_mut().take(DEEPEST).for_each(|(_, group)| group.end = span.end);
    }
    groups.sort_by_key(|&(depth, group)| (depth, std::cmp::Reverse(group)));
    Parts::of_changes(groups.into_iter().map(|(_, group)| vec![deletion(group)]).collect())
}
