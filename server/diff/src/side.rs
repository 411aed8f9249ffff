//! One entity, ready to be compared line by line.

use cyclens_ir::code::Code;
use foldhash::HashMap;

use crate::digest::hash;
use crate::matching::{Mention, Sequence};
use crate::meanings::Meanings;
use crate::module::Entity;
use crate::reading::body::{Body, LineKind, Local, LocalKind};
use crate::reading::scan;

pub struct Side<'a> {
    pub entity: Entity<'a>,
    pub meanings: Meanings<'a>,
    pub code: &'a Code,
    pub body: Body,
    pub sequence: Sequence,
    /// The local that each distinct node is, by its key.
    pub distinct: HashMap<u64, Local>,
}

impl<'a> Side<'a> {
    pub fn new(entity: Entity<'a>, meanings: Meanings<'a>) -> Side<'a> {
        let (code, summary) = (entity.code(), &entity.placed.summary);
        let body = scan(&code.tree, summary.ops, summary.span, entity.module.options);
        let (mut sequence, mut distinct, mut keys) =
            (Sequence::new(body.locals.clone()), HashMap::default(), Vec::new());
        for line in &body.lines {
            let digest = meanings.of_template(&body.slots[line.slots.clone()], line.end, &mut keys);
            let written = body.occurrences[line.occurrences.clone()].iter();
            let mut mentions: Vec<_> = written.map(|it| Mention { local: it.local, defines: it.defines }).collect();
            for key in keys.drain(..) {
                let local = *distinct.entry(key).or_insert_with(|| sequence.add_local(LocalKind::Distinct));
                mentions.push(Mention { local, defines: false });
            }
            let comment = (line.kind == LineKind::Header).then(|| entity.attributes_comment(meanings));
            let name =
                if matches!(line.kind, LineKind::Op | LineKind::RegionEnd) { code.tree.op_name(line.op) } else { "" };
            let shape = hash((digest, mentions.len(), comment.flatten()));
            sequence.push(line.kind, shape, hash((line.kind, name)), line.block_local, mentions);
        }
        Side { entity, meanings, code, body, sequence, distinct }
    }

    /// An offset in its item as one in the whole text.
    pub fn offset(&self, offset: u32) -> usize {
        self.entity.item().start + offset as usize
    }
}
