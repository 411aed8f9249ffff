//! Whether passes ran that left no banner, as all but one do under `-print-after=NAME`.
//!
//! No log says so. But one that names only a few passes, and has one of them run on a function again, is seldom a
//! whole pipeline; nor is one that names only a few of a back end.

use std::sync::Arc;

use cyclens_syntax::{Banner, Language, Moment};
use foldhash::HashSet;

use super::cause::Cause;
use crate::dump::Dump;

#[derive(Default)]
pub(crate) struct Gaps {
    /// The log has shown that it names every pass.
    is_complete: bool,
    is_suspicious: bool,
    /// Each pass so far, and whether a banner came before it.
    passes: Vec<(Arc<str>, bool)>,
    /// The indices of the function and the pass, and whether the print came before it.
    prints: HashSet<(usize, usize, bool)>,
    banners: usize,
    unsettled: Vec<Arc<Cause>>,
}

impl Gaps {
    /// Bounds how long a stream holds back its rows.
    const MOST_BANNERS_AHEAD: usize = 10_000;

    pub fn add_banner(&mut self, banner: &Banner, dump: &Dump, is_mlir: bool) {
        if self.is_complete || banner.moment == Moment::Start {
            return;
        }
        let index = self.index_of(dump).unwrap_or(self.passes.len());
        if index == self.passes.len() {
            self.passes.push((dump.pass.clone(), false));
        }
        self.passes[index].1 |= dump.moment == Moment::Before;
        // `opt` ends any pipeline with these, while nothing marks the end of a short one of MLIR.
        let is_epilogue = matches!(&*dump.pass, "VerifierPass" | "PrintModulePass" | "BitcodeWriterPass");
        let few = if is_mlir { 1 } else { 4 };
        self.banners += 1;
        if is_epilogue || banner.moment == Moment::Never || self.passes.len() > few {
            *self = Gaps { is_complete: true, ..Gaps::default() };
        } else if self.banners > Self::MOST_BANNERS_AHEAD {
            self.settle();
        }
    }

    /// Takes a function that the latest banner's pass ran on.
    pub fn add_print(&mut self, function: usize, dump: &Dump, language: Language) {
        let Some(pass) = self.index_of(dump).filter(|_| !self.is_suspicious) else { return };
        let is_new = self.prints.insert((function, pass, dump.moment == Moment::Before));
        self.is_suspicious = !is_new || language.is_machine_level();
    }

    pub fn add_cause(&mut self, cause: &Arc<Cause>) {
        let Some(pass) = self.index_of(&cause.shown) else { return };
        let is_bracketed = cause.shown.moment == Moment::After && self.passes[pass].1;
        self.unsettled.extend((!is_bracketed).then(|| cause.clone()));
    }

    /// Decides for the causes so far.
    pub fn settle(&mut self) {
        self.unsettled.drain(..).filter(|_| self.is_suspicious).for_each(|cause| cause.admit_gap());
    }

    pub fn first_unsettled(&self) -> Option<usize> {
        self.unsettled.first().map(|cause| cause.shown.position)
    }

    fn index_of(&self, dump: &Dump) -> Option<usize> {
        self.passes.iter().position(|(pass, _)| *pass == dump.pass)
    }
}
