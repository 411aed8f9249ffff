//! What is printed of one function.

use cyclens_ir::code::Code;
use cyclens_ir::function_cycles::FunctionCycles;
use cyclens_ir::gpu::dependences::Subject;
use cyclens_ir::gpu::divergence::Divergence;
use cyclens_ir::gpu::why::{self, Reason};

use crate::cli::cycles::Listing;
use crate::cli::lines::Places;

pub struct Report<'a> {
    pub code: &'a Code,
    pub listing: &'a Listing<'a>,
    pub function: &'a FunctionCycles,
    pub is_for_gpu: bool,
    pub divergence: Divergence,
    /// That of `--why`.
    pub asked: Option<Subject>,
}

impl<'a> Report<'a> {
    pub fn new(
        code: &'a Code,
        listing: &'a Listing<'a>,
        function: &'a FunctionCycles,
        divergence: Option<Divergence>,
        asked: Option<Subject>,
    ) -> Report<'a> {
        Report {
            code,
            listing,
            function,
            is_for_gpu: divergence.is_some(),
            divergence: divergence.unwrap_or_default(),
            asked,
        }
    }

    /// Each reason in words, after the line of its subject.
    pub fn describe(&self, reasons: &[Reason]) -> Vec<(usize, String)> {
        let (tree, start) = (&self.code.tree, self.function.anchor.start as usize);
        // A function's results may stand before its name, on the same line.
        let offset = |reason: &Reason| (why::anchor(tree, reason.subject).start as usize).saturating_sub(start);
        let places = Places::new(&tree.text[start..], reasons.iter().map(offset));
        let line = |reason| self.listing.line(self.function.anchor) + places.get(offset(reason)).line - 1;
        reasons.iter().map(|reason| (line(reason), reason.describe(tree, &str::to_owned))).collect()
    }
}
