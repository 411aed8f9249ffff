//! What the editor needs to know of a procedure that runs the user's command.

use std::path::PathBuf;
use std::time::Duration;

use cyclens_debug::patterns::Source;
use cyclens_debug::{OutputFolder, Result};
use cyclens_process::Cancel;

pub struct Procedure {
    /// As on the command line. Also the code of its marks.
    pub name: &'static str,
    /// Of its progress bar.
    pub title: &'static str,
    /// Ends "Cyclens cannot ...".
    pub task: &'static str,
    /// The files that it saves, without their extensions.
    pub files: &'static [&'static str],
    /// Its end opens the reproducer, and not the report.
    pub opens_reproducer: bool,
    pub run: fn(Setting) -> Result<Findings>,
}

pub struct Setting<'a> {
    /// With the file in place of `%s`.
    pub command: Vec<String>,
    /// The user's test, for a procedure that needs one, expanded in the same way.
    pub test: Option<Vec<String>>,
    pub timeout: Option<Duration>,
    pub folder: &'a OutputFolder,
    pub cancel: &'a Cancel,
    pub progress: &'a (dyn Fn(String) + Sync),
    /// The address by which the report links to a line of a source.
    pub link: &'a dyn Fn(&Source) -> Option<String>,
}

#[derive(Default)]
pub struct Findings {
    /// One word, for programs.
    pub verdict: &'static str,
    /// One line of plain text.
    pub summary: String,
    pub markdown: String,
    pub reproducer: Option<PathBuf>,
    /// The IR before and after the step at fault.
    pub sides: Option<[PathBuf; 2]>,
    /// The file that the marks count in.
    pub input: PathBuf,
    /// A message for each of some lines, which count from 1.
    pub marks: Vec<(u32, String)>,
    /// The same for the sources of the patterns at fault.
    pub source_marks: Vec<(Source, String)>,
    /// A command that was seen to get round the fault.
    pub workaround: Option<Vec<String>>,
}
