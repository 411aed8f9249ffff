//! Runs a command as typed where it cannot change the user's files, knowing none of its options.
//!
//! There are two ways. The [`overlay`] gives a run on Linux its own view of the file system. The [`mirror`] works
//! everywhere, and serves where the overlay is forbidden or cannot cover a path.

#[cfg(target_os = "linux")]
mod landlock;
mod mentions;
mod mirror;
#[cfg(target_os = "linux")]
mod overlay;
mod root;
#[cfg(all(test, unix))]
mod tests;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, fs, io};

use mentions::Mentions;
use mirror::Mirror;
use root::{Root, resolve};

/// What one run writes, later runs in the same sandbox see. It all goes with the last clone.
#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

struct Shared {
    directory: PathBuf,
    scratch: PathBuf,
    root: Root,
    way: Mutex<Way>,
}

enum Way {
    #[cfg(target_os = "linux")]
    Overlay(overlay::Overlay),
    Mirror(Mirror),
}

impl Sandbox {
    /// For commands that are meant to run in `directory`. `CYCLENS_SANDBOX=mirror` asks for the portable way.
    pub fn new(directory: impl AsRef<Path>) -> io::Result<Sandbox> {
        #[cfg(target_os = "linux")]
        if std::env::var_os("CYCLENS_SANDBOX").is_none_or(|way| way != "mirror") {
            return Sandbox::with(directory.as_ref(), Way::Overlay(overlay::Overlay::default()));
        }
        Sandbox::with(directory.as_ref(), Way::Mirror(Mirror::default()))
    }

    fn with(directory: &Path, way: Way) -> io::Result<Sandbox> {
        let directory = std::path::absolute(Path::new(".").join(directory))?;
        fs::metadata(&directory)?;
        let root = Root::create()?;
        let scratch = root.folder("scratch")?;
        Ok(Sandbox(Arc::new(Shared { directory: resolve(&directory), scratch, root, way: Mutex::new(way) })))
    }

    pub fn directory(&self) -> &Path {
        &self.0.directory
    }

    /// A private folder that is the same inside and outside, for candidates and logs.
    pub fn scratch(&self) -> &Path {
        &self.0.scratch
    }

    /// Where the file really lies that a run wrote to `path`, which is absolute or relative to the directory.
    pub fn made(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let (root, path) = (&self.0.root, resolve(&self.0.directory.join(path)));
        let place = if root.holds(&path) { path } else { root.place_of(&path) };
        let is_ours = place.is_file() && root.holds(&resolve(&place));
        let is_made = match &*self.way() {
            Way::Mirror(mirror) => !mirror.is_unchanged_copy(&place),
            #[cfg(target_os = "linux")]
            Way::Overlay(_) => true,
        };
        (is_ours && is_made).then_some(place)
    }

    /// Every file that runs wrote outside the scratch folder, by the absolute path that the user knows.
    pub fn all_made(&self) -> Vec<PathBuf> {
        self.0.root.paths_of_files().into_iter().filter(|path| self.made(path).is_some()).collect()
    }

    /// Forgets what a run wrote to `path`, so that it is not taken for the next run's.
    pub fn discard(&self, path: impl AsRef<Path>) {
        _ = self.made(path).map(fs::remove_file);
    }

    fn way(&self) -> MutexGuard<'_, Way> {
        self.0.way.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes a command so that it runs in here.
    pub(crate) fn enter(self, command: &mut Command) -> io::Result<Visit> {
        let directory = resolve(&self.0.directory.join(command.get_current_dir().unwrap_or(Path::new(""))));
        let mentions = Mentions::of(command, &directory);
        let (root, mut way) = (&self.0.root, self.way());
        let mut visit = Visit::new(self.clone());
        loop {
            match &mut *way {
                #[cfg(target_os = "linux")]
                Way::Overlay(overlay) => match overlay.enter(command, &directory, &mentions, root) {
                    Ok(work) => {
                        visit.leftovers = Some(work);
                        return Ok(visit);
                    }
                    // Both keep what was written in the same places, so nothing is lost.
                    Err(_) => *way = Way::Mirror(Mirror::default()),
                },
                Way::Mirror(mirror) => {
                    mirror.enter(command, &directory, &mentions, root)?;
                    #[cfg(target_os = "linux")]
                    landlock::confine(command, &directory, root);
                    visit.is_redirected = true;
                    return Ok(visit);
                }
            }
        }
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sandbox").field(&self.0.directory).finish()
    }
}

/// One run's stay in a sandbox.
pub(crate) struct Visit {
    sandbox: Sandbox,
    is_redirected: bool,
    /// A folder to remove when the run is over.
    leftovers: Option<PathBuf>,
    started: SystemTime,
    next_count: Instant,
    bytes_written: u64,
}

impl Visit {
    const BETWEEN_COUNTS: Duration = Duration::from_millis(100);

    fn new(sandbox: Sandbox) -> Visit {
        let (started, next_count) = (SystemTime::now(), Instant::now() + Visit::BETWEEN_COUNTS);
        Visit { sandbox, is_redirected: false, leftovers: None, started, next_count, bytes_written: 0 }
    }

    /// Makes the paths in a tool's output those that the user knows.
    pub fn restore_paths(&self, text: &mut String) {
        if self.is_redirected {
            self.sandbox.0.root.restore_paths(text);
        }
    }

    /// The size of the files that changed in this run. They are counted in no more than a twentieth of the time.
    pub fn bytes_written(&mut self) -> u64 {
        let now = Instant::now();
        if now >= self.next_count {
            self.bytes_written = self.sandbox.0.root.bytes_changed_since(self.started);
            self.next_count = now + (now.elapsed() * 20).max(Visit::BETWEEN_COUNTS);
        }
        self.bytes_written
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.leftovers.take().into_iter().for_each(|folder| self.sandbox.0.root.remove_later(folder));
    }
}
