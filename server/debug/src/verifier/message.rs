//! One thing that a verifier says.

use std::ops::Range;

use cyclens_db::{Rule, Severity, Snapshot};
use cyclens_ir::wording;
use cyclens_rules::Diagnostic;
use cyclens_syntax::{line_end, line_start};

pub const MOST_MESSAGES: usize = 200;

pub static RULE: Rule = Rule {
    code: "verifier",
    severity: Severity::Error,
    is_faded: false,
    predicts_failure: false,
    summary: "Your own verifier reports it.",
    documentation: "The message is that of the command given with `--verifier`, or in the setting `verifier`.",
};

#[derive(Clone, Debug)]
pub struct Message {
    pub diagnostic: Diagnostic,
    /// A finding of ours in these bytes is about the same fault.
    pub(super) scope: Range<usize>,
}

impl Message {
    /// With no range it stands at the top, and may be about any part of the text.
    pub fn new(text: &str, range: Option<Range<usize>>, severity: Severity, message: &str) -> Message {
        let scope = range.as_ref().map_or(0..text.len(), |at| line_start(text, at.start)..line_end(text, at.end));
        let (range, message) = (range.unwrap_or_default(), message.into());
        Message { diagnostic: Diagnostic { rule: &RULE, severity, range, message, related: Vec::new() }, scope }
    }

    /// Whether it tells of a fault that one of our own findings already does.
    pub fn repeats(&self, own: &[Diagnostic], snapshot: &Snapshot) -> bool {
        let is_in_scope = |range: &Range<usize>| range.start <= self.scope.end && self.scope.start <= range.end;
        let item = |at: &Diagnostic| snapshot.item_at(at.range.start);
        let module = |at: &Diagnostic| item(at).map(|item| snapshot.module_of(item).first_item().index);
        let theirs = &self.diagnostic;
        let is_same_fault = |own: &Diagnostic| {
            let Diagnostic { rule, range, related, .. } = own;
            let is_told_elsewhere = match rule.code {
                // What a parser says past one follows from it.
                "syntax-error" => range.start <= theirs.range.start && module(own) == module(theirs),
                // MLIR tells of these at the function.
                "missing-terminator" | "branch-to-entry" => {
                    item(own).map(|it| it.index) == item(theirs).map(|it| it.index)
                }
                _ => false,
            };
            is_told_elsewhere || is_in_scope(range) || related.iter().any(|related| is_in_scope(&related.range))
        };
        let mut refusals =
            own.iter().filter(|own| own.rule.severity == Severity::Error || own.rule.code == "unknown-word");
        matches!(theirs.severity, Severity::Error | Severity::Hint) && refusals.any(is_same_fault)
    }
}

/// The lines before a crash's backtrace.
pub fn own_words(stderr: &str) -> impl Iterator<Item = &str> {
    stderr.lines().take_while(|line| !line.starts_with("PLEASE ") && !line.starts_with("Stack dump:"))
}

pub fn excerpt<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.take(6).map(wording::shortened).collect::<Vec<_>>().join("\n")
}

/// Whether two pieces of code differ in nothing but their spacing.
pub fn is_same_code(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|code| code.bytes().filter(|byte| !byte.is_ascii_whitespace()));
    a.eq(b)
}
