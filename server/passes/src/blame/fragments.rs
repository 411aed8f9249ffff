//! What the loops and regions that passes print tell of which one changed a function's control flow.

use cyclens_db::summary::FlowCounts;
use cyclens_syntax::{Moment, Text, prints};
use foldhash::HashMap;

use crate::dump::Dump;

/// The latest full print of the function that the pipeline is at, and the fragments since.
#[derive(Default)]
pub(super) struct Fragments {
    whole: Option<(Dump, Text)>,
    parts: Vec<(Dump, Text)>,
    bytes: usize,
    /// The passes since that deleted the loop which they ran on.
    deletions: Vec<Dump>,
}

impl Fragments {
    const MOST_BYTES: usize = 4 << 20;

    pub fn restart(&mut self, whole: Option<(Dump, Text)>) {
        self.parts.clear();
        self.deletions.clear();
        (self.whole, self.bytes) = (whole, 0);
    }

    pub fn add(&mut self, dump: &Dump, text: &Text) {
        self.bytes += text.len();
        if self.whole.is_some() && self.bytes <= Self::MOST_BYTES {
            self.parts.push((dump.clone(), text.clone()));
        }
    }

    pub fn add_deletion(&mut self, dump: &Dump) {
        if self.deletions.iter().all(|known| known.pass != dump.pass) {
            self.deletions.push(dump.clone());
        }
    }

    /// The passes whose partial dumps point at them for a change in counts. New blocks explain no change to cycles.
    pub fn evidence(&self, before: FlowCounts, after: FlowCounts) -> Vec<&Dump> {
        if after.cycles < before.cycles && after.irreducible == before.irreducible {
            self.deletions.iter().collect()
        } else if after.blocks > before.blocks && (FlowCounts { blocks: before.blocks, ..after }) == before {
            self.reshapers()
        } else {
            Vec::new()
        }
    }

    /// The passes that left more blocks of some shape than any print before had.
    fn reshapers(&self) -> Vec<&Dump> {
        let Some((first, whole)) = self.whole.as_ref().filter(|_| !self.parts.is_empty()) else { return Vec::new() };
        let mut known = count_shapes(whole);
        let (mut previous, mut found) = (first, Vec::new());
        for (dump, text) in &self.parts {
            let mut is_new = false;
            for (shape, count) in count_shapes(text) {
                let most = known.entry(shape).or_default();
                is_new |= count > *most;
                *most = count.max(*most);
            }
            // What is printed before a pass is the work of the one that began last.
            let author =
                [dump, previous].into_iter().zip([Moment::After, Moment::Before]).find(|it| it.0.moment == it.1);
            found.extend(author.map(|it| it.0).filter(|_| is_new));
            previous = dump;
        }
        found
    }
}

fn count_shapes(text: &str) -> HashMap<u64, u32> {
    let mut counts = HashMap::default();
    prints::block_shapes(text).into_iter().for_each(|shape| *counts.entry(shape).or_default() += 1);
    counts
}
