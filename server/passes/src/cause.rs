//! Which pass is to blame for what a dump shows, as far as the log can tell.

use std::sync::Arc;

use cyclens_ir::wording;
use cyclens_syntax::Moment;

/// One snapshot of a log, by its banner.
#[derive(Clone, Debug, PartialEq)]
pub struct Dump {
    /// In a document, the index of its module. In a stream, the line of its banner.
    pub position: usize,
    pub moment: Moment,
    pub pass: Arc<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The first dump that could show it does.
    Unknown(Dump),
    /// It came before this dump, though the log has no pass since the previous one.
    Unprinted(Dump),
    /// The pass of this dump, or one of `others`, which ran between the same two complete prints of the function.
    Pass { dump: Dump, others: Vec<Arc<str>>, others_ran_first: bool },
}

impl Cause {
    /// The dump whose banner stands for the cause.
    pub fn dump(&self) -> &Dump {
        match self {
            Cause::Unknown(dump) | Cause::Unprinted(dump) | Cause::Pass { dump, .. } => dump,
        }
    }

    /// Every pass that it may have been, in the order in which they first ran.
    pub fn suspects(&self) -> Vec<&str> {
        let Cause::Pass { dump, others, others_ran_first } = self else { return Vec::new() };
        let mut passes: Vec<&str> = others.iter().map(|pass| &**pass).collect();
        passes.insert(if *others_ran_first { others.len() } else { 0 }, &dump.pass);
        passes
    }

    /// `GVNPass`, or `GVNPass (or one of 3 passes before it)`.
    pub fn label(&self) -> String {
        let pass = wording::shortened(&self.dump().pass);
        match self {
            Cause::Unknown(Dump { moment: Moment::Before, .. }) => format!("the first snapshot, before {pass}"),
            Cause::Unknown(Dump { moment: Moment::After, .. }) => format!("the first snapshot, after {pass}"),
            Cause::Unknown(_) => "the input".to_owned(),
            Cause::Unprinted(_) => format!("an unprinted pass before {pass}"),
            Cause::Pass { others, others_ran_first, .. } => match &others[..] {
                [] => pass.into_owned(),
                [other] => format!("{pass} (or {})", wording::shortened(other)),
                _ => {
                    let side = if *others_ran_first { "before" } else { "after" };
                    format!("{pass} (or one of {} passes {side} it)", others.len())
                }
            },
        }
    }

    /// `brought in by GVNPass`, or `already in the input`.
    pub fn origin(&self) -> String {
        format!("{} {}", if matches!(self, Cause::Unknown(_)) { "already in" } else { "brought in by" }, self.label())
    }
}

/// The passes that have run on a function since it was last printed in full, each once.
#[derive(Default)]
pub(crate) struct Suspects(Vec<Dump>);

impl Suspects {
    /// Far more than any pipeline has loop passes in a row.
    const MOST: usize = 64;

    pub fn add(&mut self, dump: &Dump) {
        if self.0.len() < Self::MOST && self.0.iter().all(|known| known.pass != dump.pass) {
            self.0.push(dump.clone());
        }
    }

    /// The cause of whatever is new in a dump that prints the function in full.
    pub fn blame(&self, shown: &Dump) -> Cause {
        let (dump, others_ran_first) = match (shown.moment, self.0.first()) {
            (Moment::After, _) => (shown, true),
            (_, Some(first)) => (first, false),
            (_, None) => return Cause::Unprinted(shown.clone()),
        };
        let others = self.0.iter().map(|other| other.pass.clone()).filter(|pass| *pass != dump.pass).collect();
        Cause::Pass { dump: dump.clone(), others, others_ran_first }
    }

    /// Starts afresh at a dump that prints the function in full.
    pub fn restart(&mut self, shown: &Dump) {
        self.0.clear();
        self.0.extend((shown.moment == Moment::Before).then(|| shown.clone()));
    }
}
