//! How the text round a fix is laid out, so that what the fix writes looks the same.

use cyclens_syntax::{BlockId, Span, Tree, line_end, line_start, next_line};

const BLANKS: [char; 3] = [' ', '\t', '\u{feff}'];

/// The line break that a text uses first.
pub fn line_break(text: &str) -> &str {
    Some(&text[line_end(text, 0)..next_line(text, 0)]).filter(|found| !found.is_empty()).unwrap_or("\n")
}

/// The space before an offset, if nothing else is before it on its line.
pub fn indentation(text: &str, offset: u32) -> Option<&str> {
    let before = &text[..offset as usize];
    let code = before.trim_end_matches(BLANKS);
    (code.is_empty() || code.ends_with(['\n', '\r'])).then(|| before[code.len()..].trim_start_matches('\u{feff}'))
}

/// The rest of the line from an offset, if it holds no code.
pub fn rest_of_line(tree: &Tree, offset: u32) -> Option<Span> {
    let rest = tree.text[offset as usize..].trim_start_matches(BLANKS);
    let is_free = rest.is_empty() || rest.starts_with(['\n', '\r']) || rest.starts_with(tree.language.comment_marker());
    is_free.then(|| Span::new(offset as usize, line_end(&tree.text, offset as usize)))
}

/// The lines of a span with their last line break, if they hold no other code.
pub fn own_lines(tree: &Tree, span: Span) -> Option<Span> {
    let start = span.start as usize - indentation(&tree.text, span.start)?.len();
    Some(Span::new(start, next_line(&tree.text, rest_of_line(tree, span.end)?.end as usize)))
}

/// The line before the one that starts at `line`, with its line break.
pub fn previous_line(text: &str, line: u32) -> Option<Span> {
    let before = &text[..line as usize];
    let content = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(['\n', '\r']))?;
    Some(Span::new(line_start(text, content.len()), before.len()))
}

/// How a block is indented, and whether a blank line sets it off.
pub struct BlockStyle {
    pub label: String,
    pub op: String,
    pub is_set_off: bool,
}

impl BlockStyle {
    pub fn of(tree: &Tree, block: BlockId) -> BlockStyle {
        let label = tree[block].label.and_then(|label| indentation(&tree.text, tree[label].span.start)).unwrap_or("");
        let op = tree.ops_of(block).next().and_then(|op| indentation(&tree.text, tree[op].span.start));
        let gap = gap_before(tree, block);
        let lines = std::iter::successors(Some(gap.start as usize), |&at| {
            Some(next_line(&tree.text, at)).filter(|&next| next < gap.end as usize)
        });
        let is_set_off = lines.skip(1).any(|at| tree.text[at..line_end(&tree.text, at)].trim().is_empty());
        BlockStyle { label: label.to_owned(), op: op.map_or_else(|| format!("{label}  "), str::to_owned), is_set_off }
    }
}

/// From the end of the block before, or from the region's brace, to the start of a block.
pub fn gap_before(tree: &Tree, block: BlockId) -> Span {
    let block = &tree[block];
    let before = block.index.checked_sub(1).map(|index| tree[tree.blocks_of(block.region)[index as usize]].span.end);
    Span { start: before.unwrap_or(tree[block.region].span.start).min(block.span.start), end: block.span.start }
}
