use crate::graph::NONE;

/// A sequence that finds its next small value in logarithmic time: a binary tree of minima, stored as a heap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Minima(Vec<u32>);

impl Minima {
    pub(crate) fn new(values: impl ExactSizeIterator<Item = u32>) -> Minima {
        let leaves = values.len().next_power_of_two();
        let mut tree = vec![NONE; 2 * leaves];
        for (leaf, value) in tree[leaves..].iter_mut().zip(values) {
            *leaf = value;
        }
        for index in (1..leaves).rev() {
            tree[index] = tree[2 * index].min(tree[2 * index + 1]);
        }
        Minima(tree)
    }

    pub(crate) fn get(&self, index: usize) -> u32 {
        self.0[self.0.len() / 2 + index]
    }

    pub(crate) fn set(&mut self, index: usize, value: u32) {
        let mut index = self.0.len() / 2 + index;
        self.0[index] = value;
        while index > 1 {
            index /= 2;
            self.0[index] = self.0[2 * index].min(self.0[2 * index + 1]);
        }
    }

    /// The first index from `start` on whose value is below `limit`.
    pub(crate) fn first_below(&self, start: usize, limit: u32) -> Option<usize> {
        let leaves = self.0.len() / 2;
        let mut index = leaves + start;
        while *self.0.get(index)? >= limit {
            index += 1;
            if index.is_power_of_two() {
                return None;
            }
            index >>= index.trailing_zeros();
        }
        while index < leaves {
            index = 2 * index + usize::from(self.0[2 * index] >= limit);
        }
        Some(index - leaves)
    }
}
