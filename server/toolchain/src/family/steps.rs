//! A compilation as a row of steps, of which a tool can be told to take only the first so many.

use std::path::Path;

use cyclens_syntax::Language;

use super::{Host, Job};
use crate::command::Command;

/// One run of a pass that a limit can skip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub pass: String,
    /// The functions that it runs on. Empty for a module's pass.
    pub functions: Vec<String>,
    /// The patterns that it tries, in order, whether they match or not.
    pub attempts: Vec<String>,
    /// How many attempts the steps before it make.
    pub attempts_before: usize,
    /// It is part of LLVM's code generator.
    pub(crate) is_in_back_end: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limit {
    pub steps: usize,
    /// Patterns fail after so many attempts, counted from the first step.
    pub attempts: Option<usize>,
}

/// The IR on each side of a step. It is the whole module, but for Machine IR, which exists one function at a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    pub before: Side,
    pub after: Side,
    /// The pass's name in a command, where the step has another.
    pub(crate) flag: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Side {
    pub text: String,
    pub language: Language,
}

/// A command that does what the user's does, with its steps in one fixed row.
#[derive(Clone, Debug)]
pub struct Setup {
    /// To be run once, before it.
    pub preparations: Vec<Command>,
    pub command: Command,
    /// Makes the user's output from this command's. No limit applies to it.
    pub finishing: Option<Command>,
}

/// How to run one step without the others.
#[derive(Clone, Debug, Default)]
pub struct Isolation {
    /// Prints the module to give it. With none, that is the module before the step.
    pub module: Option<Command>,
    /// Each may be the one, the likeliest first. They print IR.
    pub commands: Vec<Command>,
    /// They all run the step's own pass, and differ only in its parameters. Else only their results can tell.
    pub is_by_name: bool,
    /// For a machine pass: what turns that module into the Machine IR before it, and what runs it alone on that.
    pub machine: Option<(Command, Command)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line<'a> {
    Stdout(&'a str),
    Stderr(&'a str),
}

/// Runs a compilation, however long it takes.
pub trait Listener {
    /// Whether it succeeded.
    fn listen(&self, command: &Command, read: &mut dyn FnMut(Line)) -> bool;
}

/// One for each way that tools count their steps. A job's command must have an output file.
pub trait Stepping: Sync {
    /// In the order that limits count them: the first is step 1. None if the command fails when it is asked for them.
    fn steps(&self, job: &Job, listener: &dyn Listener) -> Option<Vec<Step>>;

    fn limited(&self, job: &Job, limit: Limit) -> Command;

    /// `before` and `after` differ by the last step, or by its last attempt.
    fn sides(&self, job: &Job, steps: &[Step], limits: [Limit; 2], listener: &dyn Listener) -> Option<Sides>;

    /// A job whose [`sides`](Stepping::sides) have functions that mean the same in either module, if there is one.
    fn with_movable_functions(&self, _job: &Job) -> Option<Job> {
        None
    }

    /// `steps` end with the one that is wanted.
    fn isolation(&self, job: &Job, steps: &[Step], sides: &Sides, host: &dyn Host) -> Isolation;
}

impl Limit {
    pub fn steps(steps: usize) -> Limit {
        Limit { steps, attempts: None }
    }
}

impl Step {
    /// The function that it runs on, if it is just one.
    pub fn function(&self) -> Option<&str> {
        if let [only] = &self.functions[..] { Some(only) } else { None }
    }
}

impl Setup {
    pub(crate) fn of(command: Command) -> Setup {
        Setup { preparations: Vec::new(), command, finishing: None }
    }
}

pub(crate) fn to_stdout(command: &Command) -> Command {
    command.writing(Path::new("-"))
}

/// What a command prints on stdout, if it succeeds.
pub fn printed(command: &Command, listener: &dyn Listener) -> Option<String> {
    let mut text = String::new();
    let read = &mut |line: Line| {
        if let Line::Stdout(line) = line {
            text.extend([line, "\n"]);
        }
    };
    listener.listen(command, read).then_some(text)
}
