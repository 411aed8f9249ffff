//! A sandbox's private folder. In its `files`, each path of the user's has a place: `/a/b` at `files/a/b`, and `C:\a` at
//! `files\C\a`.

use std::ffi::OsString;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf, Prefix};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::SystemTime;
use std::{fs, io};

use walkdir::WalkDir;

const NAME: &str = "cyclens-sandbox-";

pub struct Root {
    path: PathBuf,
    files: PathBuf,
    remover: Mutex<Option<JoinHandle<()>>>,
}

impl Root {
    pub fn create() -> io::Result<Root> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = resolve(&builder.prefix(NAME).tempdir()?.keep());
        #[cfg(unix)]
        crate::watchdog::watchdog().add_folder(&path);
        Ok(Root { files: path.join("files"), path, remover: Mutex::default() })
    }

    #[cfg(target_os = "linux")]
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.path.join(name);
        fs::create_dir_all(&folder).map(|()| folder)
    }

    /// Removing waits on the disk, which the next run need not do.
    pub fn remove_later(&self, folder: PathBuf) {
        let mut remover = self.remover.lock().unwrap_or_else(PoisonError::into_inner);
        _ = remover.take().map(JoinHandle::join);
        *remover = thread::Builder::new().spawn(move || remove_tree(&folder)).ok();
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.path)
    }

    /// The place of an absolute path that has no `..`.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let name = |component| match component {
            Component::Normal(name) => Some(name.to_owned()),
            Component::Prefix(prefix) => Some(OsString::from(match prefix.kind() {
                Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => char::from(letter).to_string(),
                Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
                    format!(r"UNC\{}\{}", host.display(), share.display())
                }
                _ => prefix.as_os_str().to_string_lossy().replace(['\\', '?'], "_"),
            })),
            _ => None,
        };
        let mut place = self.files.clone();
        place.extend(path.components().filter_map(name));
        place
    }

    pub fn restore_paths(&self, text: &mut String) {
        let native = format!("{}{MAIN_SEPARATOR_STR}", self.files.display());
        let with_slashes = cfg!(windows).then(|| native.replace('\\', "/"));
        for prefix in [native].iter().chain(&with_slashes) {
            let Some((before, rest)) = text.split_once(prefix) else { continue };
            let restore = |rest: &str| match rest.split_at_checked(1) {
                Some(_) if cfg!(windows) && rest.starts_with("UNC") => format!(r"\{}", &rest[3..]),
                Some((drive, rest)) if cfg!(windows) => format!("{drive}:{rest}"),
                _ => format!("/{rest}"),
            };
            *text = before.to_owned() + &rest.split(prefix).map(restore).collect::<String>();
        }
    }

    pub fn paths_of_files(&self) -> Vec<PathBuf> {
        let files = WalkDir::new(&self.files).sort_by_file_name().into_iter().flatten();
        let restore = |place: walkdir::DirEntry| {
            let mut path = place.path().to_str()?.to_owned();
            self.restore_paths(&mut path);
            Some(path.into())
        };
        files.filter(|entry| entry.file_type().is_file()).filter_map(restore).collect()
    }

    pub fn bytes_changed_since(&self, time: SystemTime) -> u64 {
        let files = WalkDir::new(&self.path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        // On Windows, a folder's listing does not follow a file that is still open.
        let facts = files.filter_map(|entry| fs::symlink_metadata(entry.path()).ok());
        facts.filter(|it| it.modified().is_ok_and(|changed| changed >= time)).map(|it| it.len()).sum()
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        _ = self.remover.get_mut().unwrap_or_else(PoisonError::into_inner).take().map(JoinHandle::join);
        remove_tree(&self.path);
        #[cfg(unix)]
        crate::watchdog::watchdog().remove_folder(&self.path);
    }
}

/// Whether the path is in this or another sandbox, and so none of the user's.
pub fn is_private(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(NAME.as_bytes()))
}

/// Also where a tool, or the kernel, left a folder closed to its owner. No link is followed.
fn remove_tree(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        #[cfg(unix)]
        {
            _ = fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).for_each(|it| remove_tree(&it.path()));
        }
        _ = fs::remove_dir_all(folder);
    }
}

/// An absolute path with no links and no `..`. Its end need not exist.
pub fn resolve(path: &Path) -> PathBuf {
    let found =
        path.ancestors().find_map(|known| Some((dunce::canonicalize(known).ok()?, path.strip_prefix(known).ok()?)));
    let (mut resolved, rest) = found.unwrap_or((PathBuf::new(), path));
    for component in rest.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
    }
    resolved
}
