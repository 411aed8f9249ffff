//! Where the results of queries are kept while their owner lives. A query's own type names its slot.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

/// A list that only grows, so that results can be borrowed. It is at most as long as there are types of query.
#[derive(Default)]
pub(crate) struct Cache(OnceLock<Box<Slot>>);

struct Slot {
    query: TypeId,
    content: Box<dyn Any + Send + Sync>,
    rest: Cache,
}

type Table<Q, T> = Mutex<HashMap<Q, Arc<OnceLock<Arc<T>>>>>;

impl Cache {
    /// The one result of the query `Q`. A second asker waits for the first, and `compute` may ask for other results.
    pub fn get<Q: 'static, T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        self.slot::<Q, OnceLock<T>>().get_or_init(compute)
    }

    pub fn holds<Q: 'static, T: Any + Send + Sync>(&self) -> bool {
        self.slot::<Q, OnceLock<T>>().get().is_some()
    }

    /// One result for each value of `Q`.
    pub fn get_by_key<Q, T>(&self, key: &Q, compute: impl FnOnce() -> T) -> Arc<T>
    where
        Q: Clone + Eq + Hash + Send + 'static,
        T: Any + Send + Sync,
    {
        let table = self.slot::<Q, Table<Q, T>>();
        let cell = table.lock().unwrap_or_else(PoisonError::into_inner).entry(key.clone()).or_default().clone();
        cell.get_or_init(|| Arc::new(compute())).clone()
    }

    fn slot<Q: 'static, Content: Any + Default + Send + Sync>(&self) -> &Content {
        let query = TypeId::of::<(Q, Content)>();
        let mut list = self;
        loop {
            let empty = || Box::new(Slot { query, content: Box::new(Content::default()), rest: Cache::default() });
            let slot = list.0.get_or_init(empty);
            if slot.query == query {
                return slot.content.downcast_ref().expect("the slot is named after its content");
            }
            list = &slot.rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Double(u32);
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Square(u32);

    #[test]
    fn queries_with_one_result_type_and_key_share_nothing() {
        let cache = Cache::default();
        assert_eq!([*cache.get_by_key(&Double(3), || 6), *cache.get_by_key(&Square(3), || 9)], [6, 9]);
        assert_eq!([*cache.get_by_key(&Double(3), || 0), *cache.get_by_key(&Double(4), || 8)], [6, 8]);
        assert_eq!(*cache.get::<Double, _>(|| *cache.get::<Square, _>(|| 1) + 1), 2);
        assert_eq!(*cache.get::<Square, _>(|| 0), 1);
    }
}
