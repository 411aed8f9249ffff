//! One pattern, as terms.

use std::ops::Range;

use cyclens_syntax::OpId;

use super::terms::TermId;

pub struct Pattern<'a> {
    pub op: OpId,
    pub root_name: Option<&'a str>,
    pub(super) benefit: u32,
    pub(super) root: TermId,
    /// All its terms, each after those that it holds.
    pub(super) terms: Range<TermId>,
    /// The ops that its rewrite creates.
    pub(super) creates: Vec<(TermId, OpId)>,
}
