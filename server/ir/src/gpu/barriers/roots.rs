//! Where some divergence starts in a function.

use cyclens_syntax::{Span, Tree};
use foldhash::HashMap;

use crate::gpu::dependences::{Source, Subject};
use crate::gpu::divergence::{Cause, Divergence};
use crate::gpu::why;

#[derive(Clone, Debug)]
pub struct Root {
    pub span: Span,
    pub source: Source,
    /// `%lane is a thread id, from ...`.
    pub description: String,
}

/// Finds the start of each chain of causes, and walks no part of one twice.
pub(super) struct Roots<'a> {
    tree: &'a Tree,
    divergence: &'a Divergence,
    known: HashMap<Subject, why::Reason>,
}

impl<'a> Roots<'a> {
    pub fn new(tree: &'a Tree, divergence: &'a Divergence) -> Roots<'a> {
        Roots { tree, divergence, known: HashMap::default() }
    }

    pub fn of(&mut self, mut subject: Subject) -> Option<Root> {
        let mut walked = Vec::new();
        let (first, source) = loop {
            let reason = self.known.get(&subject).copied();
            let reason = reason.or_else(|| Some(why::Reason { subject, cause: self.divergence.cause(subject)? }))?;
            if let Cause::Source(source) = reason.cause {
                break (reason, source);
            }
            walked.push(std::mem::replace(&mut subject, reason.earlier()?));
        };
        self.known.extend(walked.into_iter().map(|subject| (subject, first)));
        let span = why::anchor(self.tree, first.subject);
        Some(Root { span, source, description: first.describe(self.tree, &str::to_owned) })
    }
}
