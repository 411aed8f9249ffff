//! The user's source files: where they are on disk, and a place in one as JSON.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cyclens_db::debug_info::{SourceFrame, SourceLocation};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceJson {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    directory: Option<String>,
    line: u32,
    column: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    /// Innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inlined_at: Vec<SourceJson>,
}

impl SourceJson {
    pub fn new(location: &SourceLocation) -> SourceJson {
        let calls = location.frames()[1..].iter().map(SourceJson::of_frame);
        SourceJson { inlined_at: calls.collect(), ..SourceJson::of_frame(location.place()) }
    }

    fn of_frame(frame: &SourceFrame) -> SourceJson {
        SourceJson {
            path: frame.path.to_string(),
            directory: frame.directory.as_deref().map(str::to_owned),
            line: frame.line,
            column: frame.column,
            function: frame.function.as_deref().map(str::to_owned),
            inlined_at: Vec::new(),
        }
    }

    /// The place, then the calls that it was inlined at.
    pub fn frames(&self) -> Vec<SourceFrame> {
        let frame = |json: &SourceJson| SourceFrame {
            path: Arc::from(&*json.path),
            directory: json.directory.as_deref().map(Arc::from),
            line: json.line,
            column: json.column,
            function: json.function.as_deref().map(Arc::from),
        };
        [self].into_iter().chain(&self.inlined_at).map(frame).collect()
    }
}

/// For a field of type `Option<SourceLocation>`.
pub fn serialize<S: serde::Serializer>(location: &Option<SourceLocation>, to: S) -> Result<S::Ok, S::Error> {
    location.as_ref().map(SourceJson::new).serialize(to)
}

pub fn as_compiled(frame: &SourceFrame) -> PathBuf {
    Path::new(frame.directory.as_deref().unwrap_or_default()).join(&*frame.path)
}

/// The file where the compiler saw it. If the tree has moved since, a relative path is tried from the folder of the IR
/// and from each above that.
pub fn find(frame: &SourceFrame, ir_file: Option<&Path>) -> Option<PathBuf> {
    let compiled = as_compiled(frame);
    // Even asking for a path on a network share would contact its host.
    if compiled.to_string_lossy().replace('\\', "/").starts_with("//") {
        return None;
    }
    let folders = ir_file.into_iter().flat_map(|file| file.ancestors().skip(1));
    let moved = folders.flat_map(|folder| [folder.join(&compiled), folder.join(&*frame.path)]);
    compiled.is_absolute().then(|| compiled.clone()).into_iter().chain(moved).find(|path| path.is_file())
}

/// The path from the current folder, with `/`, if the file is under that. CI runs in the root of a repository.
pub fn in_repository(frame: &SourceFrame, ir_file: &Path) -> Option<String> {
    let root = Path::new(".").canonicalize().ok()?;
    let file = find(frame, Some(&root.join(ir_file)))?.canonicalize().ok()?;
    Some(file.strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
