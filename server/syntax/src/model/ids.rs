//! Typed indices into a tree's tables. Ids of one kind are in the order of the text.

use std::fmt;
use std::num::NonZeroU32;

/// Consecutive ids. Unlike a `Range`, it is `Copy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdRange<Id> {
    pub start: Id,
    pub end: Id,
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> $name {
                $name(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }

        impl IdRange<$name> {
            #[inline]
            pub fn empty_at(index: usize) -> Self {
                IdRange { start: $name::new(index), end: $name::new(index) }
            }

            #[inline]
            pub fn iter(self) -> impl DoubleEndedIterator<Item = $name> + ExactSizeIterator + Clone {
                self.indices().map($name::new)
            }

            #[inline]
            pub fn indices(self) -> std::ops::Range<usize> {
                self.start.index()..self.end.index()
            }

            #[inline]
            pub fn contains(self, id: $name) -> bool {
                self.start <= id && id < self.end
            }

            #[inline]
            pub fn is_empty(self) -> bool {
                self.start == self.end
            }
        }
    )*};
}

ids!(RegionId, BlockId, OpId, NameId, ValueId, SymbolId);
