//! The passes that may have made a change, and their wording.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use cyclens_ir::wording;
use cyclens_syntax::Moment;

use crate::dump::Dump;

#[derive(Debug)]
pub struct Cause {
    /// The dump that shows the change.
    pub shown: Dump,
    /// No earlier dump could have shown it.
    is_first: bool,
    /// It may have been there before, where it could not be seen.
    is_revealed: bool,
    /// The likeliest first.
    suspects: Vec<Dump>,
    /// A pass that turns out, further on in the log, to have run these, and whether it is likelier than they are.
    enclosing: OnceLock<(Dump, bool)>,
    /// A pass with no banner may have run as well.
    has_gap: AtomicBool,
}

impl Cause {
    const UNPRINTED: &str = "an unprinted pass";

    /// Of what the first dump that could show it does.
    pub(crate) fn unknown(shown: &Dump) -> Cause {
        Cause { is_first: true, ..Cause::new(shown, Vec::new()) }
    }

    /// Of a divergent barrier that comes into view though none was copied.
    pub(crate) fn revealed(shown: &Dump) -> Cause {
        Cause { is_revealed: true, ..Cause::new(shown, Vec::new()) }
    }

    pub(super) fn new(shown: &Dump, suspects: Vec<Dump>) -> Cause {
        let (enclosing, has_gap) = Default::default();
        Cause { shown: shown.clone(), is_first: false, is_revealed: false, suspects, enclosing, has_gap }
    }

    pub(crate) fn admit_gap(&self) {
        self.has_gap.store(true, Ordering::Relaxed);
    }

    pub(super) fn enclose_in(&self, pass: &Dump, is_likelier: bool) {
        _ = self.enclosing.set((pass.clone(), is_likelier));
    }

    pub fn is_unknown(&self) -> bool {
        self.is_first
    }

    pub(super) fn dumps(&self) -> impl Iterator<Item = &Dump> {
        let enclosing = |first: bool| self.enclosing.get().filter(|it| it.1 == first).map(|it| &it.0);
        enclosing(true).into_iter().chain(&self.suspects).chain(enclosing(false))
    }

    /// The dump whose banner stands for the cause: the likeliest pass's, if there is one.
    pub fn dump(&self) -> &Dump {
        self.dumps().next().unwrap_or(&self.shown)
    }

    /// Every pass that it may have been, the likeliest first.
    pub fn suspects(&self) -> Vec<&str> {
        let has_gap = self.has_gap.load(Ordering::Relaxed) && self.dumps().next().is_some();
        self.dumps().map(|dump| &*dump.pass).chain(has_gap.then_some(Self::UNPRINTED)).collect()
    }

    /// `GVNPass`, or `GVNPass (or one of 3 other passes)`.
    pub fn label(&self) -> String {
        let pass = wording::shortened(&self.dump().pass);
        match (&self.suspects()[..], self.shown.moment) {
            ([], Moment::Before) if self.is_revealed => format!("the dump before {pass}"),
            ([], _) if self.is_revealed => format!("the dump after {pass}"),
            ([], _) if !self.is_first => format!("{} before {pass}", Self::UNPRINTED),
            ([], Moment::Before) => format!("the first dump, before {pass}"),
            ([], Moment::After) => format!("the first dump, after {pass}"),
            ([], Moment::Start | Moment::Never) => "the input".to_owned(),
            ([_], _) => pass.into_owned(),
            ([_, other], _) => format!("{pass} (or {})", wording::shortened(other)),
            ([_, others @ ..], _) => format!("{pass} (or one of {} other passes)", others.len()),
        }
    }

    /// `brought in by GVNPass`, or `already in the input`.
    pub fn origin(&self) -> String {
        if self.is_revealed {
            return format!("first seen in {}, though no pass copied a barrier there", self.label());
        }
        format!("{} {}", if self.is_first { "already in" } else { "brought in by" }, self.label())
    }
}
