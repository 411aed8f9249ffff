//! Explains a hang or a crash of the user's own compiler: which pass, on which function, doing what, and on how small
//! an input. It works on release builds, through the options that the tool itself offers.

mod culprit;
mod folder;
mod investigation;
mod invocation;
mod isolation;
mod lab;
mod marks;
mod readers;
mod replay;
mod report;
mod request;
mod subject;
mod timeline;
mod tool;
mod trial;
mod verdict;
mod wording;

pub use investigation::investigate;
pub use readers::read_with_all;
pub use report::{Behaviour, PassTime, Report, Reproducer, Rewrite, Verdict};
pub use request::{Error, Progress, Request};
