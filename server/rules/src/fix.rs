//! Quick fixes, a file each, and the source action that renumbers.
//!
//! Editors ask on every move of the cursor, so a fix has two halves. `offer` only decides whether the fix is possible,
//! in a pass or two over one function. The text is written when [`Fix::edits`] is called.

mod arguments;
mod branches;
mod changes;
mod collapse_ring;
mod delete_blocks;
mod delete_values;
mod did_you_mean;
mod fold_branch;
mod guard;
mod layout;
mod patch;
mod phis;
mod pred_comments;
mod renumber;
mod signature;
mod silence;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use cyclens_graph::Node;
use cyclens_syntax::{Language, Opcode, Role, Span};
use foldhash::HashSet;

use crate::code::Code;
use crate::edit::{Refusal, TextEdit};
use crate::flow::Flow;
use crate::item::ItemRef;
use crate::{Diagnostic, Rule, Severity, Snapshot, rules};
use patch::Patch;
pub use renumber::renumbering;

/// A selection can hold any number of findings, and a menu cannot.
const MOST_FINDINGS: usize = 8;

type Offer = for<'a> fn(&Site<'a>) -> Vec<Fix<'a>>;

static OFFERS: &[(&Rule, Offer)] = &[
    (&rules::undefined_name::RULE, did_you_mean::offer),
    (&rules::duplicate_name::RULE, renumber::offer),
    (&rules::misnumbered::RULE, renumber::offer),
    (&rules::irreducible_cycle::RULE, |site| guard::offer(site).into_iter().collect()),
    (&rules::unreachable_block::RULE, delete_blocks::offer),
    (&rules::dead_edge_into_cycle::RULE, delete_blocks::offer),
    (&rules::canonicalize_loop::RULE, |site| collapse_ring::offer(site).into_iter().collect()),
    (&rules::orphaned_loop::RULE, |site| fold_branch::offer(site).into_iter().collect()),
    (&rules::dead_value_cycle::RULE, |site| delete_values::offer(site).into_iter().collect()),
];

pub struct Fix<'a> {
    /// Unique among the fixes for a range.
    pub title: String,
    /// What it mends. None for a source action.
    pub diagnostic: Option<Diagnostic>,
    /// It is the obvious choice, which an editor may apply without asking.
    pub is_preferred: bool,
    /// About how many bytes [`Fix::edits`] has to go through.
    pub cost: usize,
    write: Box<dyn FnOnce() -> Result<Vec<TextEdit>, Refusal> + 'a>,
}

impl Fix<'_> {
    /// Sorted, and none overlap.
    pub fn edits(self) -> Result<Vec<TextEdit>, Refusal> {
        (self.write)()
    }
}

/// The fixes for the most severe findings that touch a range; those that only silence come last. A pass log is a record
/// and gets none.
pub fn quick_fixes(snapshot: &Snapshot, range: Range<usize>) -> Vec<Fix<'_>> {
    let mut diagnostics = if snapshot.is_log() { Vec::new() } else { snapshot.diagnostics_in(range) };
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    let sites: Vec<Site> =
        diagnostics.into_iter().take(MOST_FINDINGS).filter_map(|it| Site::new(snapshot, it)).collect();
    let mending = sites
        .iter()
        .filter_map(|site| OFFERS.iter().find(|(rule, _)| *rule == site.diagnostic.rule).map(|(_, offer)| offer(site)));
    let mut titles = HashSet::default();
    mending.chain(sites.iter().map(silence::offer)).flatten().filter(|fix| titles.insert(fix.title.clone())).collect()
}

/// A finding in its item.
struct Site<'a> {
    diagnostic: Diagnostic,
    item: ItemRef<'a>,
    code: Arc<Code>,
    span: Span,
}

impl<'a> Site<'a> {
    fn new(snapshot: &'a Snapshot, diagnostic: Diagnostic) -> Option<Site<'a>> {
        let item = snapshot.item_at(diagnostic.range.start)?;
        let span = Span { start: item.offset(diagnostic.range.start), end: item.offset(diagnostic.range.end) };
        Some(Site { diagnostic, item, code: item.code(), span })
    }

    /// The block where the finding starts, if its function may be rewritten. An error leaves in doubt what the code
    /// means.
    fn changeable_block(&self) -> Option<(&Flow, Node)> {
        let tree = &self.code.tree;
        let block = &tree[tree.block_at(self.span.start)?];
        let has_error = self.item.findings.iter().any(|finding| finding.rule.severity == Severity::Error);
        let is_changeable = !has_error && !self.has_use_list_order();
        Some((self.code.flow(block.region).filter(|flow| flow.is_sound && is_changeable)?, block.index))
    }

    /// `uselistorder` counts the uses of a local, or of a global from anywhere, so it may not survive a change.
    fn has_use_list_order(&self) -> bool {
        let snapshot = self.item.snapshot;
        let orders_global = |item: ItemRef| {
            item.summary.references.iter().any(|it| it.role == Role::Mention) && item.text.contains("uselistorder")
        };
        self.code.tree.ops.iter().any(|op| op.opcode == Opcode::UseListOrder)
            || snapshot.language == Language::Llvm
                && *snapshot.memo("uselistorder", || snapshot.items().any(orders_global))
    }

    fn edit(&self, title: String, edit: TextEdit) -> Fix<'a> {
        let write = Box::new(move || Ok(vec![edit]));
        Fix { title, diagnostic: Some(self.diagnostic.clone()), is_preferred: false, cost: 0, write }
    }

    fn patch(&self, title: String, write: impl FnOnce(&mut Patch) + 'a) -> Fix<'a> {
        let (item, code) = (self.item, self.code.clone());
        let write = Box::new(move || {
            let mut patch = Patch::new(item, &code.tree);
            write(&mut patch);
            patch.finish()
        });
        Fix { title, diagnostic: Some(self.diagnostic.clone()), is_preferred: true, cost: item.text.len(), write }
    }
}
