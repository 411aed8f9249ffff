//! The messages that come with a line and a column: those of the parsers, and of MLIR's verifier.

use std::ops::Range;

use cyclens_db::Severity;
use cyclens_ir::wording;
use cyclens_rules::Related;
use cyclens_syntax::{Language, line_end};

use super::message::{MOST_MESSAGES, Message};

const KINDS: [(&str, Option<Severity>); 4] = [
    ("error: ", Some(Severity::Error)),
    ("warning: ", Some(Severity::Warning)),
    ("remark: ", Some(Severity::Info)),
    ("note: ", None),
];
const STDIN: &str = "<stdin>";
const SEPARATOR: &str = "// -----";
const LONGEST_MESSAGE: usize = 2000;

/// Lines and columns start at 1, and columns count bytes.
enum Position<'a> {
    Input {
        line: usize,
        column: usize,
    },
    /// MLIR up to 19 counts from the separator on line `first`.
    Chunk {
        first: usize,
        line: usize,
        column: usize,
    },
    /// What an op's `loc(...)` says.
    Source {
        file: &'a str,
        line: usize,
        column: usize,
    },
    Unknown,
}

pub fn read(stderr: &str, text: &str, language: Language) -> Vec<Message> {
    let lines: Vec<&str> = stderr.lines().collect();
    // The user's own line is shown above each caret, and may look like anything.
    let is_caret = |line: &&str| line.contains('^') && line.bytes().all(|byte| b" \t~^".contains(&byte));
    let spoken = (0..lines.len()).filter(|index| !lines.get(index + 1).is_some_and(is_caret)).map(|index| lines[index]);
    let starts: Vec<usize> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut messages: Vec<Message> = Vec::new();
    for (position, severity, words) in spoken.filter_map(parse).take(MOST_MESSAGES) {
        let range = position.find(text, &starts);
        match (severity, messages.last_mut().zip(range.clone())) {
            (Some(severity), _) => {
                let words = &words[..words.floor_char_boundary(LONGEST_MESSAGE)];
                let message = messages.push_mut(Message::new(text, range, severity, words));
                message.scope = widened(message, text, language);
            }
            (None, Some((noted, range))) => {
                noted.diagnostic.related.push(Related { range, message: wording::shortened(words).into() });
            }
            (None, None) => {}
        }
    }
    messages
}

/// `PLACE: KIND: WORDS`, or for Machine IR `KIND: PLACE: WORDS`. A note has no severity.
fn parse(line: &str) -> Option<(Position<'_>, Option<Severity>, &str)> {
    let mut kinds: Vec<_> =
        KINDS.iter().filter_map(|&(kind, severity)| Some((line.split_once(kind)?, severity))).collect();
    kinds.sort_by_key(|((before, _), _)| before.len());
    kinds.into_iter().find_map(|((before, after), severity)| {
        let (place, words) =
            if after.starts_with(STDIN) { after.split_once(": ")? } else { (before.strip_suffix(": ")?, after) };
        Some((Position::parse(place)?, severity, words.trim()))
    })
}

impl Position<'_> {
    fn parse(place: &str) -> Option<Position<'_>> {
        let location = place.strip_prefix("loc(");
        let numbered = || {
            let mut fields = location.unwrap_or(place).trim_end_matches(')').rsplitn(3, ':');
            let (column, line, file) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?, fields.next()?);
            let file = file.trim_matches('"');
            Some(match file.strip_suffix(" offset ").and_then(|split| split.rsplit_once(':')?.1.parse().ok()) {
                Some(first) => Position::Chunk { first, line, column },
                None if file.ends_with(STDIN) || file == "-" => Position::Input { line, column },
                None => Position::Source { file, line, column },
            })
        };
        numbered().or((location.is_some() || place.starts_with("<unknown>")).then_some(Position::Unknown))
    }

    fn find(&self, text: &str, starts: &[usize]) -> Option<Range<usize>> {
        let start_of = |line: usize| starts.get(line.checked_sub(1)?).copied();
        let (start, column) = match *self {
            Position::Input { line, column } => (start_of(line)?, column),
            Position::Chunk { first, line: 1, column } => {
                let start = start_of(first)?;
                (
                    start + text[start..line_end(text, start)].find(SEPARATOR).map_or(0, |at| at + SEPARATOR.len()),
                    column,
                )
            }
            Position::Chunk { first, line, column } => (start_of(first.checked_add(line)?.checked_sub(1)?)?, column),
            Position::Source { file, line, column } => return mention(text, &format!("\"{file}\":{line}:{column})")),
            Position::Unknown => return None,
        };
        // The blanks that a line starts with may stand for a byte-order mark, which has no columns inside it.
        let line = &text[start..line_end(text, start)];
        let start =
            start + line.floor_char_boundary(column.saturating_sub(1).max(line.len() - line.trim_start().len()));
        let word = text[start..].chars().take(100).take_while(|&c| !c.is_whitespace() && !",()".contains(c));
        Some(start..start + word.map(char::len_utf8).sum::<usize>())
    }
}

/// Where a location is written, if in one place only; for an alias, its use if there is only one.
fn mention(text: &str, location: &str) -> Option<Range<usize>> {
    let only = |needle: &str| {
        let mut starts = text.match_indices(needle).map(|(start, _)| start);
        starts.next().filter(|_| starts.next().is_none()).map(|start| start..start + needle.len() - 1)
    };
    let written = only(location)?;
    let alias = text[..written.start].strip_suffix(" = loc(").and_then(|before| before.rsplit('\n').next());
    Some(alias.and_then(|alias| only(&format!("{})", alias.trim()))).unwrap_or(written))
}

/// A parser points at either side of a gap, so a message at the edge of its line may be about the code beyond.
fn widened(Message { diagnostic, scope }: &Message, text: &str, language: Language) -> Range<usize> {
    let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with(language.comment_marker());
    let reach = |lines: &mut dyn Iterator<Item = &str>| {
        let mut length = 0;
        for line in lines {
            length += line.len();
            if is_code(line) {
                break;
            }
        }
        length
    };
    let Range { mut start, mut end } = *scope;
    if !is_code(&text[start..diagnostic.range.start]) {
        start -= reach(&mut text[..start].split_inclusive('\n').rev());
    }
    if !is_code(&text[diagnostic.range.start..end]) {
        end += reach(&mut text[end..].split_inclusive('\n')).saturating_sub(1);
    }
    start..end
}
