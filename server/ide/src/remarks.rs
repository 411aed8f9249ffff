//! What the optimizer said of the loops in view.

use std::ops::Range;

use cyclens_db::query::{SnapshotQuery, TextQuery};
use cyclens_db::{Cancelled, Control, ItemRef, Snapshot};
use cyclens_ir::code::Code;
use cyclens_ir::function_cycles::functions;
use cyclens_ir::loops::VectorizerRole;
use cyclens_ir::nesting::{NestId, Shape};
use cyclens_remarks::{Fate, Reader, Record, SourceLoop, source_loops};
use cyclens_syntax::Language;

use crate::loop_hints::vectorizer_role;

/// The remarks that stand between the dumps of a log.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct InLog;

impl SnapshotQuery for InLog {
    type Output = Record;

    fn compute(&self, snapshot: &Snapshot) -> Record {
        let (mut reader, mut follows_remark) = (Reader::default(), false);
        for item in snapshot.items().take_while(|_| snapshot.is_log()) {
            let has_remark = *item.query_text::<MayHoldRemark>();
            // The banner after a remark tells its function.
            let lines = if has_remark { usize::MAX } else { usize::from(follows_remark) };
            let written = item.text.lines().filter(|line| !line.is_empty());
            written.take(lines).for_each(|line| reader.line(line.as_bytes()));
            follows_remark = has_remark;
        }
        reader.finish()
    }
}

/// Spares an edit of a log the reading of all its dumps.
struct MayHoldRemark;

impl TextQuery for MayHoldRemark {
    type Output = bool;

    fn compute(text: &str, _: Language) -> bool {
        ["remark: ", "warning: ", "\nnote: ", "--- !"].iter().any(|mark| text.contains(mark))
    }
}

pub struct RemarkHint {
    pub offset: usize,
    pub label: String,
    /// The same in full.
    pub tooltip: String,
}

/// The loops with remarks, in the functions that have a cycle which is `wanted`.
pub(crate) fn loops_in(
    record: &Record,
    item: ItemRef,
    code: &Code,
    wanted: impl Fn(NestId) -> bool,
) -> Vec<SourceLoop> {
    let functions = functions(code).into_iter().filter(|function| function.nests.iter().any(|&nest| wanted(nest)));
    let loops = functions.flat_map(|function| source_loops(record, item, code, &function));
    loops.filter(|found| !found.remarks.is_empty()).collect()
}

/// One at the header of each cycle that has a fate.
pub fn hints(
    snapshot: &Snapshot,
    record: &Record,
    range: Range<usize>,
    control: &Control,
) -> Result<Vec<RemarkHint>, Cancelled> {
    const LONGEST_LABEL: usize = 80;
    let mut hints = Vec::new();
    let has_cycles = |item: &ItemRef| item.summary.definitions.iter().any(|it| item.counts(it).cycles > 0);
    for item in snapshot.items_in(range.clone()).take_while(|_| !record.remarks.is_empty()).filter(has_cycles) {
        control.check()?;
        let code = item.code_in_passing();
        let offset = |nest| item.start + hint_offset(&code, nest) as usize;
        let is_in_view = |nest| (range.start..=range.end).contains(&offset(nest));
        for found in loops_in(record, item, &code, is_in_view) {
            let fates: Vec<Fate> = found.fates(record).into_iter().filter(Fate::is_notable).collect();
            let tooltip = fates.iter().map(|fate| fate.describe(found.place.as_ref())).collect::<Vec<_>>().join("\n");
            let brief = fates.iter().map(Fate::in_brief).collect::<Vec<_>>().join("; ");
            for &nest in found.nests.iter().filter(|&&nest| !fates.is_empty() && is_in_view(nest)) {
                let is_remainder = vectorizer_role(item, &code, nest) == Some(VectorizerRole::ScalarRemainder);
                let mut label =
                    if is_remainder { format!("scalar remainder of a loop {brief}") } else { brief.clone() };
                if label.len() > LONGEST_LABEL {
                    label.replace_range(label.floor_char_boundary(LONGEST_LABEL).., "…");
                }
                hints.push(RemarkHint { offset: offset(nest), label, tooltip: tooltip.clone() });
            }
        }
    }
    Ok(hints)
}

/// Where the hint on its depth is too.
fn hint_offset(code: &Code, nest: NestId) -> u32 {
    let tree = &code.tree;
    match (code.nesting.nests[nest].shape, code.nest_header(nest)) {
        (Shape::Loop(op), _) => tree.regions_of(op).next().map_or(0, |region| tree[region].span.start + 1),
        (Shape::Cycle { .. }, header) => header.map_or(0, |block| tree.label_end(block)),
    }
}
