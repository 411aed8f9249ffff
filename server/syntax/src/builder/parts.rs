//! The parts of a split-file test that are not IR.

use crate::boundary::{boundary_kind, part_name};
use crate::language::Language;
use crate::text::{line_head, next_line};

/// Where reading goes on after the line of a part, which holds `offset`: at the line break before the next part if
/// this one's first line of code is none of the language.
pub(super) fn end_of_foreign_part(text: &str, offset: usize, language: Language) -> Option<usize> {
    let starts = std::iter::successors(Some(offset), |&line| Some(next_line(text, line))).skip(1);
    let mut lines = starts.take_while(|&line| line < text.len()).map(|line| (line, line_head(text, line).trim_start()));
    let is_comment = |head: &str| head.is_empty() || head.starts_with(language.comment_marker());
    let (_, first) = lines.find(|(_, head)| boundary_kind(head, language).is_some() || !is_comment(head))?;
    if boundary_kind(first, language).is_some() || may_be_code(first, language) {
        return None;
    }
    let end = lines.find(|(_, head)| part_name(head).is_some()).map_or(text.len(), |(line, _)| line);
    Some(end - usize::from(text[..end].ends_with(['\n', '\r'])))
}

fn may_be_code(line: &str, language: Language) -> bool {
    let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let has_equals = rest.trim_start().starts_with('=');
    match language {
        Language::Mir => line.starts_with("---"),
        Language::Llvm => {
            matches!(word, "define" | "declare" | "target" | "source_filename" | "attributes")
                || line.starts_with("module asm")
                || word.starts_with(['@', '!', '%', '$', '^']) && has_equals
        }
        Language::Mlir => {
            let is_op_name = word.starts_with(|c: char| c.is_ascii_alphabetic())
                && word.trim_end_matches('.').contains('.')
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "._$".contains(c));
            word.starts_with(['#', '!']) && has_equals
                || word.starts_with(['%', '}'])
                || word.starts_with('"') && word.contains("\"(")
                || word == "module" && (rest.is_empty() || rest.contains('{'))
                || is_op_name && !has_equals
        }
    }
}
