//! Edits as people make them, in any language: of a name, a word or a line.

use std::ops::Range;

use cyclens_syntax::{line_end, line_start, next_line};
use fastrand::Rng;

pub type Edit = (Range<usize>, String);

const TYPED: &[&str] =
    &["1", "9", "x", " ", ",", "\n", "=", ":", "(", ")", "{", "}", "[", "\"", "; ", "// ", "%", "^", "é"];

const LINES: &[&str] = &[
    "  add i32 1, 2",
    "  unreachable",
    "  newop",
    "  br label %new\nnew:",
    "new:",
    "  cf.br ^new\n^new:",
    "^new:",
    "  a.scope {\n    %in = a.b\n  }",
    "  %i = a.b",
    "  bb.7:",
    "    RET64",
];

/// The first run of a name's characters after an offset that follows one of some marks.
fn word_after(text: &str, offset: usize, marks: &[char]) -> Option<Range<usize>> {
    let start = offset + text[offset..].find(marks)? + 1;
    Some(start..start + text[start..].find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.')?)
}

/// The name after the next branch, or the next label.
fn target_after(text: &str, offset: usize) -> Option<Range<usize>> {
    let found = ["label %", "^", "%bb."].iter().filter_map(|mark| Some(text[offset..].find(mark)? + mark.len()));
    word_after(text, offset + found.min()? - 1, &['%', '^', '.'])
}

/// Each is relative to the text that the one before it leaves.
pub fn some_edits(text: &str, random: &mut Rng) -> Option<Vec<Edit>> {
    let here = text.floor_char_boundary(random.usize(..text.len()));
    let reach = random.choice([100, 600, text.len()])?;
    let there = text.floor_char_boundary(random.usize(here.saturating_sub(reach)..text.len().min(here + reach)));
    let line = |offset| line_start(text, offset)..next_line(text, offset);
    let before_line = line(here).start..line(here).start;
    let exchange =
        |find: &dyn Fn(usize) -> Option<Range<usize>>| Some(vec![(find(here)?, text[find(there)?].to_owned())]);
    match random.u8(..16) {
        0..3 => exchange(&|offset| word_after(text, offset, &['%'])),
        3..5 => exchange(&|offset| target_after(text, offset)),
        5..7 => exchange(&|offset| word_after(text, offset, &[' '])),
        7 => word_after(text, here, &['%', '^']).map(|name| vec![(name.end..name.end, random.u8(..10).to_string())]),
        8 => Some(vec![(here..here, random.choice(TYPED)?.to_string())]),
        9 => Some(vec![(here..text.floor_char_boundary(here + random.choice([1, 3, 200])?), String::new())]),
        10 => Some(vec![(line(here), String::new())]),
        11 => Some(vec![(before_line, text[line(there)].to_owned())]),
        12 => Some(vec![(before_line, format!("{}\n", random.choice(LINES)?))]),
        13 => {
            let (upper, lower) = (line(here.min(there)), line(here.max(there)));
            let moved = text[lower.clone()].to_owned();
            Some(vec![(lower, String::new()), (upper.start..upper.start, moved)])
        }
        14 => Some(vec![(line(here), text[line(there)].to_owned())]),
        _ => {
            let (copied, start) = (&text[line_start(text, there)..line_end(text, there)], before_line.start);
            let keys = copied.char_indices().take(40).map(|(at, key)| (start + at..start + at, key.to_string()));
            Some([(before_line, "\n".to_owned())].into_iter().chain(keys).collect())
        }
    }
}
