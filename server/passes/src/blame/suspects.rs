//! The passes that have run on something since it was last printed in full.

use cyclens_syntax::Moment;

use super::cause::Cause;
use crate::dump::Dump;

/// The likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likelihood {
    /// The log shows its work, if not all of it.
    Seen,
    /// It ran, and nothing of its result was printed.
    Unprinted,
    /// The next full print follows it.
    Printed,
    /// What the log shows of its work looks as it did, or it may have run on something else.
    Remote,
}

/// Each pass once, in the order in which they first ran.
#[derive(Clone, Default)]
pub(crate) struct Suspects(Vec<(Dump, Likelihood)>);

impl Suspects {
    /// Far more than any pipeline has different passes.
    const MOST: usize = 512;

    pub fn add(&mut self, dump: &Dump, likelihood: Likelihood) {
        match self.0.iter().position(|(known, _)| known.pass == dump.pass) {
            Some(index) if likelihood < self.0[index].1 => self.0[index] = (dump.clone(), likelihood),
            None if self.0.len() < Self::MOST => self.0.push((dump.clone(), likelihood)),
            _ => {}
        }
    }

    /// The same, but a pass that ran before moves to the end, so that [`Suspects::add_since`] finds it.
    pub fn add_latest(&mut self, dump: &Dump, likelihood: Likelihood) {
        self.0.retain(|(known, _)| known.pass != dump.pass);
        self.add(dump, likelihood);
    }

    /// Takes those of `others` that ran at or after a position.
    pub fn add_since(&mut self, others: &Suspects, position: usize) {
        let since = others.0.iter().filter(|(dump, _)| dump.position >= position);
        since.for_each(|(dump, likelihood)| self.add(dump, *likelihood));
    }

    pub fn add_cause(&mut self, cause: &Cause, likelihood: Likelihood) {
        cause.dumps().for_each(|dump| self.add(dump, likelihood));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Starts afresh at a dump that prints the whole.
    pub fn restart(&mut self, shown: &Dump) {
        self.clear();
        self.0.extend((shown.moment == Moment::Before).then(|| (shown.clone(), Likelihood::Printed)));
    }

    /// The cause of whatever is new in a dump that prints the whole.
    pub fn blame(mut self, shown: &Dump) -> Cause {
        if shown.moment == Moment::After {
            self.0.retain(|(dump, likelihood)| dump.pass != shown.pass || *likelihood < Likelihood::Printed);
            if self.0.iter().all(|(dump, _)| dump.pass != shown.pass) {
                self.0.push((shown.clone(), Likelihood::Printed));
            }
        }
        self.blame_without(shown)
    }

    /// The same, where the dump's own pass ran on something else.
    pub fn blame_without(mut self, shown: &Dump) -> Cause {
        self.0.sort_by_key(|&(_, likelihood)| likelihood);
        Cause::new(shown, self.0.into_iter().map(|(dump, _)| dump).collect())
    }
}
