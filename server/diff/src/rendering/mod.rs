//! Writes both sides in the names of the second.

mod names;

use std::ops::Range;

use cyclens_syntax::{Language, Span, next_line};
use foldhash::HashSet;

use self::names::{Names, meaning};
use crate::digest::hash;
use crate::matching::{Matching, align};
use crate::reading::body::LineKind;
use crate::reading::template::Reference;
use crate::report::{Change, Line};
use crate::side::Side;

/// One line of text, with its offset.
type Row = (String, usize);

pub struct Renderer<'a> {
    sides: [Option<&'a Side<'a>>; 2],
    matching: &'a Matching,
    /// None if there is only one side.
    names: Option<Names<'a>>,
}

impl<'a> Renderer<'a> {
    pub fn new(before: Option<&'a Side<'a>>, after: Option<&'a Side<'a>>, matching: &'a Matching) -> Renderer<'a> {
        let names = before.zip(after).map(|(before, after)| Names::new(before, after, matching));
        Renderer { sides: [before, after], matching, names }
    }

    pub fn lines(&self) -> Vec<Line> {
        let [old_count, new_count] = self.sides.map(|side| side.map_or(0, |side| side.body.lines.len()));
        let (mut lines, mut start) = (Vec::new(), (0, 0));
        for &(old, new) in &self.matching.same {
            if start != (old, new) {
                self.hunk([start.0..old, start.1..new], &mut lines);
            }
            let before = self.sides[0].map(|side| side.offset(side.body.lines[old].span.start));
            let same = |(text, after)| Line { change: Change::Same, text, before, after: Some(after) };
            lines.extend(self.rows(1, new, false).into_iter().map(same));
            start = (old + 1, new + 1);
        }
        self.hunk([start.0..old_count, start.1..new_count], &mut lines);
        lines
    }

    /// An op may take many rows, as a switch does, so the rows are compared too.
    fn hunk(&self, ranges: [Range<usize>; 2], lines: &mut Vec<Line>) {
        let [before, after] = [0, 1].map(|side| {
            let counterparts = self.references(1 - side, ranges[1 - side].clone());
            let mut rows = Vec::new();
            for line in ranges[side].clone() {
                rows.extend(self.rows(side, line, true));
                rows.extend(self.definitions(side, line, &counterparts));
            }
            rows
        });
        let keys = [&before, &after].map(|rows| rows.iter().map(|(text, _)| hash(text)).collect::<Vec<_>>());
        let has_long_op = before.len() > ranges[0].len() && after.len() > ranges[1].len() && keys[0] != keys[1];
        let same = if has_long_op { align(&[[&keys[0], &keys[1]]]) } else { Vec::new() };
        let (mut before, mut after, mut start) = (before.into_iter(), after.into_iter(), (0, 0));
        for end in same.into_iter().chain([(keys[0].len(), keys[1].len())]) {
            let removed = |(text, at)| Line { change: Change::Removed, text, before: Some(at), after: None };
            lines.extend(before.by_ref().take(end.0 - start.0).map(removed));
            let added = |(text, at)| Line { change: Change::Added, text, before: None, after: Some(at) };
            lines.extend(after.by_ref().take(end.1 - start.1).map(added));
            let same =
                |((_, old), (text, new))| Line { change: Change::Same, text, before: Some(old), after: Some(new) };
            lines.extend(before.next().zip(after.next()).map(same));
            start = (end.0 + 1, end.1 + 1);
        }
    }

    fn rows(&self, index: usize, line: usize, is_changed: bool) -> Vec<Row> {
        let Some(side) = self.sides[index] else { return Vec::new() };
        let (tree, line) = (&side.code.tree, &side.body.lines[line]);
        let omitted = &side.body.omitted[side.body.omitted.partition_point(|it| it.start < line.span.start)..];
        let mut edits: Vec<(Span, String)> =
            omitted.iter().take_while(|it| line.span.covers(**it)).map(|&span| (span, String::new())).collect();
        if let Some(names) = self.names.as_ref().filter(|_| index == 0) {
            edits.extend(side.body.occurrences[line.occurrences.clone()].iter().filter_map(|it| names.of_local(it)));
            let references = side.body.slots[line.slots.clone()].iter().map(|slot| &slot.reference);
            edits.extend(references.map(|it| (it.span, names.of_reference(it, &tree[it.span]))));
        }
        let mut text = edited(&tree.text, line.span, edits);
        if text.is_empty() && is_changed && line.kind == LineKind::Label && tree.language == Language::Llvm {
            text = if tree[line.block].index > 0 { format!("{}:", tree.block_name(line.block)) } else { text };
        }
        let (margin, own) =
            (indent(&tree.text, side.entity.placed.summary.span.start), indent(&tree.text, line.span.start));
        let unindented = |row: &str| row.strip_prefix(margin).unwrap_or(row).to_owned();
        let starts = std::iter::successors(Some(line.span.start as usize), |&at| {
            Some(next_line(&tree.text[..line.span.end as usize], at))
        });
        let rows = text
            .lines()
            .enumerate()
            .map(|(row, text)| if row == 0 { unindented(own) + text } else { unindented(text) });
        let comment = (line.kind == LineKind::Header).then(|| side.entity.attributes_comment(side.meanings)).flatten();
        let comment = comment.map(|comment| (comment.to_owned(), side.offset(line.span.start)));
        comment.into_iter().chain(rows.zip(starts.map(|at| side.offset(at as u32)))).collect()
    }

    /// What a line has in common with one that differs only in its text or in what it refers to.
    fn likeness(&self, index: usize, side: &Side, line: usize) -> u64 {
        let locals = side.body.occurrences[side.body.lines[line].occurrences.clone()].iter();
        let identity =
            |local| if index == 0 { Matching::identity(&self.matching.locals, local) } else { u64::from(local) };
        locals.fold(side.sequence.names[line], |key, it| hash((key, identity(it.local))))
    }

    /// The likenesses of some lines, and the meanings of the definitions that they lead to.
    fn references(&self, index: usize, lines: Range<usize>) -> HashSet<u64> {
        let Some(side) = self.sides[index].filter(|_| self.names.is_some()) else { return HashSet::default() };
        let of_line = |line| {
            let meanings =
                self.reached(index, side, line, &HashSet::default()).into_iter().map(|(meaning, ..)| meaning);
            meanings.chain([self.likeness(index, side, line)])
        };
        lines.flat_map(of_line).collect()
    }

    /// The first few definitions that a line leads to, but not through those whose meaning is `known`. Each is given
    /// by its meaning, the reference to it, the index of its item and its span there.
    fn reached(
        &self,
        index: usize,
        side: &Side,
        line: usize,
        known: &HashSet<u64>,
    ) -> Vec<(u64, Reference, usize, Span)> {
        const MOST_DEFINITIONS: usize = 32;
        let locals = (index == 0).then_some(&self.matching.locals[..]);
        let mut waiting = vec![&side.body.slots[side.body.lines[line].slots.clone()]];
        let mut found: Vec<(u64, Reference, usize, Span)> = Vec::new();
        while let Some(slots) = waiting.pop().filter(|_| side.meanings.contents.is_some()) {
            for reference in slots.iter().map(|slot| slot.reference).take(MOST_DEFINITIONS) {
                let Some((item, span, slots)) = side.meanings.definitions.find(side.meanings.chunk, &reference) else {
                    continue;
                };
                let Some(meaning) = meaning(side, locals, &reference).filter(|it| !known.contains(it)) else {
                    continue;
                };
                if found.len() < MOST_DEFINITIONS && !span.is_empty() && found.iter().all(|it| it.0 != meaning) {
                    found.push((meaning, reference, item, span));
                    waiting.push(slots);
                }
            }
        }
        found
    }

    /// Where a line may differ from its counterpart only in what a node or a group holds, that is shown under it.
    fn definitions(&self, index: usize, line: usize, counterparts: &HashSet<u64>) -> Vec<Row> {
        const MOST_SHOWN: usize = 4;
        let has_counterpart = |side: &&Side| counterparts.contains(&self.likeness(index, side, line));
        let Some(side) = self.sides[index].filter(has_counterpart) else { return Vec::new() };
        let row = |(_, reference, item, span): (u64, Reference, usize, Span)| {
            let item = &side.entity.module.items[item];
            let (name, value) = item.text[span].trim_start_matches("attributes").split_once('=').unwrap_or_default();
            let name = match self.names.as_ref().filter(|_| index == 0) {
                Some(names) => names.of_reference(&reference, name.trim()),
                None => name.trim().to_owned(),
            };
            let (marker, value) =
                (side.code.tree.language.comment_marker(), value.lines().map(str::trim).collect::<Vec<_>>());
            (format!("    {marker} {name} = {}", value.join(" ")), item.start + span.start as usize)
        };
        self.reached(index, side, line, counterparts).into_iter().take(MOST_SHOWN).map(row).collect()
    }
}

fn edited(text: &str, span: Span, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_unstable();
    let (mut result, mut copied) = (String::new(), span.start);
    for (replaced, new) in edits.into_iter().filter(|(replaced, _)| span.covers(*replaced)) {
        if copied <= replaced.start {
            result.extend([&text[Span { start: copied, end: replaced.start }], &new]);
            copied = replaced.end;
        }
    }
    result + &text[Span { start: copied, ..span }]
}

/// The space before what starts at an offset. What does not start its line is indented a little.
fn indent(text: &str, offset: u32) -> &str {
    let before = &text[..offset as usize];
    let code = before.trim_end_matches([' ', '\t']);
    if code.is_empty() || code.ends_with(['\n', '\r']) { &before[code.len()..] } else { "  " }
}
