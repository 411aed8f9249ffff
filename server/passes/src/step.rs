//! What one dump adds to a history.

use std::ops::Range;
use std::sync::Arc;

use cyclens_db::summary::FlowCounts;
use cyclens_syntax::line_end;

use crate::cause::Cause;
use crate::diff_form::Restored;
use crate::dump::{Dump, FunctionId};
use crate::hazards::NewFinding;

pub(crate) struct Step {
    pub dump: Dump,
    pub prints: Vec<FunctionPrint>,
    /// The function that its pass ran on.
    pub subject: Option<FunctionId>,
    pub new_findings: Vec<NewFinding>,
    /// It prints only a loop or a region.
    pub is_fragment: bool,
    /// None unless it prints a whole module.
    pub module: Option<ModulePrint>,
    /// For one side of a difference, the text that all its offsets are in.
    pub restored: Option<Restored>,
}

/// A function that a dump prints in full.
pub(crate) struct FunctionPrint {
    pub function: FunctionId,
    pub counts: FlowCounts,
    pub text: Range<usize>,
    pub name: Range<usize>,
    /// The dump's pass ran on another function.
    pub is_bystander: bool,
    /// None where its text is that of its previous print.
    pub cause: Option<Arc<Cause>>,
    /// Its index in the function's changes, if it made one.
    pub change: Option<usize>,
}

pub(crate) struct ModulePrint {
    /// Where the module ends, and whatever else the compiler wrote begins.
    pub end: usize,
    /// The functions with a body, those whose IR is out of date too.
    pub bodies: Vec<Range<usize>>,
    /// Of a change outside them.
    pub cause: Arc<Cause>,
    /// Of the loss of one of them.
    pub cause_of_deletion: Arc<Cause>,
}

impl ModulePrint {
    /// The stretches of a dump's text between its banner, the bodies of its functions and its end.
    pub fn outside_bodies<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        let starts = [line_end(text, 0)].into_iter().chain(self.bodies.iter().map(|body| body.end));
        let ends = self.bodies.iter().map(|body| body.start).chain([self.end.min(text.len())]);
        starts.zip(ends).filter_map(|(start, end)| text.get(start..end))
    }
}

impl Step {
    pub fn new(dump: Dump) -> Step {
        let (prints, subject, new_findings, is_fragment, module, restored) = Default::default();
        Step { dump, prints, subject, new_findings, is_fragment, module, restored }
    }

    /// Of all that it is the first to show.
    pub fn causes(&self) -> impl Iterator<Item = &Arc<Cause>> {
        let of_functions = self.prints.iter().filter_map(|print| print.cause.as_ref());
        let of_module = self.module.iter().flat_map(|module| [&module.cause, &module.cause_of_deletion]);
        let of_findings = self.new_findings.iter().map(|(_, _, cause)| cause);
        of_functions.chain(of_module).chain(of_findings).filter(|cause| cause.shown == self.dump)
    }
}
