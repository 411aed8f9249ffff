//! Makes a valid candidate of a draft, so that a reduction need only say what goes.
//!
//! Each stage reads an item as the last one left it, and compares it by name with the item before the reduction.

mod dead_blocks;
mod dead_ops;
mod stand_ins;

use cyclens_edit::Patch;
use cyclens_edit::changes::{Change, apply, compose};
use cyclens_syntax::{Text, Tree, read_item};

use crate::candidate::Candidate;
use crate::entities::Entities;
use crate::module::{Item, Module};
use crate::parts::Draft;

/// An item before the reduction.
#[derive(Clone, Copy)]
struct Before<'a> {
    module: &'a Module,
    item: &'a Item,
    type_guess: usize,
}

type Stage = fn(Before, &mut Patch);

#[derive(Clone, Copy)]
pub(crate) struct Mending {
    stages: &'static [Stage],
    drops_descriptions: bool,
}

impl Mending {
    pub const NONE: Mending = Mending { stages: &[], drops_descriptions: false };
    /// Declarations, types and metadata go with their last use.
    pub const TOP_LEVEL: Mending = Mending { stages: &[], drops_descriptions: true };
    /// So do ops and parameters, and a value whose definition went becomes a parameter.
    pub const FULL: Mending =
        Mending { stages: &[dead_blocks::mend, dead_ops::mend, stand_ins::parameters], drops_descriptions: true };
    /// The same, but such a value becomes a constant.
    pub const TO_CONSTANTS: Mending = Mending { stages: &[dead_ops::mend, stand_ins::constants], ..Mending::FULL };
    /// No op goes for being unused, since it may be the fault.
    pub const KEEP_OPS: Mending = Mending { drops_descriptions: true, ..Mending::LEAST };
    /// Nor does a declaration.
    pub const LEAST: Mending =
        Mending { stages: &[dead_blocks::mend, stand_ins::parameters], drops_descriptions: false };

    /// None if the draft changes nothing.
    pub fn finish(self, Draft { module, patches, mut changes, type_guess }: Draft) -> Option<Candidate> {
        for (index, patch) in patches {
            let item = &module.items[index];
            let mended = self.mend(Before { module, item, type_guess }, patch.into_changes());
            changes.extend(mended.into_iter().map(|(span, text)| (item.place(span), text)));
        }
        if changes.is_empty() {
            return None;
        }
        let candidate = Candidate::edited(&module.text, &module.lines, changes);
        // What was unused before may be the fault.
        let has_unused = || *module.has_unused.get_or_init(|| !Entities::new(module).without_unused().is_empty());
        if !self.drops_descriptions || has_unused() {
            return Some(candidate);
        }
        let module = Module::of(candidate, module.form);
        Some(Candidate::edited(&module.text, &module.lines, Entities::new(&module).without_unused()))
    }

    fn mend(self, before: Before, mut changes: Vec<Change>) -> Vec<Change> {
        let (original, mut read) = (&before.item.tree, None::<Tree>);
        for stage in self.stages.iter().filter(|_| original.has_code()) {
            let tree = read.take().or_else(|| {
                let text = Text::from(apply(&original.text, 0, &changes));
                Some(read_item(&text, original.language)).filter(|tree| tree.text.len() == text.len())
            });
            let Some(tree) = tree.filter(|_| !changes.is_empty()) else { break };
            let mut patch = Patch::new(&tree, None);
            stage(before, &mut patch);
            match patch.into_changes() {
                more if more.is_empty() => read = Some(tree),
                more => changes = compose(&changes, &tree.text, more),
            }
        }
        changes
    }
}
