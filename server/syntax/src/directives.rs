//! Comments that speak to Cyclens: `cyclens: allow(CODE)`, MLIR's `expected-error`, and lit's `RUN: not`.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::language::Language;
use crate::lexer::{TokenKind, tokens};
use crate::text::{Span, line_end, line_start, next_line};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Directive {
    /// The whole comment.
    pub span: Span,
    pub kind: DirectiveKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DirectiveKind {
    /// `codes` is what stands between the brackets. A trailing comment has code before it on its line.
    Allow { codes: Span, trailing: bool },
    /// `line` is the line on which the error is announced.
    ExpectedError { line: Span },
}

const ALLOW: &str = "cyclens:";
const EXPECTED: &str = "expected-error";

pub(crate) fn read(text: &str, language: Language) -> Vec<Directive> {
    static MARKERS: LazyLock<[Finder; 2]> = LazyLock::new(|| [Finder::new(ALLOW), Finder::new(EXPECTED)]);
    // Metadata has no comment, which is several times quicker to see.
    let first_comment = memchr::memchr3(b';', b'/', b'#', text.as_bytes()).unwrap_or(text.len());
    if MARKERS.iter().all(|marker| marker.find(&text.as_bytes()[first_comment..]).is_none()) {
        return Vec::new();
    }
    let mut directives = Vec::new();
    let mut last_code = 0;
    let mut waiting_for_code = Vec::new();
    for token in tokens(text, language) {
        let start = token.span.start as usize;
        if token.kind != TokenKind::Comment {
            last_code = start;
            if !waiting_for_code.is_empty() {
                let kind = DirectiveKind::ExpectedError { line: line_at(text, start) };
                directives.extend(waiting_for_code.drain(..).map(|span| Directive { span, kind }));
            }
            continue;
        }
        let comment = &text[token.span];
        if let Some(codes) = allowed_codes(comment) {
            let codes = Span::new(start + codes.start as usize, start + codes.end as usize);
            directives.push(Directive {
                span: token.span,
                kind: DirectiveKind::Allow { codes, trailing: !token.starts_line() },
            });
        }
        let Some((_, rest)) = comment.split_once(EXPECTED) else { continue };
        let offset = match rest.trim_start_matches("-re").trim_start().strip_prefix('@') {
            Some(place) if place.starts_with("below") => {
                waiting_for_code.push(token.span);
                continue;
            }
            Some(place) if place.starts_with("above") => last_code,
            Some(place) => moved_by_lines(text, start, place),
            None => start,
        };
        directives
            .push(Directive { span: token.span, kind: DirectiveKind::ExpectedError { line: line_at(text, offset) } });
    }
    directives
}

/// Whether a comment line announces an error on an earlier line, and so belongs to the item before it.
pub(crate) fn points_back(line: &str) -> bool {
    line.trim_start().starts_with("//")
        && line.contains("expected-")
        && (line.contains("@-") || line.contains("@above"))
}

/// What stands between the brackets of a comment's `cyclens: allow(…)`.
pub fn allowed_codes(comment: &str) -> Option<Span> {
    let (_, rest) = comment.split_once(ALLOW)?;
    let codes = rest.trim_start().strip_prefix("allow")?.trim_start().strip_prefix('(')?;
    let start = comment.len() - codes.len();
    Some(Span::new(start, start + codes.find(')')?))
}

fn line_at(text: &str, offset: usize) -> Span {
    Span::new(line_start(text, offset), line_end(text, offset))
}

/// An offset on the line that `+2` or `-1` names.
fn moved_by_lines(text: &str, from: usize, place: &str) -> usize {
    const FARTHEST: usize = 100;
    let digits = place.trim_start_matches(['+', '-']).split(|c: char| !c.is_ascii_digit()).next().unwrap_or("");
    let previous_line = |offset| {
        let before = &text[..line_start(text, offset)];
        before.len().saturating_sub(if before.ends_with("\r\n") { 2 } else { 1 })
    };
    (0..digits.parse().unwrap_or(0).min(FARTHEST))
        .fold(from, |offset, _| if place.starts_with('-') { previous_line(offset) } else { next_line(text, offset) })
}

/// Whether the `RUN:` lines of a lit test expect LLVM's or MLIR's parser or verifier to refuse the text.
///
/// One that reads the whole file and goes on shows that it is well formed, whatever else fails.
pub fn expects_failure(text: &str, language: Language) -> bool {
    if !text.contains("RUN:") {
        return false;
    }
    let comments = tokens(text, language).filter(|token| token.kind == TokenKind::Comment);
    let lines = comments.filter_map(|comment| Some(text[comment.span].split_once("RUN:")?.1.trim_end()));
    let script: String =
        lines.flat_map(|line| line.strip_suffix('\\').map_or([line, ";"], |head| [head, " "])).collect();
    let outcomes = || script.split(['&', ';', '{']).filter_map(outcome);
    outcomes().any(|it| it == Outcome::Refused) && outcomes().all(|it| it != Outcome::Accepted)
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Refused,
    Accepted,
}

/// What a pipeline expects of the text. After a pipe, `not` is about what another tool made of it. Before any other
/// tool, such as `grep`, a linker or a target's validator, it says nothing of whether the IR is well formed.
fn outcome(pipeline: &str) -> Option<Outcome> {
    let all = || pipeline.split('|').next().unwrap_or(pipeline).split_ascii_whitespace();
    let mut words = all().filter(|word| *word != "env" && !word.contains('=') && !word.starts_with('-')).peekable();
    let is_negated = words.next_if_eq(&"not").is_some();
    let mut parts = words.next()?.rsplit('/').next()?.split(|c: char| !c.is_ascii_alphanumeric());
    parts.find(|part| matches!(*part, "llvm" | "mlir" | "opt" | "llc" | "lli" | "clang" | "translate" | "compile"))?;
    // A parser that refuses a text does not crash.
    if is_negated && !all().any(|word| word == "--crash") {
        return Some(Outcome::Refused);
    }
    let is_lenient = |word: &str| word.contains("disable-verify") || word.contains("verify-diagnostics");
    let reads_file = words.any(|word| word.trim_start_matches('<') == "%s");
    (reads_file && !is_negated && !all().any(is_lenient)).then_some(Outcome::Accepted)
}
