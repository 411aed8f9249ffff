//! Rules, and what they find before settings and comments have their say.

use std::str::FromStr;
use std::sync::Arc;

use cyclens_syntax::Span;

/// Ordered from the most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

impl Severity {
    pub const ALL: [Severity; 4] = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];

    pub fn name(self) -> &'static str {
        ["error", "warning", "info", "hint"][self as usize]
    }
}

impl FromStr for Severity {
    type Err = String;

    fn from_str(text: &str) -> Result<Severity, String> {
        let severity = Severity::ALL.into_iter().find(|severity| severity.name() == text);
        severity.ok_or_else(|| format!("`{text}` is not error, warning, info or hint"))
    }
}

#[derive(Debug)]
pub struct Rule {
    pub code: &'static str,
    pub severity: Severity,
    /// Editors fade what it marks.
    pub is_faded: bool,
    /// What it marks can make a tool hang or crash.
    pub predicts_failure: bool,
    /// One sentence on what it finds.
    pub summary: &'static str,
    /// The rest of its page in the manual, in Markdown with no headings: what it breaks, an example, the fix.
    pub documentation: &'static str,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.code == other.code
    }
}

/// A span in one of a module's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemSpan {
    /// Counted from the module's first item.
    pub item: u32,
    pub span: Span,
}

/// `At` is a [`Span`] for a rule that reads one item, and a [`ItemSpan`] for one that reads a module.
#[derive(Clone, Debug)]
pub struct Finding<At = Span> {
    pub rule: &'static Rule,
    /// The rule's own, unless the rule lowers it here.
    pub severity: Severity,
    pub at: At,
    pub message: Arc<str>,
    pub related: Vec<(At, String)>,
    /// The first major version of LLVM in which this no longer trips anything.
    pub fixed_in: Option<u32>,
    /// It is an error that rests on nothing that a dump in a log may leave out.
    pub holds_in_dumps: bool,
}

impl<At> Finding<At> {
    /// More related locations than this help nobody, and make deep nests quadratic.
    pub const MOST_RELATED: usize = 64;

    pub fn related(&mut self, at: At, message: impl Into<String>) -> &mut Self {
        if self.related.len() < Self::MOST_RELATED {
            self.related.push((at, message.into()));
        }
        self
    }

    /// All that it points at.
    pub fn places(&self) -> impl Iterator<Item = At>
    where
        At: Copy,
    {
        self.related.iter().map(|(at, _)| *at).chain([self.at])
    }

    /// A log holds fragments and stray lines, and leaves out what a dump names, so most errors there would be guesses.
    pub fn is_guess_in_a_log(&self) -> bool {
        self.rule.severity == Severity::Error && !self.holds_in_dumps
    }

    pub fn fixed_in(&mut self, version: u32) -> &mut Self {
        self.fixed_in = Some(version);
        self
    }
}

pub struct Findings<At = Span>(Vec<Finding<At>>);

impl<At> Findings<At> {
    pub fn collect(check: impl FnOnce(&mut Findings<At>)) -> Vec<Finding<At>> {
        let mut findings = Findings(Vec::new());
        check(&mut findings);
        findings.0
    }

    pub fn add(&mut self, rule: &'static Rule, at: At, message: impl Into<Arc<str>>) -> &mut Finding<At> {
        self.0.push_mut(Finding {
            rule,
            severity: rule.severity,
            at,
            message: message.into(),
            related: Vec::new(),
            fixed_in: None,
            holds_in_dumps: false,
        })
    }
}
