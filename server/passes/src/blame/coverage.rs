//! Whether passes may have run that left no banner. No log says so, but there are three signs:
//!
//! - Numbered banners skip a number.
//! - The banners are those of `-print-changed`, and none is of a pass that changed nothing. The quiet forms also keep
//!   silent on a pass that deletes its loop, or that is filtered out.
//! - The log names only a few passes, as under `-print-after=NAME`, and has one of them run on a function again or
//!   reaches Machine IR. That takes the rest of the log to tell.

use std::sync::Arc;

use cyclens_syntax::{Banner, Language, Moment, Outcome};
use foldhash::HashSet;

use crate::cause::Cause;
use crate::dump::{Dump, FunctionId};
use crate::printed::Printed;

#[derive(Default)]
pub(super) struct Coverage {
    /// The position of the latest banner before which passes may be missing.
    latest_gap: Option<usize>,
    /// The latest banner, with its number.
    previous: Option<(Dump, Option<u32>)>,
    /// The log has shown that it is in none of the quiet forms.
    is_verbose: bool,
    /// Until then, a hash of the latest dump.
    previous_text: Option<u64>,
    pub chosen: ChosenPasses,
}

impl Coverage {
    pub fn add_banner(&mut self, banner: &Banner, dump: &Dump, printed: &Printed) {
        let previous = self.previous.replace((dump.clone(), banner.number));
        let is_begun = |(before, number): &(Dump, Option<u32>)| {
            (before.moment, dump.moment) == (Moment::Before, Moment::After)
                && (&before.pass, *number) == (&dump.pass, banner.number)
        };
        let is_begun = previous.as_ref().is_some_and(is_begun);
        let is_verbose = matches!(dump.moment, Moment::Start | Moment::Never) || banner.outcome == Outcome::Invalidated;
        self.is_verbose |= is_verbose && !printed.is_restored;
        if banner.may_be_of_changes && !self.is_verbose && !is_begun && !printed.is_restored {
            let text = Some(printed.hash());
            self.is_verbose = std::mem::replace(&mut self.previous_text, text) == text;
        }
        let has_gap = match banner.number {
            Some(number) => previous.and_then(|(_, number)| number?.checked_add(1)) != Some(number),
            None => banner.may_be_of_changes && !self.is_verbose,
        };
        if has_gap && !is_begun {
            self.latest_gap = Some(dump.position);
        }
        self.chosen.add_banner(banner, dump, printed.is_restored);
    }

    /// Whether passes may be missing after a position.
    pub fn has_gap_since(&self, position: usize) -> bool {
        self.latest_gap.is_some_and(|gap| gap > position)
    }
}

/// Tells a log of chosen passes from that of a whole pipeline.
#[derive(Default)]
pub(super) struct ChosenPasses {
    /// The log has shown that it is none.
    is_ruled_out: bool,
    is_likely: bool,
    /// Each pass so far, and whether a banner came before it.
    passes: Vec<(Arc<str>, bool)>,
    /// The function, the index of the pass, and whether the print came before it.
    prints: HashSet<(FunctionId, usize, bool)>,
    banners: usize,
    unsettled: Vec<Arc<Cause>>,
}

impl ChosenPasses {
    /// Bounds how long a stream holds back its rows.
    const MOST_BANNERS_AHEAD: usize = 10_000;

    fn add_banner(&mut self, banner: &Banner, dump: &Dump, is_restored: bool) {
        if self.is_ruled_out || banner.moment == Moment::Start {
            return;
        }
        let index = self.index_of(dump).unwrap_or(self.passes.len());
        if index == self.passes.len() {
            self.passes.push((dump.pass.clone(), false));
        }
        self.passes[index].1 |= dump.moment == Moment::Before;
        // `opt` ends any pipeline with these, while nothing marks the end of a short one of MLIR.
        let is_epilogue = matches!(&*dump.pass, "VerifierPass" | "PrintModulePass" | "BitcodeWriterPass");
        let shows_its_gaps = banner.moment == Moment::Never || banner.number.is_some() || is_restored;
        let few = if dump.language.has_dialects() { 1 } else { 4 };
        self.banners += 1;
        if is_epilogue || shows_its_gaps || self.passes.len() > few {
            *self = ChosenPasses { is_ruled_out: true, ..ChosenPasses::default() };
        } else if self.banners > Self::MOST_BANNERS_AHEAD {
            self.settle();
        }
    }

    /// Takes a function that the latest banner's pass ran on.
    pub fn add_print(&mut self, function: FunctionId, dump: &Dump, language: Language) {
        let Some(pass) = self.index_of(dump).filter(|_| !self.is_likely) else { return };
        let is_new = self.prints.insert((function, pass, dump.moment == Moment::Before));
        self.is_likely = !is_new || language.is_machine_level();
    }

    pub fn add_cause(&mut self, cause: &Arc<Cause>) {
        let Some(pass) = self.index_of(&cause.shown) else { return };
        let is_bracketed = cause.shown.moment == Moment::After && self.passes[pass].1;
        self.unsettled.extend((!is_bracketed).then(|| cause.clone()));
    }

    /// Decides for the causes so far.
    pub fn settle(&mut self) {
        self.unsettled.drain(..).filter(|_| self.is_likely).for_each(|cause| cause.admit_gap());
    }

    pub fn first_unsettled(&self) -> Option<usize> {
        self.unsettled.first().map(|cause| cause.shown.position)
    }

    fn index_of(&self, dump: &Dump) -> Option<usize> {
        self.passes.iter().position(|(pass, _)| *pass == dump.pass)
    }
}
