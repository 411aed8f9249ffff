//! Where the text of a function can be cut, so that what is left reads as it does in place.

use crate::language::Language;
use crate::model::BlockId;
use crate::text::{line_start, next_line};
use crate::tree::Tree;

impl Tree {
    /// The starts of the lines on which the parser was sure that an op or a label begins, ascending from 0.
    ///
    /// Any machine instruction may bear on where its block goes, so Machine IR is cut at labels alone, and in the lists
    /// before its body.
    pub fn cuts(&self) -> Vec<u32> {
        let is_code = |block: BlockId| self[self[block].region].parent.is_some();
        let labelled = self.blocks.iter().filter(|block| block.label.is_some() && self[block.region].parent.is_some());
        let mut cuts = vec![0];
        if self.language.is_machine_level() {
            let name_end = self.ops.first().map_or(0, |function| function.name.end as usize);
            let body = labelled.clone().next().map_or(0, |entry| line_start(&self.text, entry.span.start as usize));
            let lines = std::iter::successors(Some(name_end), |&line| Some(next_line(&self.text, line)));
            let entries =
                lines.take_while(|&line| line < body).skip(1).filter(|&it| self.text[it..].starts_with("  - "));
            let labels = labelled.skip(1).map(|block| line_start(&self.text, block.span.start as usize));
            cuts.extend(entries.chain(labels).map(|cut| cut as u32));
        } else {
            let ops = self.ops.iter().filter(|op| !op.may_continue && is_code(op.block)).map(|op| op.span.start);
            cuts.extend(
                ops.chain(labelled.map(|block| block.span.start)).filter_map(|start| self.line_begun_by(start)),
            );
            cuts.retain(|&cut| cut == 0 || cut as usize > self.held_until);
            cuts.sort();
        }
        cuts.dedup();
        cuts
    }

    fn line_begun_by(&self, offset: u32) -> Option<u32> {
        let before = &self.text.as_bytes()[..offset as usize];
        let last = before.iter().rposition(|byte| !matches!(byte, b' ' | b'\t'))?;
        matches!(before[last], b'\n' | b'\r').then_some(last as u32 + 1)
    }

    /// Whether the reading of some new lines may have depended on text far after them, as the search for a closing
    /// quote does. Such a search leaves an error when it fails.
    pub fn may_have_searched_from(&self, lines: &str) -> bool {
        let count = |line: &str, mark: char| line.matches(mark).count();
        let opens = |line: &str| match self.language {
            Language::Llvm => count(line, '"') % 2 == 1 || line.contains("/*"),
            Language::Mlir => line.contains("{-#") || line.contains('^') && count(line, '(') > count(line, ')'),
            Language::Mir => false,
        };
        !self.errors.is_empty() && lines.split(['\n', '\r']).any(opens)
    }

    /// Up to here no line could end the item, because of a bracket further on.
    pub fn held_until(&self) -> usize {
        self.held_until
    }
}
