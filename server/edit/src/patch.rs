//! The changes to one item, and the mending that every fix needs after them.

use cyclens_db::ItemRef;
use cyclens_ir::code::Code;
use cyclens_syntax::{BlockId, Phrase, Span, Text, Tree};

use crate::changes::{Change, apply, compose, disjoint, with_commas};
use crate::layout::{self, BlockStyle};
use crate::pred_comments;
use crate::renumber::renumber;
use crate::text_edit::{Refusal, TextEdit};

pub struct Patch<'a> {
    pub tree: &'a Tree,
    llvm_version: Option<u32>,
    changes: Vec<Change>,
    /// Some definition goes, and may leave a gap in the numbers.
    frees_numbers: bool,
}

/// A block to write: its label with the colon, and its ops.
pub struct NewBlock {
    pub label: String,
    pub lines: Vec<String>,
}

impl<'a> Patch<'a> {
    pub fn new(tree: &'a Tree, llvm_version: Option<u32>) -> Patch<'a> {
        Patch { tree, llvm_version, changes: Vec::new(), frees_numbers: false }
    }

    /// Replaces code. The comments among it stay, before the new text.
    pub fn replace(&mut self, span: Span, text: &str) {
        let tree = self.tree;
        if &tree[span] == text {
            return;
        }
        let mut kept = String::new();
        for comment in tree.phrase(span).comments() {
            if kept.is_empty() && !tree.text[..span.start as usize].ends_with(char::is_whitespace) {
                kept.push(' ');
            }
            let after = &tree.text[comment.end as usize..span.end as usize];
            kept.extend([&tree[comment], &after[..after.len() - after.trim_start().len()]]);
        }
        self.changes.push((span, kept + text));
    }

    pub fn insert(&mut self, offset: u32, text: String) {
        self.changes.push((Span { start: offset, end: offset }, text));
    }

    /// Deletes code, and its lines if nothing but comments is left on them.
    pub fn delete(&mut self, span: Span) {
        self.frees_numbers = true;
        self.cut(span);
    }

    /// Takes away the lines of code that the fix writes again elsewhere, under the same name.
    pub fn cut(&mut self, span: Span) {
        self.changes.push((layout::own_lines(self.tree, span).unwrap_or(span), String::new()));
    }

    /// Deletes a block with the blank lines before it. Comments above its label stay, since they may be about anything.
    pub fn delete_block(&mut self, block: BlockId) {
        let tree = self.tree;
        let Some(mut lines) = layout::own_lines(tree, tree[block].span) else { return self.delete(tree[block].span) };
        let goes_too = |line: &Span| tree[*line].trim().is_empty() || tree[*line].trim().starts_with("; <label>:");
        while let Some(line) = layout::previous_line(&tree.text, lines.start).filter(goes_too) {
            lines.start = line.start;
        }
        self.frees_numbers = true;
        self.changes.push((lines, String::new()));
    }

    /// Leaves an LLVM block its label and an `unreachable`.
    pub fn empty_block(&mut self, block: BlockId) {
        let tree = self.tree;
        let Some(first) = tree.ops_of(block).next() else { return };
        self.frees_numbers = true;
        self.changes.push((tree[first].span.to(tree[block].span), "unreachable".to_owned()));
    }

    /// Tells debug information that values which it names are gone.
    pub fn forget(&mut self, mentions: &[Span]) {
        if !mentions.is_empty() {
            let unread = self.unread_value();
            mentions.iter().for_each(|&span| self.replace(span, unread));
        }
    }

    /// Deletes some elements of a list with their commas.
    pub fn delete_elements(&mut self, elements: &[Span], goes: impl Fn(usize) -> bool) {
        with_commas(elements, goes).into_iter().for_each(|span| self.replace(span, ""));
    }

    /// Writes blocks just before one, in its style.
    pub fn insert_blocks(&mut self, before: BlockId, blocks: &[NewBlock]) {
        let (style, line_break) = (BlockStyle::of(self.tree, before), layout::line_break(&self.tree.text));
        let mut text = String::new();
        for block in blocks {
            text.extend([if style.is_set_off { line_break } else { "" }, line_break, &style.label, &block.label]);
            block.lines.iter().for_each(|line| text.extend([line_break, &style.op, line]));
        }
        let after_previous = layout::gap_before(self.tree, before).start;
        match layout::rest_of_line(self.tree, after_previous) {
            Some(rest) => self.insert(rest.end, text),
            None => self.insert(after_previous, text + line_break),
        }
    }

    /// An LLVM constant of any type, for a value that nothing reads. `poison` came with LLVM 12.
    pub fn unread_value(&self) -> &'static str {
        let tree = self.tree;
        let is_old = self.llvm_version.map_or_else(
            || {
                Phrase::whole(&tree.text, tree.language).words().any(|word| matches!(word, "*" | "undef"))
                    || tree.text.contains("@dx.op.")
                    || tree.text.contains("; <label>:")
            },
            |version| version < 12,
        );
        if is_old { "undef" } else { "poison" }
    }

    /// The changes in order, with numbers and comments left as they are.
    pub fn into_changes(self) -> Vec<Change> {
        disjoint(self.changes)
    }

    /// The edits, with numbers that have no gaps and comments that list the right predecessors.
    pub fn finish(self, item: ItemRef) -> Result<Vec<TextEdit>, Refusal> {
        let Patch { tree, changes, frees_numbers, .. } = self;
        let (mut changes, mut edits) = (disjoint(changes), Vec::new());
        if let Some((first, _)) = changes.first().filter(|_| frees_numbers && tree.language.numbers_locals()) {
            let replaced: Vec<Span> = changes.iter().map(|&(span, _)| span).collect();
            for edit in renumber(item.snapshot, item.range(*first).start, &replaced)? {
                if (item.start..item.end()).contains(&edit.range.start) {
                    changes.push((
                        Span { start: item.offset(edit.range.start), end: item.offset(edit.range.end) },
                        edit.text,
                    ));
                } else {
                    edits.push(edit);
                }
            }
            changes = disjoint(changes);
        }
        let patched = Text::from(apply(&tree.text, 0, &changes));
        let code = Code::new(cyclens_syntax::read_item(&patched, tree.language), &item.snapshot.settings.loop_ops);
        let changes = compose(&changes, &patched, pred_comments::corrections(&code));
        edits.extend(changes.into_iter().map(|(span, text)| TextEdit { range: item.range(span), text }));
        edits.sort_by_key(|edit| edit.range.start);
        Ok(edits)
    }
}
