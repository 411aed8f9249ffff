//! The passes that have run on something since it was last printed in full.

use cyclens_syntax::Moment;

use crate::cause::{Cause, PrintOptions};
use crate::dump::Dump;

#[derive(Clone)]
struct Suspect {
    dump: Dump,
    /// With these the log would show its work apart from the others'.
    shown_by: PrintOptions,
    /// What the log shows of its work points at it.
    has_evidence: bool,
}

/// Each pass once.
#[derive(Clone, Default)]
pub(super) struct Suspects(Vec<Suspect>);

impl Suspects {
    /// Far more than any pipeline has different passes.
    const MOST: usize = 512;

    pub fn add(&mut self, dump: &Dump, shown_by: PrintOptions) {
        self.merge(Suspect { dump: dump.clone(), shown_by, has_evidence: false });
    }

    pub fn add_with_evidence(&mut self, dump: &Dump, shown_by: PrintOptions) {
        self.merge(Suspect { dump: dump.clone(), shown_by, has_evidence: true });
    }

    fn merge(&mut self, new: Suspect) {
        match self.0.iter().position(|known| known.dump.pass == new.dump.pass) {
            Some(index) => {
                let known = &mut self.0[index];
                let shown_by = known.shown_by | new.shown_by;
                if new.has_evidence && !known.has_evidence {
                    *known = new;
                }
                known.shown_by = shown_by;
            }
            None if self.0.len() < Self::MOST => self.0.push(new),
            None => {}
        }
    }

    /// As [`Suspects::add`], but a pass that ran before counts from this run, so that [`Suspects::add_since`] finds it.
    pub fn add_latest(&mut self, dump: &Dump, shown_by: PrintOptions) {
        self.0.retain(|known| known.dump.pass != dump.pass);
        self.add(dump, shown_by);
    }

    /// Takes those of `others` that ran at or after a position.
    pub fn add_since(&mut self, others: &Suspects, position: usize) {
        others.0.iter().filter(|it| it.dump.position >= position).for_each(|it| self.merge(it.clone()));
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
        if shown.moment == Moment::Before {
            self.add(shown, PrintOptions::NONE);
        }
    }

    /// The cause of whatever is new in a dump that prints the whole.
    pub fn blame(mut self, shown: &Dump) -> Cause {
        if shown.moment == Moment::After {
            self.add(shown, PrintOptions::NONE);
            let own = self.0.iter_mut().filter(|it| it.dump.pass == shown.pass && !it.has_evidence);
            own.for_each(|it| it.dump = shown.clone());
        }
        self.blame_without(shown)
    }

    /// The same, where the dump's own pass ran on something else.
    pub fn blame_without(mut self, shown: &Dump) -> Cause {
        let has_likeliest = self.0.iter().filter(|it| it.has_evidence).count() == 1;
        self.0.sort_by_key(|it| (!(has_likeliest && it.has_evidence), it.dump.position));
        let settled_by = self.0.iter().fold(PrintOptions::NONE, |options, it| options | it.shown_by);
        Cause::new(shown, self.0.into_iter().map(|it| it.dump).collect(), has_likeliest, settled_by)
    }
}
