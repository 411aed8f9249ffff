//! What an open TableGen document keeps beside its text. The IR's reading never sees it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cyclens_db::{Cancelled, Control, Revision};
use cyclens_patterns::drr::DrrFile;
use cyclens_tablegen::Disk;
use tower_lsp::lsp_types::Url;

use crate::tablegen_file::{OpenText, TablegenFile};

pub struct TablegenDocument {
    /// The name under which other files include it. One that is not on disk has a name all the same.
    pub path: PathBuf,
    pub is_on_disk: bool,
    /// The reading, and the folders that were given for it.
    file: Mutex<Option<(TablegenFile, Arc<[PathBuf]>)>>,
    /// Files have come or gone, so its includes may be others now.
    is_stale: AtomicBool,
    text: Mutex<Option<(Arc<Revision>, Arc<str>)>>,
    /// Every file that a reading has asked for.
    included: Mutex<HashSet<PathBuf>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl TablegenDocument {
    pub fn new(uri: &Url) -> TablegenDocument {
        let on_disk = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
        let (file, is_stale, text, included) = Default::default();
        let path = Disk::name_of(on_disk.as_deref().unwrap_or(Path::new(uri.path())));
        TablegenDocument { path, is_on_disk: on_disk.is_some(), file, is_stale, text, included }
    }

    /// The same `Arc` for as long as the revision is the same, which is how includers see that it has not changed.
    pub fn text(&self, revision: &Arc<Revision>) -> Arc<str> {
        let mut known = lock(&self.text);
        known.take_if(|(of, _)| !Arc::ptr_eq(of, revision));
        known.get_or_insert_with(|| (revision.clone(), String::from(&revision.rope).into())).1.clone()
    }

    pub fn includes(&self, path: &Path) -> bool {
        lock(&self.included).contains(path)
    }

    pub fn forget_files(&self) {
        self.is_stale.store(true, Ordering::Relaxed);
    }

    /// Answers from the patterns of a revision, and of what its includes hold now.
    pub fn read<T>(
        &self,
        revision: &Arc<Revision>,
        folders: Arc<[PathBuf]>,
        open_text: OpenText,
        control: &Control,
        answer: impl FnOnce(&DrrFile) -> T,
    ) -> Result<T, Cancelled> {
        let mut slot = lock(&self.file);
        control.check()?;
        // It is out of its place meanwhile, so that a panic leaves nothing half made.
        let kept = slot.take().filter(|(_, given)| !self.is_stale.swap(false, Ordering::Relaxed) && *given == folders);
        let mut file = kept.map_or_else(|| TablegenFile::new(&self.path, &folders), |(file, _)| file);
        // Noting the file first means that an edit of it either is seen here or wakes this document again.
        let noting = |path: &Path| {
            if !self.includes(path) {
                lock(&self.included).insert(path.to_owned());
            }
            open_text(path)
        };
        let is_complete = file.update(self.text(revision), &noting, &|| control.check().is_err());
        let (file, _) = slot.insert((file, folders));
        is_complete.then(|| answer(&file.drr)).ok_or(Cancelled)
    }
}
