//! The braces of an MLIR module go, and what it holds stays.

use cyclens_syntax::Span;

use crate::code::layout::dedent;
use crate::module::Module;
use crate::parts::{Parts, deletion};

pub fn braces(module: &Module) -> Parts<'_> {
    let (mut open, mut parts) = (Vec::new(), Vec::new());
    for item in &module.items {
        let tree = &item.tree;
        for brace in &tree.module_braces {
            if let Some(header) = brace.opens {
                // In generic form a label may follow the brace.
                open.push(item.place(header.to(brace.span)));
            } else if let Some(header) = open.pop() {
                // What follows the brace, such as a location, is read as an op of its own.
                let rest = tree.ops.iter().find(|op| op.span.covers(brace.span) || op.span.start == brace.span.end);
                let tail = item.place(rest.map_or(brace.span, |op| brace.span.to(op.span)));
                let inside = Span { start: header.end, end: tail.start };
                let first = inside.end - module.text[inside].trim_start().len() as u32;
                let body = Span { start: first, end: first + module.text[inside].trim().len() as u32 };
                let spans = dedent(&module.text, header.start, body).into_iter().chain([header, tail]);
                parts.push(spans.map(deletion).collect());
            }
        }
    }
    Parts::of_changes(parts)
}
