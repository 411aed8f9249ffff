//! Which numbered nodes a module defines.

use foldhash::{HashMap, HashSet};

use crate::summary::Summary;

#[derive(Default)]
pub struct NodeSet {
    /// One bit for each of the low numbers, which in compiler output is all of them.
    bits: Vec<u64>,
    high: HashSet<u32>,
    /// For each number that is defined twice, the indices of its first item and of the node there.
    repeated: HashMap<u32, (usize, usize)>,
    /// Every number below this one is defined.
    pub gapless_below: u32,
    /// One for each item that defines any, by their lowest numbers.
    ranges: Vec<NodeRange>,
}

struct NodeRange {
    item: usize,
    lowest: u32,
    highest: u32,
    /// The highest of this range and of all before it.
    reach: u32,
}

impl NodeSet {
    pub(crate) fn new<'a>(summaries: impl Iterator<Item = &'a Summary> + Clone) -> NodeSet {
        let count: usize = summaries.clone().map(|summary| summary.nodes.defined.len()).sum();
        let mut set = NodeSet { bits: vec![0; count.div_ceil(8)], ..NodeSet::default() };
        for (item, summary) in summaries.clone().enumerate().filter(|(_, summary)| !summary.nodes.defined.is_empty()) {
            let (mut lowest, mut highest) = (u32::MAX, 0);
            for node in &summary.nodes.defined {
                set.insert(node.number);
                (lowest, highest) = (lowest.min(node.number), highest.max(node.number));
            }
            set.ranges.push(NodeRange { item, lowest, highest, reach: highest });
        }
        set.ranges.sort_by_key(|range| range.lowest);
        for index in 1..set.ranges.len() {
            set.ranges[index].reach = set.ranges[index].highest.max(set.ranges[index - 1].reach);
        }
        if set.has_repeats() {
            for (item, summary) in summaries.enumerate() {
                for (index, node) in summary.nodes.defined.iter().enumerate() {
                    set.repeated.entry(node.number).and_modify(|first| *first = (*first).min((item, index)));
                }
            }
        }
        let full_words = set.bits.iter().take_while(|&&word| word == u64::MAX).count();
        set.gapless_below = full_words as u32 * 64 + set.bits.get(full_words).map_or(0, |word| word.trailing_ones());
        set
    }

    fn insert(&mut self, number: u32) {
        let bit = 1 << (number % 64);
        let is_new = match self.bits.get_mut(number as usize / 64) {
            Some(word) => std::mem::replace(word, *word | bit) & bit == 0,
            None => self.high.insert(number),
        };
        if !is_new {
            self.repeated.insert(number, (usize::MAX, 0));
        }
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.bits
            .get(number as usize / 64)
            .map_or_else(|| self.high.contains(&number), |word| word >> (number % 64) & 1 == 1)
    }

    pub fn has_repeats(&self) -> bool {
        !self.repeated.is_empty()
    }

    pub fn first_of_repeated(&self, number: u32) -> Option<(usize, usize)> {
        self.repeated.get(&number).copied()
    }

    /// The indices of the items that may define a number. Of two that do, the earlier comes first.
    pub(crate) fn candidates(&self, number: u32) -> impl Iterator<Item = usize> {
        let first = self.repeated.get(&number).map(|&(item, _)| item);
        let ranges = &self.ranges[self.ranges.partition_point(|range| range.reach < number)..];
        let holding = ranges.iter().take_while(move |it| it.lowest <= number).filter(move |it| number <= it.highest);
        first.into_iter().chain(holding.map(|range| range.item))
    }
}
