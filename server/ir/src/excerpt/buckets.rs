//! Names by a hash, in two flat tables.

use cyclens_syntax::NameId;

pub(super) struct Buckets {
    /// Where each bucket starts in `names`, and where the last ends.
    starts: Vec<u32>,
    names: Vec<NameId>,
}

impl Buckets {
    pub fn new(hashed: &[(u32, NameId)]) -> Buckets {
        let count = (hashed.len() / 4).next_power_of_two();
        let bucket = |hash: u32| hash as usize & (count - 1);
        let mut starts = vec![0; count + 1];
        hashed.iter().for_each(|&(hash, _)| starts[bucket(hash)] += 1);
        for index in 1..=count {
            starts[index] += starts[index - 1];
        }
        let mut names = vec![NameId::new(0); hashed.len()];
        for &(hash, name) in hashed.iter().rev() {
            starts[bucket(hash)] -= 1;
            names[starts[bucket(hash)] as usize] = name;
        }
        Buckets { starts, names }
    }

    /// Those with this hash and a few others, in the order in which they were given.
    pub fn get(&self, hash: u32) -> &[NameId] {
        let bucket = hash as usize & (self.starts.len() - 2);
        &self.names[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}
