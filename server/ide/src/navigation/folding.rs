//! The stretches of a text that an editor can fold: chunks, modules, functions, regions, blocks and runs of metadata.

use std::cmp::Reverse;
use std::ops::Range;

use cyclens_db::{Cancelled, Control, ItemRef, Module, Snapshot};
use cyclens_syntax::{NameKind, Span, SymbolKind, line_start};

use super::layout::Layout;
use super::outline::module_ops;

/// Each range starts on the line that stays in view and ends on the last line to hide, so a closing brace stays in
/// view too. Outer ranges come first. Regions and blocks are left out where they would take the count past `most`.
pub fn folds(snapshot: &Snapshot, most: usize, control: &Control) -> Result<Vec<Range<usize>>, Cancelled> {
    let mut folds = Vec::new();
    let mut blocks = 0;
    for module in snapshot.modules() {
        if module.first_item().boundary.is_some() {
            folds.push(trimmed(snapshot, module.range()));
        }
        folds.extend(module_ops(module).into_iter().map(|entry| inside_braces(snapshot, entry.range)));
        let mut runs = Runs { folds: &mut folds, current: None };
        for item in module.items() {
            control.check()?;
            runs.add(item);
            blocks += item.summary.definitions.iter().map(|it| item.counts(it).blocks as usize).sum::<usize>();
        }
        folds.extend(functions(module));
    }
    if folds.len() + blocks <= most {
        for item in snapshot.items().filter(|&item| may_have_regions(item)) {
            control.check()?;
            let layout = item.query::<Layout>();
            folds.extend(layout.regions.iter().map(|&region| inside_braces(snapshot, item.range(region))));
            folds.extend(layout.blocks.iter().map(|block| item.range(Span { end: block.end, ..block.label })));
        }
    }
    folds.sort_unstable_by_key(|fold| (fold.start, Reverse(fold.end)));
    Ok(folds)
}

fn functions(module: Module<'_>) -> impl Iterator<Item = Range<usize>> {
    let with_body = module.definitions().filter(|it| it.definition.header.end < it.definition.span.end);
    with_body.map(move |it| inside_braces(module.snapshot, it.item.range(it.definition.span)))
}

fn may_have_regions(item: ItemRef) -> bool {
    item.snapshot.language.has_top_level_code() || item.summary.definitions.iter().any(super::outline::has_code)
}

/// Ends a range before the line of its closing brace, if that brace begins its line.
fn inside_braces(snapshot: &Snapshot, range: Range<usize>) -> Range<usize> {
    const LONGEST_LINE: usize = 512;
    let Some(item) = snapshot.item_at(range.end.saturating_sub(1)) else { return range };
    let end = item.offset(range.end) as usize;
    let tail = item.text.ceil_char_boundary(end.saturating_sub(LONGEST_LINE));
    let last_line = tail + line_start(&item.text[tail..], end - tail);
    if item.text[last_line..end].trim_start().starts_with('}') {
        trimmed(snapshot, range.start..range.start.max(item.start + last_line))
    } else {
        range
    }
}

fn trimmed(snapshot: &Snapshot, range: Range<usize>) -> Range<usize> {
    let last = snapshot.item_at(range.end.saturating_sub(1));
    let end = last.map_or(0, |item| item.start + item.text[..item.offset(range.end) as usize].trim_end().len());
    range.start..end.max(range.start)
}

/// Joins neighbouring one-line definitions of a kind, across items.
struct Runs<'a> {
    folds: &'a mut Vec<Range<usize>>,
    current: Option<Run>,
}

struct Run {
    kind: NameKind,
    start: usize,
    /// Its index in `folds`, once it has a second member.
    fold: Option<usize>,
}

impl Runs<'_> {
    fn add(&mut self, item: ItemRef) {
        let summary = &item.summary;
        let definitions = summary.definitions.iter().map(|it| {
            let is_plain = it.symbol_kind == SymbolKind::Declaration && it.kind != NameKind::Value;
            (it.span, is_plain.then_some(it.kind))
        });
        let mut others: Vec<_> = definitions.chain(summary.module_braces.iter().map(|it| (it.span, None))).collect();
        others.sort_unstable();
        let mut nodes = &summary.nodes.defined[..];
        for other in others.into_iter().map(Some).chain([None]) {
            let until = other.map_or(u32::MAX, |(span, _)| span.start);
            let before = nodes.split_off(..nodes.partition_point(|node| node.span(&item.text).start < until));
            // Only the ends of a run of nodes matter, and there can be millions between them.
            for node in before.iter().flat_map(|nodes| [nodes.first(), nodes.last()]).flatten() {
                self.push(item.range(node.span(&item.text)), Some(NameKind::Node));
            }
            other.inspect(|&(span, kind)| self.push(item.range(span), kind));
        }
    }

    fn push(&mut self, range: Range<usize>, kind: Option<NameKind>) {
        let is_metadata = |kind| matches!(kind, NameKind::NamedMetadata | NameKind::Alias);
        let kind = kind.map(|kind| if is_metadata(kind) { NameKind::Node } else { kind });
        match &mut self.current {
            Some(run) if Some(run.kind) == kind => {
                let fold = *run.fold.get_or_insert_with(|| {
                    self.folds.push(run.start..run.start);
                    self.folds.len() - 1
                });
                self.folds[fold].end = range.end;
            }
            current => *current = kind.map(|kind| Run { kind, start: range.start, fold: None }),
        }
    }
}
