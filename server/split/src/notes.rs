//! What a user would not expect of a split.

use cyclens_db::{DefinitionId, SplitBy};
use cyclens_ir::wording;
use cyclens_rules::globals::cyclic_global;

use crate::plan::Split;
use crate::uses::Shape;

impl Split<'_> {
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let mut note = |ids: &[DefinitionId], remark: &str| {
            if !ids.is_empty() {
                let names = wording::list(ids.iter(), |&id| self.module.definition(id).label());
                notes.push(format!("{remark}: {names}."));
            }
        };
        if let (SplitBy::Attribute(name), Some(part)) = (&self.by, self.part_named("")) {
            let remark = format!(
                "Kernels without \"{}\" share part {part}, though llvm-split 22 may put them into another part",
                wording::shortened(name)
            );
            note(&self.categories()[part].entries, &remark);
        }
        if let Ok(placement) = self.placement() {
            let those = |holds: &dyn Fn(Shape, usize) -> bool| -> Vec<DefinitionId> {
                let shapes = (0..).zip(&placement.shapes);
                shapes.filter(|&(id, &shape)| holds(shape, placement.copies(id))).map(|(id, _)| id).collect()
            };
            note(
                &those(&|shape, copies| shape == Shape::Kernel && copies == 0),
                "As in llvm-split, a kernel is dropped when its linkage is discardable and nothing names it",
            );
            note(
                &those(&|shape, copies| matches!(shape, Shape::VariableAlias | Shape::FunctionAlias) && copies > 0),
                "As in llvm-split, an alias becomes a declaration that no part defines",
            );
            note(
                &placement.left_out,
                "As in llvm-split, the personality, prefix or prologue of a function that nothing names is only declared",
            );
        }
        // Silencing the rule does not stop the hang.
        let snapshot = self.module.snapshot;
        if snapshot.module_findings().any(|(_, finding)| finding.rule == &cyclic_global::RULE) {
            notes.push("Some globals name each other in a cycle, on which llvm-split 22 hangs.".to_owned());
        }
        notes
    }
}
