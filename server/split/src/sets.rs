//! Sets of parts as runs of consecutive numbers, each distinct set stored once.
//!
//! With the parts in a good order most sets are a single run, however many parts they hold (Agrawal, Borgida and
//! Jagadish, "Efficient management of transitive relationships in large data and knowledge bases").

use std::sync::Arc;

use foldhash::HashMap;

/// From the first number up to, but not including, the second.
pub(crate) type Run = (u32, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SetId(pub u32);

pub(crate) const EMPTY: SetId = SetId(0);

/// The work allowed has been used up. No method counts what each node of any graph reaches in linear time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooTangled;

pub(crate) struct Sets {
    pub runs: Vec<Arc<[Run]>>,
    ids: HashMap<Arc<[Run]>, SetId>,
    unions: HashMap<Vec<SetId>, SetId>,
    intersections: HashMap<(SetId, SetId), SetId>,
    work_left: usize,
}

impl Sets {
    pub fn new(work_left: usize) -> Sets {
        let (runs, ids, unions, intersections) = Default::default();
        let mut sets = Sets { runs, ids, unions, intersections, work_left };
        sets.intern(&[]);
        sets
    }

    pub fn intern(&mut self, runs: &[Run]) -> SetId {
        self.ids.get(runs).copied().unwrap_or_else(|| {
            let (id, runs) = (SetId(self.runs.len() as u32), Arc::<[Run]>::from(runs));
            self.runs.push(runs.clone());
            self.ids.insert(runs, id);
            id
        })
    }

    fn get(&self, id: SetId) -> &[Run] {
        &self.runs[id.0 as usize]
    }

    fn spend(&mut self, work: usize) -> Result<(), TooTangled> {
        self.work_left = self.work_left.checked_sub(work).ok_or(TooTangled)?;
        Ok(())
    }

    /// Empties `ids`, so that the caller can use the buffer again.
    pub fn union(&mut self, ids: &mut Vec<SetId>) -> Result<SetId, TooTangled> {
        self.spend(ids.len())?;
        ids.retain(|&id| id != EMPTY);
        ids.sort_unstable();
        ids.dedup();
        if ids.len() <= 1 {
            return Ok(ids.pop().unwrap_or(EMPTY));
        }
        let ids = std::mem::take(ids);
        if let Some(&known) = self.unions.get(&ids) {
            return Ok(known);
        }
        self.spend(ids.iter().map(|&id| self.get(id).len()).sum())?;
        let mut runs: Vec<Run> = ids.iter().flat_map(|&id| self.get(id)).copied().collect();
        // The stable sort merges what is already in order.
        runs.sort();
        runs.dedup_by(|next, last| {
            let joins = next.0 <= last.1;
            if joins {
                last.1 = last.1.max(next.1);
            }
            joins
        });
        let union = self.intern(&runs);
        self.unions.insert(ids, union);
        Ok(union)
    }

    pub fn intersection(&mut self, a: SetId, b: SetId) -> Result<SetId, TooTangled> {
        if a == b || a == EMPTY || b == EMPTY {
            return Ok(a.min(b));
        }
        if let Some(&known) = self.intersections.get(&(a, b)) {
            return Ok(known);
        }
        let (few, many) = (self.get(a), self.get(b));
        let (few, many) = if few.len() <= many.len() { (few, many) } else { (many, few) };
        let overlaps = |&(start, end): &Run| {
            let candidates = &many[many.partition_point(|run| run.1 <= start)..];
            candidates.iter().take_while(move |run| run.0 < end).map(move |run| (run.0.max(start), run.1.min(end)))
        };
        let runs: Vec<Run> = few.iter().flat_map(overlaps).collect();
        self.spend(few.len() + runs.len())?;
        let intersection = self.intern(&runs);
        self.intersections.insert((a, b), intersection);
        Ok(intersection)
    }
}
