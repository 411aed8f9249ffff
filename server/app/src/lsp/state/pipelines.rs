//! The pass logs that the user explores. An editor cannot open a large one, so they may be files that are not open.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use anyhow::{Context, Result};
use cyclens_db::{Control, Revision, Settings};
use cyclens_passes::Pipeline;
use tower_lsp::lsp_types::Url;

use super::server::Server;
use crate::log_files::{self, LogFiles, Paths};

/// An open document as it is now, or else a file or a folder.
pub struct Input {
    /// What a message calls it.
    pub name: String,
    pub uri: Url,
    pub settings: Arc<Settings>,
    contents: Contents,
}

enum Contents {
    Open(Arc<Revision>),
    OnDisk(PathBuf),
}

/// Changes whenever an input does.
enum Stamp {
    Revision(Weak<Revision>),
    File(Option<SystemTime>, u64),
}

pub struct RecordedLog {
    pub pipeline: Pipeline,
    pub paths: Paths,
}

/// Locked while its log is read, so that a second asker waits for the first.
type Slot = Arc<Mutex<Option<(Stamp, Arc<Settings>, Arc<RecordedLog>)>>>;

/// The latest used last.
#[derive(Default)]
pub struct Pipelines(Mutex<Vec<(Url, Slot)>>);

impl Server {
    /// Call it before any `.await`, so that it takes the text as the request found it.
    pub fn input(&self, uri: &Url) -> Result<Input> {
        let contents = match self.documents.get(uri) {
            Some(document) => Contents::Open(document.newest().revision),
            None => {
                Contents::OnDisk(uri.to_file_path().ok().with_context(|| format!("{uri} is neither open nor a file"))?)
            }
        };
        let name = uri.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();
        Ok(Input { name, uri: uri.clone(), settings: self.configuration().settings.analysis.clone(), contents })
    }
}

impl Input {
    /// Up to two.
    pub fn count_dumps(&self) -> usize {
        match &self.contents {
            Contents::Open(revision) => log_files::count_dumps(&String::from(&revision.rope)),
            Contents::OnDisk(path) => log_files::count_dumps_in(path),
        }
    }

    pub fn text(&self) -> Result<String> {
        match &self.contents {
            Contents::Open(revision) => Ok(String::from(&revision.rope)),
            Contents::OnDisk(path) => {
                anyhow::ensure!(
                    self.metadata(path)?.len() <= crate::size_limit::SIZE_LIMIT,
                    "{} is larger than 1 GiB",
                    self.name
                );
                let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", self.name))?;
                Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
            }
        }
    }

    /// A pipe or a device could block for ever.
    fn metadata(&self, path: &Path) -> Result<std::fs::Metadata> {
        let metadata = path.metadata().with_context(|| format!("cannot read {}", self.name))?;
        anyhow::ensure!(metadata.is_file() || metadata.is_dir(), "{} is no file", self.name);
        Ok(metadata)
    }

    fn stamp(&self) -> Result<Stamp> {
        Ok(match &self.contents {
            Contents::Open(revision) => Stamp::Revision(Arc::downgrade(revision)),
            Contents::OnDisk(path) => self.metadata(path).map(|it| Stamp::File(it.modified().ok(), it.len()))?,
        })
    }

    fn record(&self, control: &Control) -> Result<RecordedLog> {
        let open = |path: &Path| File::open(path).with_context(|| format!("cannot read {}", path.display()));
        let mut log = match &self.contents {
            Contents::Open(_) => LogFiles::of_text(self.text()?.into_bytes().into(), &self.name, None)?,
            Contents::OnDisk(path) => LogFiles::open(path, &self.name, None, open)?,
        };
        Ok(RecordedLog { pipeline: log.record(self.settings.clone(), control)?, paths: log.paths })
    }
}

impl PartialEq for Stamp {
    fn eq(&self, other: &Stamp) -> bool {
        match (self, other) {
            (Stamp::Revision(own), Stamp::Revision(other)) => own.ptr_eq(other),
            (Stamp::File(time, size), Stamp::File(other_time, other_size)) => (time, size) == (other_time, other_size),
            _ => false,
        }
    }
}

impl Pipelines {
    /// Two that are compared, and one that is explored.
    const MOST: usize = 3;

    /// Reads the log, unless it is as it was the last time. It blocks.
    pub fn get(&self, input: &Input, control: &Control) -> Result<Arc<RecordedLog>> {
        let slot = self.slot(&input.uri);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = input.stamp()?;
        let kept = slot.take().filter(|kept| kept.0 == stamp && kept.1 == input.settings).map(|kept| kept.2);
        let log = kept.map_or_else(|| input.record(control).map(Arc::new), Ok)?;
        *slot = Some((stamp, input.settings.clone(), log.clone()));
        Ok(log)
    }

    fn slot(&self, uri: &Url) -> Slot {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = slots.extract_if(.., |(own, _)| own == uri).next().map(|(_, slot)| slot).unwrap_or_default();
        let excess = (slots.len() + 1).saturating_sub(Self::MOST);
        slots.drain(..excess);
        slots.push((uri.clone(), slot.clone()));
        slot
    }
}
