//! A machine function as a log prints it, from `# Machine code for function` to `# End machine code`.

use super::function::{Form, Function};
use super::lines::{horizon, lines};
use crate::boundary::{Boundary, boundary_kind};
use crate::language::Language;
use crate::text::{Span, Text, line_head, line_start};
use crate::tree::Tree;

pub(crate) const OPENING: &str = "# Machine code for function ";
const CLOSING: &str = "# End machine code";

/// Reads the item that `text` starts with, if it is such a function, with or without a banner before it.
///
/// Whatever the compiler wrote after the function belongs to the item, and is not read.
pub(crate) fn read_item(text: &Text) -> Option<Tree> {
    let (boundary, opening) = start(text)?;
    let mut function = Function::new(text, Form::Dump, opening.start as usize);
    function.out.tree.boundary = boundary;
    // The name may hold colons. The properties after it hold none.
    let name = text[opening.range()][OPENING.len()..].rsplit_once(':').map_or("", |(name, _)| name);
    let name_start = opening.start as usize + OPENING.len();
    function.set_name(Span::new(name_start, name_start + name.len()));
    function.cover(opening);
    let (mut is_closed, mut stop) = (false, None);
    for line in lines(text, opening.end as usize) {
        let content = &text[line.range()];
        if content.starts_with(OPENING) || boundary_at(text, line).is_some() {
            stop = Some(line);
            break;
        }
        if is_closed {
            continue;
        }
        let code = without_slot_index(content);
        let code_span = Span { start: line.end - code.len() as u32, end: line.end };
        if content.starts_with(CLOSING) {
            is_closed = true;
            function.cover(line);
        } else if function.has_block() || code.starts_with("bb.") {
            function.code(code_span);
        } else if content.contains("%bb.") || content.starts_with("Function Live Ins") {
            function.property(line);
        }
    }
    if !is_closed {
        function.error(opening, format!("This function is cut off: no `{CLOSING}` follows it."));
    }
    let length = stop.map_or(text.len(), |line| line_start(text, line.start as usize));
    Some(function.finish(length, horizon(text, stop)))
}

fn start(text: &str) -> Option<(Option<Boundary>, Span)> {
    // This runs before every item of LLVM IR, so it first looks at no more than a byte of most.
    let first = text.trim_start_matches(['\u{feff}', '\n', '\r']).bytes().next()?;
    let mut lines = lines(text, 0).take_while(|_| matches!(first, b'#' | b'*' | b';'));
    let first = lines.next()?;
    let boundary = boundary_at(text, first);
    let opening = if boundary.is_some() { lines.next()? } else { first };
    text[opening].starts_with(OPENING).then_some((boundary, opening))
}

fn boundary_at(text: &str, line: Span) -> Option<Boundary> {
    let head = text[line].starts_with(['#', '*', ';']).then(|| line_head(text, line.start as usize))?;
    boundary_kind(head, Language::Llvm).map(|kind| Boundary { kind, span: line })
}

/// Drops the `16B` that stands before each line while live intervals exist.
fn without_slot_index(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix('B').filter(|_| rest.len() < line.len()).unwrap_or(line).trim_ascii_start()
}
