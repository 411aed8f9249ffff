//! What the optimizer said of the loop that a block is in, or that an op is.

use cyclens_ir::markdown;
use cyclens_remarks::{Fate, SourceLoop};

use super::section::{Cursor, Section};
use crate::remarks::loops_in;

pub(super) fn section(Cursor { item, code, offset, record, .. }: Cursor) -> Option<Section> {
    let (tree, record) = (&code.tree, record.filter(|record| !record.remarks.is_empty())?);
    let (span, nest) = match tree.name_at(offset).and_then(|name| Some((tree[name].span, tree[name].block()?))) {
        Some((span, block)) => (span, code.nest_around(block)?),
        None => {
            let op = tree.op_at(offset).filter(|&op| tree[op].name.touches(offset))?;
            (tree[op].name, code.nest_written_as(op)?)
        }
    };
    let paragraph = |found: &SourceLoop| {
        let place = found.place.as_ref().map(|place| format!(" at {}", markdown::code(&place.to_string())));
        let line = |fate: &Fate| format!("\n- {}", markdown::text(&fate.describe(found.place.as_ref())));
        format!(
            "**Remarks** on the loop{}\n{}",
            place.unwrap_or_default(),
            found.fates(record).iter().map(line).collect::<String>()
        )
    };
    let loops = loops_in(record, item, code, |it| it == nest);
    let paragraphs: Vec<String> = loops.iter().filter(|found| found.nests.contains(&nest)).map(paragraph).collect();
    (!paragraphs.is_empty()).then(|| Section { span, markdown: paragraphs.join("\n\n") })
}
