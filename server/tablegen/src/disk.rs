//! Includes from the file system, found with no set-up where that can be done.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use std::{env, fs};

use foldhash::HashMap;

use crate::limits::MOST_FILE_BYTES;
use crate::source::Files;

/// Where, below a folder that holds a file, projects keep their includes and those of LLVM.
const USUAL_FOLDERS: [&str; 10] = [
    "",
    "include",
    "build/include",
    "mlir/include",
    "llvm/include",
    "llvm/mlir/include",
    "llvm-project/mlir/include",
    "third_party/llvm-project/mlir/include",
    "externals/llvm-project/mlir/include",
    "external/llvm-project/mlir/include",
];

/// The folders to search for a file's includes, in order: those given; those that a `tablegen_compile_commands.yml`
/// lists for it; the folders that hold it; those of installed LLVMs, the newest first.
pub fn include_folders(file: &Path, given: &[PathBuf]) -> Vec<PathBuf> {
    let file = normalized(file);
    let mut folders: Vec<PathBuf> = given.iter().map(|folder| normalized(folder)).collect();
    let databases = file.ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("build")]);
    let mut databases = databases.filter_map(|folder| read(&folder.join("tablegen_compile_commands.yml")));
    folders.extend(databases.find_map(|database| listed_folders(&database, &file)).unwrap_or_default());
    folders.extend(file.ancestors().skip(1).flat_map(|folder| USUAL_FOLDERS.map(|it| normalized(&folder.join(it)))));
    folders.extend(installed());
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()) && folder.is_dir());
    folders
}

/// CMake writes a `filepath` and its `includes` for each file that it runs TableGen on. Any other file takes the
/// folders of the nearest one.
fn listed_folders(database: &str, file: &Path) -> Option<Vec<PathBuf>> {
    let entries = database.split("--- !FileInfo").filter_map(|entry| {
        let value = |key| entry.lines().find_map(|line| Some(line.trim().strip_prefix(key)?.trim().trim_matches('"')));
        Some((value("filepath:")?, value("includes:")?))
    });
    let nearness = |path: &str| Path::new(path).components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let (_, folders) = entries.max_by_key(|(path, _)| nearness(path))?;
    Some(folders.split(';').filter(|folder| !folder.is_empty()).map(PathBuf::from).collect())
}

fn installed() -> Vec<PathBuf> {
    let version = |folder: &PathBuf| {
        let name = folder.file_name()?.to_str()?.strip_prefix("llvm")?.trim_start_matches(['-', '@']);
        if name.is_empty() { Some(u32::MAX) } else { name.parse().ok() }
    };
    let parents = ["/usr/lib", "/usr/lib64", "/opt/homebrew/opt", "/usr/local/opt"];
    let entries = parents.into_iter().filter_map(|parent| fs::read_dir(parent).ok()).flatten().flatten();
    let mut prefixes: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|it| version(it).is_some()).collect();
    prefixes.sort_by_key(|prefix| std::cmp::Reverse(version(prefix)));
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).filter_map(|folder| Some(folder.parent()?.to_owned()));
    on_path.chain(prefixes).map(|prefix| prefix.join("include")).filter(|it| it.join("mlir").is_dir()).collect()
}

/// Absolute, and without `.` or `..`, so that a file has one name.
fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component != Component::ParentDir || !normal.pop() {
            normal.push(component);
        }
    }
    normal
}

fn read(path: &Path) -> Option<Arc<str>> {
    fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= MOST_FILE_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).trim_start_matches('\u{feff}').into())
}

type Version = (Option<SystemTime>, u64);

/// Files on disk. Each is read once for as long as its time and size stay the same.
#[derive(Default)]
pub struct Disk {
    folders: Vec<PathBuf>,
    texts: Mutex<HashMap<PathBuf, (Version, Arc<str>)>>,
}

impl Disk {
    /// Searches these folders in order, and then that of the including file.
    pub fn new(folders: Vec<PathBuf>) -> Disk {
        Disk { folders, texts: Mutex::default() }
    }

    /// The name that a file has when it is found as an include.
    pub fn name_of(path: &Path) -> PathBuf {
        normalized(path)
    }
}

impl Files for Disk {
    fn find(&self, name: &str, includer: &Path) -> Option<PathBuf> {
        let folders = self.folders.iter().map(PathBuf::as_path).chain(includer.parent());
        folders.map(|folder| folder.join(name)).find(|path| path.is_file()).map(|path| normalized(&path))
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        let version = fs::metadata(path).map(|it| (it.modified().ok(), it.len())).ok()?;
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, text)) = texts.get(path).filter(|(known, _)| *known == version) {
            return Some(text.clone());
        }
        read(path).inspect(|text| _ = texts.insert(path.to_owned(), (version, text.clone())))
    }
}
