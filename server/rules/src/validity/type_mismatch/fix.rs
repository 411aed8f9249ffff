//! Offers those of the checker's proposals that do mend the mismatch, which it learns by trying them.

use cyclens_edit::TextEdit;
use cyclens_ir::types::{Replacement, Typing};
use cyclens_ir::wording;
use cyclens_syntax::{Tree, read_item};

use crate::fix::{Fix, Site};

pub(crate) fn offer<'a>(site: &Site<'a>) -> Vec<Fix<'a>> {
    let (tree, module) = (&site.code.tree, site.item.snapshot.module_of(site.item));
    let mismatches = |tree: &Tree| Typing::new(tree, Some(&module)).mismatches;
    let before = mismatches(tree);
    let Some(mismatch) = before.iter().find(|mismatch| mismatch.span == site.span) else { return Vec::new() };
    let mends = |Replacement { span, text }: &&Replacement| {
        let edited = [&tree.text[..span.start as usize], text, &tree.text[span.end as usize..]].concat();
        let edited = read_item(&edited.into(), tree.language);
        let after = mismatches(&edited);
        let is_better = after.len() < before.len() && edited.errors.len() <= tree.errors.len();
        is_better && after.iter().all(|other| other.op != mismatch.op)
    };
    let mending: Vec<&Replacement> = mismatch.replacements.iter().filter(mends).collect();
    let fix = |Replacement { span, text }: &&Replacement| {
        let title = format!("Change `{}` to `{}`", wording::shortened(&tree[*span]), wording::shortened(text));
        let edit = TextEdit { range: site.item.range(*span), text: text.clone() };
        Fix { is_preferred: mending.len() == 1, ..site.edit(title, edit) }
    };
    mending.iter().map(fix).collect()
}
