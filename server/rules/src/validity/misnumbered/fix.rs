//! Renumbering a function, as a source action and as the fix for a wrong number.

use cyclens_syntax::{NameKind, names};

use super::{Fix, Site};
use crate::navigation::locals::outermost;
use crate::{Snapshot, edit};

/// None where there is no function, or its numbers are in order, or it cannot be renumbered.
pub fn renumbering(snapshot: &Snapshot, offset: usize) -> Option<Fix<'_>> {
    let item = snapshot.item_at(offset).filter(|_| !snapshot.is_log())?;
    let tree = &item.code().tree;
    let function = outermost(tree, tree.op_at(item.offset(offset))?);
    // Only the work itself tells whether there is any, so it is kept for the next move of the cursor.
    let work = || edit::renumber(snapshot, offset, &[]).unwrap_or_default();
    let edits = Some(snapshot.memo(("renumbering", item.index, function), work)).filter(|edits| !edits.is_empty())?;
    Some(Fix {
        title: "Renumber this function's values and blocks".to_owned(),
        diagnostic: None,
        is_preferred: false,
        cost: item.text.len(),
        write: Box::new(move || Ok(edits.to_vec())),
    })
}

pub(super) fn offer<'a>(site: &Site<'a>) -> Vec<Fix<'a>> {
    let tree = &site.code.tree;
    let is_local_number = tree.name_at(site.span.start).is_some_and(|name| {
        let digits = tree.spelling(name).trim_start_matches("^bb");
        matches!(tree[name].kind, NameKind::Value | NameKind::Block) && names::number(digits).is_some()
    });
    let fix = is_local_number.then(|| renumbering(site.item.snapshot, site.diagnostic.range.start)).flatten();
    fix.map(|fix| Fix { diagnostic: Some(site.diagnostic.clone()), is_preferred: true, ..fix }).into_iter().collect()
}
