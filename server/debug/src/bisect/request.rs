//! What is asked, and what is told along the way.

use std::path::PathBuf;
use std::time::Duration;

use super::report::Report;

#[derive(Clone, Debug)]
pub struct Request {
    /// The user's command, word by word. It has an `-o`.
    pub command: Vec<String>,
    /// Gets the path of what the command made, and exits as for `git bisect run`.
    pub test: PathBuf,
    /// Where both run, and where relative paths start. Empty for our own working directory.
    pub directory: PathBuf,
    /// The folders in which patterns are looked for. With none, the repositories of the tool and the input.
    pub sources: Vec<PathBuf>,
    pub tries_sanitizers: bool,
    /// The CPU time after which a run of the test counts as bad.
    pub timeout: Duration,
    /// The wall time for reducing. With none, there is no reproducer.
    pub budget: Option<Duration>,
    /// The resident bytes of the tool, and of the test.
    pub memory: u64,
}

impl Request {
    pub fn new(command: Vec<String>, test: PathBuf) -> Request {
        let (directory, sources, minute) = (PathBuf::new(), Vec::new(), Duration::from_secs(60));
        Request {
            command,
            test,
            directory,
            sources,
            tries_sanitizers: true,
            timeout: minute,
            budget: Some(minute),
            memory: 4 << 30,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Stage(Stage),
    /// The step is known. What follows takes longer.
    Found(&'a Report),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Running,
    Sanitizing(&'static str),
    Counting,
    Searching { steps_left: usize },
    SearchingPatterns { attempts_left: usize },
    Confirming,
    TryingWithout,
    TryingAlone,
    Reducing,
}
