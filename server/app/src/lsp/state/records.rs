//! The optimization record beside a document.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use cyclens_db::Snapshot;
use cyclens_ide::remarks::InLog;
use cyclens_remarks::{Reader, Record};
use tower_lsp::lsp_types::Url;

/// A file's path, size and time of change.
type Stamp = (PathBuf, u64, SystemTime);

/// The record that was read last, until its file changes.
#[derive(Default)]
pub struct RecordCache(Mutex<Option<(Stamp, Arc<Record>)>>);

impl RecordCache {
    /// The record beside the document, or else the remarks in it. This may read hundreds of megabytes.
    pub fn get(&self, document: &Url, snapshot: &Snapshot) -> Arc<Record> {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = document.to_file_path().ok().and_then(|path| beside(&path));
        if cached.as_ref().map(|(stamp, _)| stamp) != stamp.as_ref() {
            let read = |path: &Path| Reader::read(BufReader::with_capacity(1 << 16, File::open(path)?));
            *cached = stamp.map(|stamp| (stamp.clone(), Arc::new(read(&stamp.0).unwrap_or_default())));
        }
        cached.as_ref().map_or_else(|| snapshot.query(InLog), |(_, record)| record.clone())
    }
}

/// For `a.c.ll`, clang writes `a.c.opt.yaml`, or `a.opt.yaml` where the IR is not its output.
fn beside(document: &Path) -> Option<Stamp> {
    let stems = std::iter::successors(Some(document.to_owned()), |it| it.extension().map(|_| it.with_extension("")));
    stems.map(|stem| stem.with_added_extension("opt.yaml")).find_map(|path| {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((path, metadata.len(), metadata.modified().ok()?))
    })
}
