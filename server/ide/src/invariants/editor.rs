//! Every editor feature, asked at one offset of any text.

use std::ops::Range;

use cyclens_db::{Control, Snapshot};
use cyclens_edit::TextEdit;
use cyclens_edit::renumber::renumber;
use cyclens_rules::{quick_fixes, renumbering};

use crate::navigation::calls::Function;
use crate::navigation::{self, folding, hints, outline};
use crate::{colours, completion, hover, rename};

/// Checks that every answer points into the text and that no edits overlap, and gives the answers for comparing.
pub fn editor_answers(snapshot: &Snapshot, text: &str, offset: usize) -> String {
    let control = &Control::default();
    let holds = |range: &Range<usize>| assert!(text.get(range.clone()).is_some(), "{range:?} at {offset} in {text:?}");
    let apart = |ranges: &mut dyn Iterator<Item = &Range<usize>>| {
        ranges.fold(0, |end, range| {
            holds(range);
            assert!(end <= range.start, "{range:?} overlaps at {offset} in {text:?}");
            range.end
        });
    };
    let applies = |edits: &Vec<TextEdit>| apart(&mut edits.iter().map(|edit| &edit.range));
    let in_view = offset..text.floor_char_boundary(offset + 300);

    let jump =
        navigation::definition(snapshot, offset).inspect(|jump| [&jump.from, &jump.to].into_iter().for_each(holds));
    let usages =
        navigation::references(snapshot, offset, control).inspect(|it| it.iter().for_each(|it| holds(&it.range)));
    let highlights = navigation::highlights(snapshot, offset, control);
    let calls = Function::at(snapshot, offset).map(|it| (it.entry(), it.incoming(control), it.outgoing()));
    let entries = outline::outline(snapshot, control).expect("not cancelled");
    for entry in &entries {
        [&entry.range, &entry.selection].into_iter().for_each(holds);
        let covers = |outer: &Range<usize>, inner: &Range<usize>| outer.start <= inner.start && inner.end <= outer.end;
        let is_nested = entry.parent.is_none_or(|parent| covers(&entries[parent].range, &entry.range));
        assert!(
            is_nested && covers(&entry.range, &entry.selection) && !entry.name.trim().is_empty(),
            "{entry:?} in {text:?}"
        );
    }
    let found = outline::search(snapshot, "e", 5, control);
    let folds = folding::folds(snapshot, 1000, control).inspect(|folds| folds.iter().for_each(holds));
    let hints =
        hints::hints(snapshot, in_view.clone(), control).inspect(|it| it.iter().for_each(|it| holds(&(it.0..it.0))));
    let colours =
        colours::colours(snapshot, in_view.clone(), control).inspect(|it| apart(&mut it.iter().map(|it| &it.range)));
    let completion = completion::complete(snapshot, offset).inspect(|completion| holds(&completion.range));
    let hover = hover::hover(snapshot, offset).inspect(|hover| holds(&hover.range));
    let prepared = rename::prepare_rename(snapshot, offset).inspect(|(range, _)| holds(range));
    let renames = ["fresh", "a \"b", "77"].map(|name| rename::rename(snapshot, offset, name, control).inspect(applies));
    let renumbered = renumber(snapshot, offset, &[]).inspect(applies);
    let offered = quick_fixes(snapshot, in_view).into_iter().chain(renumbering(snapshot, offset));
    let fixes: Vec<_> = offered.map(|fix| (fix.title.clone(), fix.edits().inspect(applies))).collect();
    format!(
        "{jump:?} {usages:?} {highlights:?} {calls:?} {entries:?} {found:?} {folds:?} {hints:?} {colours:?} \
         {completion:?} {hover:?} {prepared:?} {renames:?} {renumbered:?} {fixes:?}"
    )
}
