//! The output folder: the reproducer, the report, and a scratch folder that goes when we do.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::invocation::Invocation;
use super::report::Reproducer;
use super::request::{Error, Request, Result};

pub struct Folder {
    /// As the user named it.
    shown: PathBuf,
    real: PathBuf,
    /// Keeps this run's files apart from any that are there: `report-2.md`.
    suffix: String,
    scratch: TempDir,
    _made: MadeFolder,
}

/// Removes a folder that we made, if nothing was put in it.
struct MadeFolder(Option<PathBuf>);

impl Drop for MadeFolder {
    fn drop(&mut self) {
        _ = self.0.as_ref().map(fs::remove_dir);
    }
}

impl Folder {
    pub fn create(request: &Request, invocation: &Invocation) -> Result<Folder> {
        let shown = request.output.clone();
        let unwritable = || Error::cannot("write to the folder", &shown);
        let real = std::path::absolute(request.directory.join(&shown)).map_err(unwritable())?;
        let made = MadeFolder((!real.exists()).then(|| real.clone()));
        fs::create_dir_all(&real).map_err(unwritable())?;
        let scratch = tempfile::Builder::new().prefix("scratch-").tempdir_in(&real).map_err(unwritable())?;
        let present = fs::read_dir(&real).map_err(unwritable())?.flatten().map(|entry| entry.path());
        let named = invocation.files().map(Path::to_owned).filter(|path| path.parent() == Some(&shown));
        let taken: Vec<_> = present.chain(named).filter_map(|path| Some(path.file_stem()?.to_owned())).collect();
        let is_free =
            |suffix: &String| ["reduced", "report"].iter().all(|it| !taken.contains(&format!("{it}{suffix}").into()));
        let suffix = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}"))).find(is_free);
        Ok(Folder { shown, real, suffix: suffix.unwrap_or_default(), scratch, _made: made })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Writes a file in the scratch folder.
    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.scratch().join(name);
        fs::write(&path, bytes).map_err(Error::cannot("write", &path))?;
        Ok(path)
    }

    pub fn save_reproducer(&self, invocation: &Invocation, extension: &str, text: String) -> Result<Reproducer> {
        let path = self.save("reduced", extension, &text)?;
        // To run it must not cost the user an output of their own.
        let output = |number, theirs: &str| match theirs {
            "-" | "/dev/null" => theirs.to_owned(),
            _ => self.shown.join(format!("output{}-{number}", self.suffix)).display().to_string(),
        };
        Ok(Reproducer { command: invocation.words(&path, output), path, text })
    }

    pub fn save_report(&self, markdown: &str) -> Result<PathBuf> {
        self.save("report", "md", markdown)
    }

    /// The file is whole at every moment, however we end.
    fn save(&self, stem: &str, extension: &str, text: &str) -> Result<PathBuf> {
        let name = Path::new(&format!("{stem}{}", self.suffix)).with_extension(extension);
        let shown = self.shown.join(&name);
        fs::rename(self.put("next", text)?, self.real.join(name)).map_err(Error::cannot("write", &shown))?;
        Ok(shown)
    }
}
