//! Keeps a candidate tidy. In MLIR the indentation also tells where an op of an unknown dialect ends.

use cyclens_edit::layout::indentation;
use cyclens_syntax::{OpId, Span, Tree};

/// With the spaces before it, or with those after it if it is the first on its line.
pub fn with_spaces(text: &str, span: Span) -> Span {
    match indentation(text, span.start) {
        Some(_) => Span::new(span.start as usize, text.len() - text[span.end as usize..].trim_start_matches(' ').len()),
        None => Span::new(text[..span.start as usize].trim_end_matches([' ', '\t']).len(), span.end as usize),
    }
}

pub fn between(first: Span, second: Span) -> Span {
    Span { start: first.end, end: second.start.max(first.end) }
}

/// What starts another line beside an op.
pub fn new_line(tree: &Tree, op: OpId) -> String {
    format!("\n{}", indentation(&tree.text, tree[op].span.start).unwrap_or(""))
}

/// What to delete so that the lines that start within `inner` move left to the column of `outer`.
pub fn dedent(text: &str, outer: u32, inner: Span) -> Vec<Span> {
    let column = |offset| indentation(text, offset).map(str::len);
    let Some((from, to)) = column(outer).zip(column(inner.start)).filter(|(from, to)| from < to) else {
        return Vec::new();
    };
    let later = text[inner].match_indices('\n').map(|(at, _)| inner.start as usize + at + 1);
    let lines = [inner.start as usize - to].into_iter().chain(later);
    let is_indented = |&start: &usize| text[start..].bytes().take(to).all(|byte| byte == b' ' || byte == b'\t');
    lines.filter(is_indented).map(|start| Span::new(start + from, text.len().min(start + to))).collect()
}
