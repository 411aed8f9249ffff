//! Results that are worked out when first asked for, and kept while their owner lives.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use foldhash::quality::FixedState;

type Slot = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub(crate) struct Memo(Mutex<HashMap<(TypeId, u64), Slot>>);

impl Memo {
    /// One result for each type and key. `compute` may ask for other results.
    pub fn get<T: Any + Send + Sync>(&self, key: impl Hash, compute: impl FnOnce() -> T) -> Arc<T> {
        let key = (TypeId::of::<T>(), FixedState::default().hash_one(key));
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        slot.get_or_init(|| Arc::new(compute())).clone().downcast().expect("the key holds the type")
    }
}
