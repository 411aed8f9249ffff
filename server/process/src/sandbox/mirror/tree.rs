//! The mirror's files. Each entry starts as a link to the user's, and becomes the mirror's own when it is reached.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use crate::sandbox::root::{Root, is_private, resolve};

/// A larger program or library is a tool, and stays a link. A linker that replaces one removes it first.
const LARGEST_COPIED_PROGRAM: u64 = 16 << 20;

/// What tells that a file has changed.
type Stamp = (u64, Option<SystemTime>);

fn stamp(facts: Metadata) -> Stamp {
    (facts.len(), facts.modified().ok())
}

#[derive(Default)]
pub struct Tree {
    /// The user's folders that have a real folder in the mirror, each with the names in it that are still links.
    opened: HashMap<PathBuf, BTreeSet<OsString>>,
    /// By the place of each copy, the stamps of the original and of the copy.
    copies: HashMap<PathBuf, (Stamp, Stamp)>,
}

impl Tree {
    /// Makes all that exists of an absolute path the mirror's own, and gives the path resolved.
    pub fn reach(&mut self, path: &Path, root: &Root) -> io::Result<PathBuf> {
        let mut reached = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => _ = reached.pop(),
                _ => reached.push(component),
            }
            if !matches!(component, Component::Prefix(_)) && !is_private(&reached) {
                reached = self.take(reached, root)?;
            }
        }
        Ok(reached)
    }

    pub fn links_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.opened.get(folder).into_iter().flatten().map(|name| folder.join(name)).collect()
    }

    pub fn is_unchanged_copy(&self, place: &Path) -> bool {
        self.copies.get(place).is_some_and(|(_, copy)| fs::symlink_metadata(place).is_ok_and(|it| stamp(it) == *copy))
    }

    /// Gives a file that was reached, or one in the scratch folder, another text.
    pub fn rewrite(&mut self, file: &Path, text: &str, root: &Root) -> io::Result<()> {
        let place = if root.holds(file) { file.to_owned() } else { root.place_of(file) };
        if !root.holds(&resolve(&place)) || fs::read(&place).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        let permissions = fs::metadata(file)?.permissions();
        fs::remove_file(&place)?;
        fs::write(&place, text)?;
        fs::set_permissions(&place, permissions)?;
        let now = stamp(fs::metadata(&place)?);
        self.copies.entry(place).and_modify(|(_, copy)| *copy = now);
        Ok(())
    }

    /// One entry, whose folder is the mirror's own already. Gives where it leads.
    fn take(&mut self, path: PathBuf, root: &Root) -> io::Result<PathBuf> {
        if self.opened.contains_key(&path) {
            return Ok(path);
        }
        let Ok(facts) = fs::symlink_metadata(&path) else { return Ok(path) };
        let place = root.place_of(&path);
        // A run may have put a link in the folder's place, through which we would change the user's files ourselves.
        if path.parent().is_some() && !place.parent().is_some_and(|folder| root.holds(&resolve(folder))) {
            return Ok(path);
        }
        // On Windows and macOS, the name may also be in another case.
        let target = if facts.is_symlink() || !cfg!(target_os = "linux") { resolve(&path) } else { path.clone() };
        if target != path && !facts.is_symlink() {
            // A short name such as `PROGRA~1`, or a mapped drive, must lead to the same place.
            let target = self.reach(&target, root)?;
            place.parent().map(fs::create_dir_all).transpose()?;
            self.link(&root.place_of(&target), &place);
            return Ok(target);
        }
        if facts.is_file() && is_tool(&path, &facts) || facts.is_symlink() && target == path {
            return Ok(path);
        }
        let was_link =
            path.parent().zip(path.file_name()).and_then(|(folder, name)| self.opened.get_mut(folder)?.take(name));
        // A run may have put a file of its own there since.
        if was_link.is_some() && (place.is_symlink() || self.is_unchanged_copy(&place)) {
            remove(&place)?;
        }
        let is_stale = self.copies.get(&place).is_some_and(|(original, _)| *original != stamp(facts.clone()));
        if is_stale && self.is_unchanged_copy(&place) {
            remove(&place)?;
        }
        let is_free = fs::symlink_metadata(&place).is_err();
        if facts.is_symlink() {
            let target = self.reach(&target, root)?;
            if is_free {
                self.link(&if is_private(&target) { target.clone() } else { root.place_of(&target) }, &place);
            }
            return Ok(target);
        } else if facts.is_dir() {
            self.open(&path, &place)?;
        } else if is_free && facts.is_file() {
            self.copy(&path, &place, facts)?;
        } else if is_free {
            self.link(&path, &place);
        }
        Ok(path)
    }

    fn open(&mut self, folder: &Path, place: &Path) -> io::Result<()> {
        fs::create_dir_all(place)?;
        let mut links = BTreeSet::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            self.link(&entry.path(), &place.join(entry.file_name()));
            links.insert(entry.file_name());
        }
        self.opened.insert(folder.to_owned(), links);
        Ok(())
    }

    /// It keeps the original's time, which precompiled headers and `make` go by.
    fn copy(&mut self, file: &Path, place: &Path, facts: Metadata) -> io::Result<()> {
        match fs::copy(file, place) {
            // The tool will say so, if it needs the file.
            Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound) => {
                return Ok(());
            }
            result => result?,
        };
        _ = File::options()
            .read(true)
            .write(cfg!(windows))
            .open(place)
            .and_then(|it| it.set_modified(facts.modified()?));
        self.copies.insert(place.to_owned(), (stamp(facts), stamp(fs::metadata(place)?)));
        Ok(())
    }

    /// Does nothing where the place is taken.
    #[cfg(unix)]
    fn link(&mut self, target: &Path, place: &Path) {
        _ = std::os::unix::fs::symlink(target, place);
    }

    /// Does nothing where the place is taken. Symbolic links need a privilege, which junctions and hard links do not.
    #[cfg(windows)]
    fn link(&mut self, target: &Path, place: &Path) {
        let Ok(facts) = fs::metadata(target) else { return };
        if fs::symlink_metadata(place).is_ok() {
            return;
        }
        if facts.is_dir() {
            _ = junction::create(target, place);
        } else if std::os::windows::fs::symlink_file(target, place).is_err() || !place.exists() {
            if fs::hard_link(target, place).is_ok() {
                self.copies.insert(place.to_owned(), (stamp(facts.clone()), stamp(facts)));
            } else if facts.len() <= LARGEST_COPIED_PROGRAM {
                _ = self.copy(target, place, facts);
            }
        }
    }
}

#[cfg(unix)]
fn remove(place: &Path) -> io::Result<()> {
    fs::remove_file(place)
}

/// A file, a link or a junction. Removal frees a name only once its file is closed, and a hard link's file may be open
/// in another sandbox, so it is renamed first.
#[cfg(windows)]
fn remove(place: &Path) -> io::Result<()> {
    use std::sync::atomic::{AtomicU64, Ordering};

    static REMOVED: AtomicU64 = AtomicU64::new(0);
    let aside = place.with_file_name(format!("~removed-{}", REMOVED.fetch_add(1, Ordering::Relaxed)));
    // Windows keeps the links of a program that runs, but lets nobody write to it either.
    _ = fs::rename(place, &aside).and_then(|()| fs::remove_file(&aside).or_else(|_| fs::remove_dir(&aside)));
    Ok(())
}

fn is_tool(file: &Path, facts: &Metadata) -> bool {
    let mut start = [0; 18];
    cfg!(unix)
        && facts.len() > LARGEST_COPIED_PROGRAM
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        // ELF or Mach-O, and not an object file.
        && (start.starts_with(b"\x7fELF") && start[16] != 1 || start.starts_with(b"\xcf\xfa\xed\xfe") && start[12] != 1)
}
