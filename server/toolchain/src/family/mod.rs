//! All that differs from one kind of tool to the next.

pub mod steps;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::command::Command;
use crate::options::Options;
use crate::output::stack::Stack;
use crate::output::timeline::Step;
use crate::patterns::PatternHooks;
use crate::sanitizers::Sanitizer;
use steps::{Setup, Stepping};

/// Runs short questions to a tool, where they can change nothing.
pub trait Host {
    /// None if the program cannot be run, or does not end at once.
    fn ask(&self, words: Vec<String>) -> Option<Answer>;

    /// Where relative paths start.
    fn directory(&self) -> &Path;

    /// A file with nothing in it.
    fn empty_file(&self, extension: &str) -> PathBuf;
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub is_success: bool,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug)]
pub struct Tool {
    pub family: &'static dyn Family,
    pub options: Options,
    pub trace: Trace,
}

/// What makes a tool tell which pass begins, and no more. Empty if nothing does.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub options: Vec<String>,
    pub environment: Vec<(&'static str, &'static str)>,
}

/// A command whose tool has been recognised.
#[derive(Clone, Debug)]
pub struct Job {
    pub tool: Arc<Tool>,
    pub command: Command,
}

/// One way to have an input of the user's as a text that a trial can read.
#[derive(Clone, Debug)]
pub struct Route {
    /// The user's file.
    pub input: PathBuf,
    /// Prints that file as IR, and the extension for the result. With none, the file is taken as it is.
    pub conversion: Option<(Vec<String>, &'static str)>,
    /// Does with the text what the user's command does with the file.
    pub command: Command,
    pub lines: Lines,
}

/// What the lines of a text are to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    TheirOwn,
    /// IR that was made from their source, with line tables.
    DebugInfo,
    Unknown,
}

/// The defaults are those of a tool that offers nothing.
pub trait Family: Debug + Sync {
    /// `help` is what it printed when asked for its options.
    fn recognises(&self, help: &str, options: &Options) -> bool;

    fn trace(&self, _command: &Command, _options: &Options, _host: &dyn Host) -> Trace {
        Trace::default()
    }

    /// Options of LLVM's own libraries, as the tool takes them. None if it takes none.
    fn llvm_options(&self, _options: &[&str]) -> Option<Vec<String>> {
        None
    }

    /// The words of an `@file`, if the tool does not split it by the host's rules.
    fn response_file(&self, _text: &str) -> Option<Vec<String>> {
        None
    }

    /// Whether it exits with this code when it catches a crash of its own.
    fn is_crash_code(&self, _code: i32) -> bool {
        false
    }

    /// The best first. Each has yet to be seen to fail; `stack` is that of the run that did.
    fn routes(&self, job: &Job, _stack: &Stack, _host: &dyn Host) -> Vec<Route> {
        vec![Route::as_written(&job.command)]
    }

    /// Whether a source file has more to it than its own lines.
    fn reads_other_files(&self, source: &str) -> bool {
        source.lines().any(|line| line.contains("include") || line.contains("import"))
    }

    /// Whether a word of the command adds passes.
    fn chooses_passes(&self, _job: &Job, _word: &str) -> bool {
        false
    }

    /// The option that takes a pipeline, and the text of all the passes that the command runs.
    fn pipeline(&self, _job: &Job, _host: &dyn Host) -> Option<(&'static str, String)> {
        None
    }

    /// The options that print the whole module before each run of a pass, and perhaps of others. `pipeline` is the text
    /// of the passes round it, where the tool printed that.
    fn print_before(&self, _job: &Job, _step: &Step, _pipeline: Option<&str>) -> Option<Vec<String>> {
        None
    }

    /// Commands that may run a step's pass alone on the module before it, the likeliest first.
    fn pass_alone(&self, _job: &Job, _step: &Step, _pipeline: Option<&str>, _host: &dyn Host) -> Vec<Command> {
        Vec::new()
    }

    /// Commands that may do all but run that pass.
    fn without_pass(&self, _job: &Job, _pass: &str) -> Vec<Command> {
        Vec::new()
    }

    /// How it counts its steps, if it can be told to take only the first of them.
    fn stepping(&self) -> Option<&'static dyn Stepping> {
        None
    }

    /// Ways to have a command's steps in one row, the closest to it first. `scratch` is a folder for their files.
    fn setups(&self, job: &Job, _scratch: &Path, _host: &dyn Host) -> Vec<Setup> {
        vec![Setup::of(job.command.clone())]
    }

    /// Empty unless the command compiles source.
    fn sanitizers(&self, _job: &Job) -> Vec<Sanitizer> {
        Vec::new()
    }

    /// The `opt` or `llc` of the tool's own LLVM, with no pass and for the same target.
    fn llvm_tool(&self, _job: &Job, _name: &str, _host: &dyn Host) -> Option<Command> {
        None
    }

    /// Prints the IR that its code generator gets.
    fn back_end_input(&self, _job: &Job, _host: &dyn Host) -> Option<Command> {
        None
    }

    /// For a tool that runs MLIR's rewrite patterns, and can tell of them.
    fn pattern_hooks<'a>(&self, _job: &'a Job) -> Option<PatternHooks<'a>> {
        None
    }
}

impl Job {
    pub fn family(&self) -> &'static dyn Family {
        self.tool.family
    }

    /// Another command for the same tool.
    pub fn running(&self, command: Command) -> Job {
        Job { tool: self.tool.clone(), command }
    }

    /// The same with no way to trace it, for a fault that the trace hides.
    pub fn untraced(&self) -> Job {
        let tool = Tool { family: self.tool.family, options: self.tool.options.clone(), trace: Trace::default() };
        Job { tool: Arc::new(tool), command: self.command.clone() }
    }

    pub fn is_traced(&self) -> bool {
        !self.tool.trace.options.is_empty()
    }

    /// Those of its options that add passes.
    pub fn passes(&self) -> impl Iterator<Item = &[String]> {
        let options = self.command.options(&self.tool.options).into_iter().map(|option| &self.command.words()[option]);
        options.filter(|option| self.family().chooses_passes(self, &option[0]))
    }

    /// The command with these options in place of all that add passes.
    pub fn with_passes(&self, options: Vec<String>) -> Command {
        self.command.replacing(&self.tool.options, |word| self.family().chooses_passes(self, word), options)
    }

    pub fn pattern_hooks(&self) -> Option<PatternHooks<'_>> {
        self.family().pattern_hooks(self)
    }
}

impl Route {
    pub fn as_written(command: &Command) -> Route {
        Route { input: command.input().to_owned(), conversion: None, command: command.clone(), lines: Lines::TheirOwn }
    }
}
