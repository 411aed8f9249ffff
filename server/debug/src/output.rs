//! The folder in which a command leaves its results. No file that is there is ever replaced.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, Result};
use crate::runner::Case;

pub struct OutputFolder {
    /// As the user named it.
    shown: PathBuf,
    real: PathBuf,
    /// Keeps this run's files apart from any that are there: `report-2.md`.
    suffix: String,
    is_ours: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reproducer {
    pub path: PathBuf,
    pub command: Vec<String>,
    pub text: String,
}

impl OutputFolder {
    /// `shown` is relative to `directory`. `stems` are the names of the files to come, without their extensions.
    pub fn create(directory: &Path, shown: &Path, stems: &[&str]) -> Result<OutputFolder> {
        let unwritable = || Error::cannot("write to the folder", shown);
        let real = std::path::absolute(directory.join(shown)).map_err(unwritable())?;
        let mut folder = OutputFolder { shown: shown.to_owned(), is_ours: !real.exists(), real, suffix: String::new() };
        fs::create_dir_all(&folder.real).map_err(unwritable())?;
        tempfile::tempfile_in(&folder.real).map_err(unwritable())?;
        let present = fs::read_dir(&folder.real).map_err(unwritable())?.flatten();
        let taken: HashSet<_> = present.filter_map(|entry| Some(entry.path().file_stem()?.to_owned())).collect();
        let is_free = |suffix: &String| {
            stems.iter().all(|stem| !taken.contains(Path::new(&format!("{stem}{suffix}")).as_os_str()))
        };
        let mut suffixes = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
        folder.suffix = suffixes.find(is_free).unwrap_or_default();
        Ok(folder)
    }

    /// Gives the path as the user would name it. The file is whole at every moment, however we end.
    pub fn save(&self, stem: &str, extension: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let name = self.name(stem, extension);
        let (shown, next) = (self.shown.join(&name), self.real.join(format!(".next-{}", std::process::id())));
        let saved = fs::write(&next, contents).and_then(|()| fs::rename(&next, self.real.join(name)));
        saved.map_err(Error::cannot("write", &shown))?;
        Ok(shown)
    }

    /// Saves a case's text, with a command that reads it there.
    pub fn save_reproducer(&self, stem: &str, case: &Case) -> Result<Reproducer> {
        let (command, text) = (&case.job.command, case.text.as_deref().unwrap_or_default());
        let path = self.save(stem, &command.input().extension().unwrap_or_default().to_string_lossy(), text)?;
        // To run it must not cost the user an output of their own.
        let is_file = command.output().is_some_and(|it| !matches!(it.to_str(), Some("-" | "/dev/null" | "NUL")));
        let command = if is_file { command.writing(&self.shown.join(self.name(stem, "out"))) } else { command.clone() };
        Ok(Reproducer { command: command.on(&path).into_words(), path, text: text.to_owned() })
    }

    /// Takes back a file that [`save`](OutputFolder::save) gave.
    pub fn remove(&self, saved: &Path) {
        _ = saved.file_name().map(|name| fs::remove_file(self.real.join(name)));
    }

    fn name(&self, stem: &str, extension: &str) -> PathBuf {
        Path::new(&format!("{stem}{}", self.suffix)).with_extension(extension)
    }
}

/// The smallest case so far, as the one file `reduced` of a folder.
pub(crate) struct BestCase<'a> {
    folder: &'a OutputFolder,
    saved: Mutex<Option<Reproducer>>,
}

impl BestCase<'_> {
    pub fn new(folder: &OutputFolder) -> BestCase<'_> {
        BestCase { folder, saved: Mutex::default() }
    }

    pub fn keep(&self, case: &Case) -> Result<()> {
        let (mut saved, new) =
            (self.saved.lock().unwrap_or_else(PoisonError::into_inner), self.folder.save_reproducer("reduced", case)?);
        saved.iter().filter(|earlier| earlier.path != new.path).for_each(|earlier| self.folder.remove(&earlier.path));
        *saved = Some(new);
        Ok(())
    }

    pub fn take(&self) -> Option<Reproducer> {
        self.saved.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// Removes a folder that we made, if nothing was put in it.
impl Drop for OutputFolder {
    fn drop(&mut self) {
        _ = self.is_ours.then(|| fs::remove_dir(&self.real));
    }
}
