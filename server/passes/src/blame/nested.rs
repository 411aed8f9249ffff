//! MLIR passes that run other passes. The inliner changes a function and then has it canonicalized, so the log first
//! shows its work under the canonicalizer's banner.

use std::sync::Arc;

use cyclens_syntax::Moment;

use crate::cause::Cause;
use crate::dump::Dump;

#[derive(Default)]
pub(super) struct NestedPipelines {
    /// The pass on a module that began last, until a module is printed again.
    running: Option<Dump>,
    /// The changes under the latest banners, which are all of one pass on functions, and whether each added lines.
    unsettled: Vec<(Arc<Cause>, bool)>,
}

/// With banners after passes alone, a nested pipeline looks like any other, and only the pass's name tells.
fn is_inliner(dump: &Dump) -> bool {
    dump.pass.contains("Inliner")
}

impl NestedPipelines {
    /// Bounds how long a stream holds back its rows.
    const FARTHEST: usize = 1 << 20;

    /// Takes each dump before its functions are read.
    pub fn enter(&mut self, dump: &Dump, is_module: bool) {
        if is_module && dump.moment == Moment::After && is_inliner(dump) {
            self.unsettled.iter().for_each(|(cause, grew)| cause.enclose_in(dump, *grew));
        }
        let goes_on = |first: &Dump| first.has_banner_of(dump) && dump.position - first.position < Self::FARTHEST;
        if is_module || !self.unsettled.first().is_some_and(|(cause, _)| goes_on(&cause.shown)) {
            self.unsettled.clear();
        }
        if is_module {
            self.running = Some(dump.clone()).filter(|dump| dump.moment == Moment::Before);
        }
    }

    /// The pass that may have changed a function in between the passes that it runs.
    pub fn enclosing(&self, shown: &Dump, has_other_suspect: bool) -> Option<&Dump> {
        let is_between = shown.moment == Moment::Before;
        self.running
            .as_ref()
            .filter(|running| is_between && *running != shown && (!has_other_suspect || is_inliner(running)))
    }

    /// Notes a change in a function that is printed alone, after its pass and not before it.
    pub fn add_unsettled(&mut self, cause: &Arc<Cause>, grew: bool) {
        self.unsettled.push((cause.clone(), grew));
    }

    /// The first position whose causes may still gain a suspect.
    pub fn first_unsettled(&self) -> Option<usize> {
        self.unsettled.first().map(|(cause, _)| cause.shown.position)
    }
}
