//! A quick fix, and the finding that it is offered for.
//!
//! Editors ask on every move of the cursor, so a fix has two halves. `offer` only decides whether the fix is possible,
//! in a pass or two over one function. The text is written when [`Fix::edits`] is called.

use std::sync::Arc;

use cyclens_db::query::SnapshotQuery;
use cyclens_db::{ItemRef, Severity, Snapshot};
use cyclens_edit::Patch;
use cyclens_edit::{Refusal, TextEdit};
use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;
use cyclens_syntax::{Language, Opcode, Role, Span};

use crate::diagnostic::Diagnostic;

pub struct Fix<'a> {
    /// Unique among the fixes for a range.
    pub title: String,
    /// What it mends. None for a source action.
    pub diagnostic: Option<Diagnostic>,
    /// It is the obvious choice, which an editor may apply without asking.
    pub is_preferred: bool,
    /// About how many bytes [`Fix::edits`] has to go through.
    pub cost: usize,
    pub(crate) write: Box<dyn FnOnce() -> Result<Vec<TextEdit>, Refusal> + 'a>,
}

impl Fix<'_> {
    /// Sorted, and none overlap.
    pub fn edits(self) -> Result<Vec<TextEdit>, Refusal> {
        (self.write)()
    }
}

/// A finding in its item.
pub(crate) struct Site<'a> {
    pub diagnostic: Diagnostic,
    pub item: ItemRef<'a>,
    pub code: Arc<Code>,
    pub span: Span,
}

impl<'a> Site<'a> {
    pub fn new(snapshot: &'a Snapshot, diagnostic: Diagnostic) -> Option<Site<'a>> {
        let item = snapshot.item_at(diagnostic.range.start)?;
        let span = Span { start: item.offset(diagnostic.range.start), end: item.offset(diagnostic.range.end) };
        Some(Site { diagnostic, item, code: item.code(), span })
    }

    /// The block where the finding starts, if its function may be rewritten. An error leaves in doubt what the code
    /// means.
    pub fn changeable_block(&self) -> Option<(&Flow, Node)> {
        let tree = &self.code.tree;
        let block = &tree[tree.block_at(self.span.start)?];
        let has_error = self.item.findings.iter().any(|finding| finding.rule.severity == Severity::Error);
        let is_changeable = !has_error && !self.has_use_list_order();
        Some((self.code.flow(block.region).filter(|flow| flow.is_sound && is_changeable)?, block.index))
    }

    /// `uselistorder` counts the uses of a local, or of a global from anywhere, so it may not survive a change.
    fn has_use_list_order(&self) -> bool {
        self.code.tree.ops.iter().any(|op| op.opcode == Opcode::UseListOrder)
            || *self.item.snapshot.query(OrdersGlobalUses)
    }

    pub fn edit(&self, title: String, edit: TextEdit) -> Fix<'a> {
        let write = Box::new(move || Ok(vec![edit]));
        Fix { title, diagnostic: Some(self.diagnostic.clone()), is_preferred: false, cost: 0, write }
    }

    pub fn patch(&self, title: String, write: impl FnOnce(&mut Patch) + 'a) -> Fix<'a> {
        let (item, code) = (self.item, self.code.clone());
        let write = Box::new(move || {
            let mut patch = Patch::new(&code.tree, item.snapshot.settings.llvm_version);
            write(&mut patch);
            patch.finish(item)
        });
        Fix { title, diagnostic: Some(self.diagnostic.clone()), is_preferred: true, cost: item.text.len(), write }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct OrdersGlobalUses;

impl SnapshotQuery for OrdersGlobalUses {
    type Output = bool;

    fn compute(&self, snapshot: &Snapshot) -> bool {
        let orders_global = |item: ItemRef| {
            item.summary.references.iter().any(|it| it.role == Role::Mention) && item.text.contains("uselistorder")
        };
        match snapshot.language {
            Language::Llvm | Language::Mir => snapshot.items().any(orders_global),
            Language::Mlir => false,
        }
    }
}
