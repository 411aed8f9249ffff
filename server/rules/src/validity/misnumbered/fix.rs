//! Renumbering a function, as a source action and as the fix for a wrong number.

use cyclens_db::Snapshot;
use cyclens_db::query::SnapshotQuery;
use cyclens_edit::TextEdit;
use cyclens_edit::renumber::renumber;
use cyclens_ir::locals::outermost;
use cyclens_syntax::{NameKind, names};

use crate::fix::{Fix, Site};

/// Only the work itself tells whether there is any, so it is kept for the next move of the cursor.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Renumbering {
    /// Of the function.
    start: usize,
}

impl SnapshotQuery for Renumbering {
    type Output = Vec<TextEdit>;

    fn compute(&self, snapshot: &Snapshot) -> Vec<TextEdit> {
        renumber(snapshot, self.start, &[]).unwrap_or_default()
    }
}

/// None where there is no function, or its numbers are in order, or it cannot be renumbered.
pub fn renumbering(snapshot: &Snapshot, offset: usize) -> Option<Fix<'_>> {
    let item = snapshot.item_at(offset).filter(|_| !snapshot.is_log())?;
    let tree = &item.code().tree;
    let function = outermost(tree, tree.op_at(item.offset(offset))?);
    let start = item.range(tree[function].span).start;
    let edits = Some(snapshot.query(Renumbering { start })).filter(|edits| !edits.is_empty())?;
    Some(Fix {
        title: "Renumber this function's values and blocks".to_owned(),
        diagnostic: None,
        is_preferred: false,
        cost: item.text.len(),
        write: Box::new(move || Ok(edits.to_vec())),
    })
}

pub(crate) fn offer<'a>(site: &Site<'a>) -> Vec<Fix<'a>> {
    let tree = &site.code.tree;
    let is_local_number = tree.name_at(site.span.start).is_some_and(|name| {
        let digits = tree.spelling(name).trim_start_matches("^bb");
        matches!(tree[name].kind, NameKind::Value | NameKind::Block) && names::number(digits).is_some()
    });
    let fix = is_local_number.then(|| renumbering(site.item.snapshot, site.diagnostic.range.start)).flatten();
    fix.map(|fix| Fix { diagnostic: Some(site.diagnostic.clone()), is_preferred: true, ..fix }).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::check;

    #[test]
    fn a_number_that_is_too_low_or_taken_is_renumbered() {
        check(
            "Renumber this function's values and blocks",
            "
 define i32 @f(i32 %0) {
-  %1 = add i32 %0, 1
-  ret i32 %1
+  %2 = add i32 %0, 1
+  ret i32 %2
 }",
        );
        check(
            "Renumber this function's values and blocks",
            "
 func.func @f() -> i32 {
   %0 = arith.constant 1 : i32
-  %0 = arith.addi %0, %0 : i32
-  return %0 : i32
+  %1 = arith.addi %0, %0 : i32
+  return %1 : i32
 }",
        );
    }
}
