//! Which function a section is of. A pass on the module, or on part of its call graph, prints a section for every
//! function and names none, so they are recognised by their side before the pass.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::sections::{Section, Side};

pub(super) struct Known {
    pub name: Arc<str>,
    /// Of its latest body.
    pub hash: Option<u64>,
    /// Up to its opening brace.
    pub header: Option<String>,
    /// The log has not told its name.
    pub is_placeholder: bool,
    pub is_deleted: bool,
}

#[derive(Default)]
pub(super) struct KnownFunctions {
    pub all: Vec<Known>,
    by_name: HashMap<Arc<str>, usize>,
    /// How many of them the input had. Those are in the order of the module.
    pub in_input: usize,
}

impl KnownFunctions {
    /// Adds one if there is none.
    pub fn index_of(&mut self, name: &str) -> usize {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let known = Known { name: name.into(), hash: None, header: None, is_placeholder: false, is_deleted: false };
            self.by_name.insert(known.name.clone(), self.all.len());
            self.all.push(known);
            self.all.len() - 1
        })
    }

    pub fn add_placeholder(&mut self) -> usize {
        let index = self.index_of(&format!("(unnamed {})", self.all.len() + 1));
        self.all[index].is_placeholder = true;
        index
    }

    /// For each section of a whole module, its function, where that can be told. `subjects` are those in the banner.
    pub fn recognise(&mut self, sections: &[Section], subjects: &[&str]) -> Vec<Option<usize>> {
        let subjects: Vec<usize> = subjects.iter().map(|name| self.index_of(name)).collect();
        let mut found = self.by_body(sections, &subjects);
        self.by_place(sections, &mut found);
        let is_worked_on =
            |section: &Section| section.has(Side::Before) && section.is_changed() && !section.is_emptied();
        let open: Vec<usize> =
            (0..sections.len()).filter(|&at| found[at].is_none() && is_worked_on(&sections[at])).collect();
        let unclaimed: Vec<usize> = subjects.into_iter().filter(|&index| !found.contains(&Some(index))).collect();
        if let ([section], [subject]) = (&open[..], &unclaimed[..]) {
            found[*section] = Some(*subject);
        }
        found
    }

    /// Functions with the same body are taken in order, but for those that the pass ran on.
    fn by_body(&self, sections: &[Section], subjects: &[usize]) -> Vec<Option<usize>> {
        let mut twins: HashMap<u64, (Vec<usize>, VecDeque<usize>)> = HashMap::default();
        for (at, section) in sections.iter().enumerate().filter(|(_, section)| section.has(Side::Before)) {
            twins.entry(section.hash(Side::Before)).or_default().0.push(at);
        }
        for (index, known) in self.all.iter().enumerate().filter(|(_, known)| !known.is_deleted) {
            known.hash.and_then(|hash| twins.get_mut(&hash)).into_iter().for_each(|it| it.1.push_back(index));
        }
        let mut found = vec![None; sections.len()];
        for (places, mut functions) in twins.into_values() {
            let are_all_known = places.len() <= functions.len();
            for &at in places.iter().filter(|&&at| sections[at].is_changed()) {
                found[at] = functions.iter().position(|it| subjects.contains(it)).and_then(|it| functions.remove(it));
            }
            for &at in places.iter().filter(|_| are_all_known) {
                found[at] = found[at].or_else(|| functions.pop_front());
            }
        }
        found
    }

    /// Sections between two that are recognised are of the input's functions between those, if there are as many.
    fn by_place(&self, sections: &[Section], found: &mut [Option<usize>]) {
        let claimed: HashSet<usize> = found.iter().flatten().copied().collect();
        let (mut open, mut from) = (Vec::new(), 0);
        for at in 0..=sections.len() {
            match found.get(at).copied().unwrap_or(Some(self.in_input)) {
                None if sections[at].has(Side::Before) => open.push(at),
                Some(to) if to < self.in_input || at == sections.len() => {
                    let between = (from..to).filter(|it| !claimed.contains(it) && !self.all[*it].is_deleted);
                    if !open.is_empty() && between.clone().count() == open.len() {
                        open.iter().zip(between).for_each(|(&at, index)| found[at] = Some(index));
                    }
                    (open, from) = (Vec::new(), to);
                }
                _ => {}
            }
        }
    }
}
