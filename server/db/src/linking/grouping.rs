//! Which separators and banners start a module.
//!
//! An item is read with no knowledge of those before it, so it records any line of that form. The line is only a
//! comment if it stands between the braces of an MLIR module, or names a part in a file that split-file never cuts.

use cyclens_syntax::BoundaryKind;

use crate::item::Item;
use crate::snapshot::Snapshot;

/// The index of each module's first item.
pub(super) fn module_starts(snapshot: &Snapshot) -> Vec<usize> {
    let has_parts = snapshot.items().next().is_some_and(|first| runs_split_file(&first));
    let mut starts = Vec::new();
    // For each open brace, how many modules had started before it.
    let mut open = Vec::new();
    for item in snapshot.items() {
        let is_boundary = item.boundary.is_some_and(|boundary| boundary.kind != BoundaryKind::Part || has_parts);
        if item.index == 0 || is_boundary {
            starts.push(item.index);
        }
        for brace in &item.summary.module_braces {
            match brace.opens {
                Some(_) => open.push(starts.len()),
                None => starts.truncate(open.pop().unwrap_or(usize::MAX)),
            }
        }
    }
    starts
}

/// Whether the item at `index` can replace another with no change to where modules start.
pub(super) fn groups_alike(index: usize, old: &Item, new: &Item) -> bool {
    let kind = |item: &Item| item.boundary.map(|boundary| boundary.kind);
    let (old_braces, new_braces) = (&old.summary.module_braces, &new.summary.module_braces);
    kind(old) == kind(new)
        && old_braces.iter().map(|it| it.opens.is_some()).eq(new_braces.iter().map(|it| it.opens.is_some()))
        && (index > 0 || runs_split_file(old) == runs_split_file(new))
}

/// Whether a `RUN:` line does, or LLVM's script that generates a test from its parts.
fn runs_split_file(first: &Item) -> bool {
    let head = || &first.text[..first.text.floor_char_boundary(1 << 14)];
    ["split-file", "update_test_body"].into_iter().any(|word| first.text.may_contain(word) && head().contains(word))
}
