//! Generated text reaches any client as a file.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use tempfile::TempDir;

/// The temporary files that the client was shown. They last as long as the server.
#[derive(Default)]
pub struct ShownFiles(Mutex<Vec<TempDir>>);

impl ShownFiles {
    /// Each file gets a private folder, so that it keeps its name and no editor holds an older text for its path.
    pub fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let path = self.new_folder()?.join(file_name(name));
        fs::write(&path, text)?;
        Ok(path)
    }

    pub fn new_folder(&self) -> io::Result<PathBuf> {
        let folder = TempDir::with_prefix("cyclens-")?;
        let path = std::path::absolute(folder.path())?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
        Ok(path)
    }

    pub fn remove_files(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

/// Keeps the end of a long name, where its extension is.
fn file_name(name: &str) -> String {
    let safe: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' }).collect();
    safe[safe.len().saturating_sub(100)..].trim_start_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_or_be_too_long() {
        assert_eq!(file_name("../a b/é.ll"), "_a_b__.ll");
        assert_eq!(file_name(&format!("{}.dot", "x".repeat(999))), format!("{}.dot", "x".repeat(96)));
    }
}
