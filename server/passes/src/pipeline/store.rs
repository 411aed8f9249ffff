//! Texts that are kept in memory while they are few, and then in a temporary file.

use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use foldhash::quality::FixedState;
use tempfile::SpooledTempFile;

pub(super) struct Store {
    file: Mutex<SpooledTempFile>,
    length: u64,
}

/// Two are equal if their texts are, also across stores.
#[derive(Clone, Copy, Default)]
pub(super) struct Stored {
    start: u64,
    length: usize,
    hash: u64,
}

impl PartialEq for Stored {
    fn eq(&self, other: &Stored) -> bool {
        (self.length, self.hash) == (other.length, other.hash)
    }
}

impl Stored {
    pub fn is_empty(self) -> bool {
        self.length == 0
    }
}

impl Default for Store {
    fn default() -> Store {
        const IN_MEMORY: usize = 8 << 20;
        Store { file: Mutex::new(SpooledTempFile::new(IN_MEMORY)), length: 0 }
    }
}

impl Store {
    /// Gives `likely` instead, if that has the same text. Nothing may be added once anything has been read.
    pub fn add(&mut self, text: &str, likely: Option<Stored>) -> io::Result<Stored> {
        let stored = Stored { start: self.length, length: text.len(), hash: FixedState::default().hash_one(text) };
        if let Some(same) = likely.filter(|&likely| likely == stored) {
            return Ok(same);
        }
        self.file.get_mut().unwrap_or_else(PoisonError::into_inner).write_all(text.as_bytes())?;
        self.length += text.len() as u64;
        Ok(stored)
    }

    pub fn append_to(&self, text: &mut String, stored: Stored) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(stored.start))?;
        text.reserve(stored.length);
        Read::by_ref(&mut *file).take(stored.length as u64).read_to_string(text).map(drop)
    }
}
