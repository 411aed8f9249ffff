//! From a path to a TableGen file's patterns: what `patterns` and `check` start with.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Result, ensure};
use cyclens_tablegen::{FileId, Location, MOST_FILE_BYTES, Sources};

use super::input;
use crate::tablegen_file::TablegenFile;

#[derive(clap::Args)]
pub struct Includes {
    /// A folder to search first for TableGen's includes; may be repeated
    #[arg(short = 'I', long = "include-dir", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Includes {
    /// Also gives whether some bytes did not decode.
    pub fn load(&self, path: &Path) -> Result<(TablegenFile, bool)> {
        let input = input::read(path)?;
        let most = MOST_FILE_BYTES >> 20;
        let fits = input.text.len() as u64 <= MOST_FILE_BYTES;
        ensure!(fits, "{}: it is larger than the limit of {most} MiB for TableGen", input::cannot_read(path));
        let mut file = TablegenFile::new(path, &self.folders);
        file.update(input.text.into(), &|_| None, &|| false);
        Ok((file, input.lossy))
    }
}

/// A file of a reading as the user would write it: the main one as given, and any other from the working folder.
pub fn shown_path(sources: &Sources, file: FileId, main: &Path) -> String {
    let path = &sources.file(file).path;
    let relative = env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    if file == FileId::MAIN { main } else { relative.unwrap_or(path) }.to_string_lossy().into_owned()
}

/// `PATH:LINE: problem`.
pub fn located(sources: &Sources, at: Location, main: &Path, problem: impl fmt::Display) -> String {
    format!("{}:{}: {problem}", shown_path(sources, at.file, main), sources.line(at))
}
