//! The files of `cyclens split -o`.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

pub fn path(prefix: &OsStr, part: usize) -> PathBuf {
    [prefix, format!("_{part}.ll").as_ref()].join(OsStr::new("")).into()
}

/// Every text is written in full before any takes its name, so a failure to write leaves the earlier files as they were.
pub fn write<'a>(parts: impl Iterator<Item = (&'a PathBuf, String)>) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    let mut drafts = Vec::new();
    for (path, text) in parts {
        let target = behind_links(path).with_context(|| cannot_write(path))?;
        drafts.push((draft(&target, &text).with_context(|| cannot_write(path))?, target, path));
    }
    drafts.into_iter().try_for_each(|(draft, target, path)| draft.persist(target).with_context(|| cannot_write(path)))
}

/// Where writing in place would write, so that a link stays a link, also one to a file that is not there yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.with_file_name(link.read_link().ok()?));
    let target = std::iter::successors(Some(std::path::absolute(path)?), follow).take(MOST_LINKS).last();
    target.filter(|target| !target.is_symlink()).ok_or_else(|| io::Error::other("its links lead in a circle"))
}

/// A file beside the target, with the permissions that writing in place would leave.
fn draft(target: &Path, text: &str) -> io::Result<TempPath> {
    let earlier = target.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    if earlier.as_ref().is_some_and(|earlier| earlier.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".cyclens-").make_in(target.parent().unwrap_or(target), create)?;
    earlier.map_or(Ok(()), |earlier| file.as_file().set_permissions(earlier.permissions()))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    Ok(file.into_temp_path())
}

/// The files that are named like parts past the last one.
pub fn others(prefix: &OsStr, count: usize) -> Vec<PathBuf> {
    let entries = path(prefix, 0).with_file_name(".").read_dir().into_iter().flatten().flatten();
    let number = |name: &OsStr| {
        let number = name.to_string_lossy().strip_suffix(".ll")?.rsplit_once('_')?.1.parse().ok()?;
        (number >= count && path(prefix, number).file_name() == Some(name)).then_some(number)
    };
    let mut numbers: Vec<usize> = entries.filter_map(|entry| number(&entry.file_name())).collect();
    numbers.sort_unstable();
    numbers.into_iter().map(|number| path(prefix, number)).collect()
}
