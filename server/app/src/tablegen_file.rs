//! A TableGen file among the files round it: those that it includes, and the C++ that runs its patterns.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cyclens_patterns::drr::{DrrFile, Usage};
use cyclens_tablegen::{Disk, Files, include_folders};

/// Of the C++ and build files in one folder, this many are searched.
const MOST_NEIGHBOURS: usize = 1000;

pub struct TablegenFile {
    pub drr: DrrFile,
    path: PathBuf,
    disk: Disk,
    usage: Option<KnownUsage>,
}

struct KnownUsage {
    usage: Usage,
    /// The folders that were searched and the file that told, with the times at which they had last changed.
    evidence: Vec<(PathBuf, Option<SystemTime>)>,
}

/// The text of a file that an editor has open.
pub type OpenText<'a> = &'a (dyn Fn(&Path) -> Option<Arc<str>> + Sync);

struct Overlay<'a> {
    disk: &'a Disk,
    open_text: OpenText<'a>,
}

impl Files for Overlay<'_> {
    fn find(&self, name: &str, includer: &Path) -> Option<PathBuf> {
        self.disk.find(name, includer)
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        (self.open_text)(path).or_else(|| self.disk.text(path))
    }
}

pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("td"))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

impl TablegenFile {
    pub fn new(path: &Path, given_folders: &[PathBuf]) -> TablegenFile {
        let path = Disk::name_of(path);
        TablegenFile {
            drr: DrrFile::new(&path),
            disk: Disk::new(include_folders(&path, given_folders)),
            path,
            usage: None,
        }
    }

    /// Brings the patterns and their rings up to date. False if it was cancelled.
    pub fn update(&mut self, text: Arc<str>, open_text: OpenText, is_cancelled: &(dyn Fn() -> bool + Sync)) -> bool {
        if !self.drr.read(text, &Overlay { disk: &self.disk, open_text }, is_cancelled) {
            return false;
        }
        self.drr.find_rings(|| {
            self.usage.take_if(|known| known.evidence.iter().any(|(path, time)| modified(path) != *time));
            self.usage.get_or_insert_with(|| find_usage(&self.path)).usage.clone()
        });
        true
    }
}

fn find_usage(path: &Path) -> KnownUsage {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (disk, mut evidence) = (Disk::default(), Vec::new());
    for folder in source_folders(path) {
        evidence.push((folder.clone(), modified(&folder)));
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> = entries.filter(|path| is_cpp_or_build_file(path)).collect();
        paths.sort();
        let read = |path: &PathBuf| Some((name_of(path), disk.text(path)?));
        let usage = Usage::find(&name_of(path), &Vec::from_iter(paths.iter().take(MOST_NEIGHBOURS).filter_map(read)));
        if let Some(telling) = usage.file.as_ref().map(|name| folder.join(name)) {
            evidence.push((telling.clone(), modified(&telling)));
            return KnownUsage { usage, evidence };
        }
    }
    KnownUsage { usage: Usage::default(), evidence }
}

/// The file's folder; for `include/project/A/B`, its twins under `lib`; and the folder above.
fn source_folders(path: &Path) -> Vec<PathBuf> {
    let Some(folder) = path.parent() else { return Vec::new() };
    let mut folders = vec![folder.to_owned()];
    let components: Vec<Component> = folder.components().collect();
    if let Some(at) = components.iter().rposition(|component| component.as_os_str() == "include") {
        let lib = PathBuf::from_iter(&components[..at]).join("lib");
        folders.extend(
            [2, 1].iter().filter_map(|skipped| Some(lib.join(PathBuf::from_iter(components.get(at + skipped..)?)))),
        );
    }
    folders.extend(folder.parent().map(Path::to_owned));
    folders
}

fn is_cpp_or_build_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["cpp", "cc", "cxx"].iter().any(|it| extension == *it))
        || ["CMakeLists.txt", "BUILD", "BUILD.bazel"].iter().any(|name| path.ends_with(name))
}
