//! Turns a dump of `-print-changed=diff`, or of its quiet and coloured forms, back into whole functions.

mod header;
mod known;
mod sections;

use std::sync::Arc;

use cyclens_db::{Control, Module, Settings, Snapshot};
use cyclens_rules::CHECKS;
use cyclens_syntax::{Banner, Language, Text, line_end};
use known::KnownFunctions;
use sections::{Section, Side};

use crate::printed::PrintedFunction;

#[derive(Default)]
pub(crate) struct DiffForm {
    known: KnownFunctions,
}

/// What one difference tells.
pub(crate) struct Sides {
    /// The functions that the pass did not receive as the log last showed them.
    pub before: SideText,
    /// Those that it changed.
    pub after: SideText,
    /// Each placeholder whose function's name is now known, with that name.
    pub named: Vec<(Arc<str>, Arc<str>)>,
    pub deleted: Vec<Arc<str>>,
}

/// A banner and whole functions.
#[derive(Clone)]
pub(crate) struct SideText {
    text: String,
    /// For each line that comes from the dump: its offset here, its offset there, and its length.
    lines: Vec<[usize; 3]>,
}

/// One side of a difference, read as if the log had printed it.
pub(crate) struct Restored {
    pub text: Text,
    pub snapshot: Snapshot,
    lines: Vec<[usize; 3]>,
}

impl DiffForm {
    /// Takes the input, which all but the quiet forms print in full.
    pub fn start(&mut self, functions: &[PrintedFunction]) {
        self.known = KnownFunctions::default();
        for function in functions {
            let (index, text) = (self.known.index_of(&function.name()), function.text());
            let (header, body) = text.split_at(line_end(&text, 0));
            let known = &mut self.known.all[index];
            known.hash = Some(sections::hash_of_body(body.trim_end_matches('}').split(['\n', '\r'])));
            known.header = Some(function.attributes().map_or(header.to_owned(), |line| format!("{line}\n{header}")));
        }
        self.known.in_input = self.known.all.len();
    }

    /// `dump` starts with its banner.
    pub fn restore(&mut self, banner: &Banner, dump: &str) -> Sides {
        let banner_line = dump.trim_start();
        let empty = SideText { text: format!("{}\n", &banner_line[..line_end(banner_line, 0)]), lines: Vec::new() };
        let mut sides = Sides { before: empty.clone(), after: empty, named: Vec::new(), deleted: Vec::new() };
        let (sections, is_module) = sections::read(dump);
        let found = match is_module {
            true => self.known.recognise(&sections, &banner.functions().filter(|it| *it != "...").collect::<Vec<_>>()),
            false => sections.iter().map(|it| Some(self.named(banner.function()?, it, &mut sides))).collect(),
        };
        if is_module && sections.iter().zip(&found).all(|(it, index)| index.is_some() || !it.has(Side::Before)) {
            let mut is_gone: Vec<bool> = self.known.all.iter().map(|it| it.hash.is_some() && !it.is_deleted).collect();
            found.iter().flatten().for_each(|&index| is_gone[index] = false);
            (0..is_gone.len()).filter(|&index| is_gone[index]).for_each(|index| self.delete(index, &mut sides));
        }
        for (section, index) in sections.iter().zip(found) {
            let is_news = section.is_changed() && !section.is_emptied();
            if let Some(index) = index.or_else(|| is_news.then(|| self.known.add_placeholder())) {
                self.add_section(section, index, &mut sides);
            }
        }
        sides
    }

    /// The function that a banner names, which may have had a placeholder so far.
    fn named(&mut self, name: &str, section: &Section, sides: &mut Sides) -> usize {
        let (index, hash) = (self.known.index_of(name), Some(section.hash(Side::Before)));
        let all = &mut self.known.all;
        if all[index].hash != hash
            && let Some(other) = all.iter().position(|it| it.is_placeholder && !it.is_deleted && it.hash == hash)
        {
            all[other].is_deleted = true;
            all[index].hash = all[index].hash.or(hash);
            sides.named.push((all[other].name.clone(), all[index].name.clone()));
        }
        index
    }

    fn delete(&mut self, index: usize, sides: &mut Sides) {
        self.known.all[index].is_deleted = true;
        sides.deleted.push(self.known.all[index].name.clone());
    }

    fn add_section(&mut self, section: &Section, index: usize, sides: &mut Sides) {
        let known = &mut self.known.all[index];
        let is_machine = section.lines(Side::After).next().is_some_and(|line| line.text.starts_with("# Machine code"));
        // Instruction selection receives a machine function with no blocks.
        let has_blocks = |side| !is_machine || section.lines(side).any(|line| line.text.contains("bb."));
        let is_unseen = known.hash != Some(section.hash(Side::Before));
        let wanted =
            [(Side::Before, is_unseen, &mut sides.before), (Side::After, section.is_changed(), &mut sides.after)];
        for (side, _, text) in wanted.into_iter().filter(|it| it.1 && section.has(it.0) && has_blocks(it.0)) {
            if !is_machine {
                let body: String = section.lines(side).flat_map(|line| [line.text, "\n"]).collect();
                let header = header::for_body(&known.name, &body, known.header.take());
                text.add_header(known.header.insert(header), section, side);
            }
            section.lines(side).for_each(|line| text.add_line(line.text, line.offset));
            if !is_machine {
                text.close_function();
            }
        }
        (known.hash, known.is_deleted) = (Some(section.hash(Side::After)), false);
        if !section.has(Side::After) {
            self.delete(index, sides);
        }
    }
}

impl SideText {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The header stands, with no length, where the body starts in the dump.
    fn add_header(&mut self, header: &str, section: &Section, side: Side) {
        self.lines.extend(section.lines(side).next().map(|line| [self.text.len(), line.offset, 0]));
        self.text.extend([header, "\n"]);
    }

    fn add_line(&mut self, line: &str, offset: usize) {
        if !line.is_empty() {
            self.lines.push([self.text.len(), offset, line.len()]);
        }
        self.text.extend([line, "\n"]);
    }

    fn close_function(&mut self) {
        self.text.truncate(self.text.trim_end_matches('\n').len());
        self.text.push_str("\n}\n");
    }
}

impl Restored {
    pub fn read(SideText { text, lines }: SideText, settings: &Arc<Settings>) -> Restored {
        let text = Text::from(text);
        let snapshot = Snapshot::read(text.clone(), Language::Llvm, settings.clone(), &CHECKS, &Control::default());
        Restored { text, snapshot: snapshot.expect("nobody else holds the control"), lines }
    }

    pub fn module(&self) -> Module<'_> {
        self.snapshot.module(0)
    }

    /// Where an offset in the restored text is in the dump.
    pub fn in_dump(&self, offset: usize) -> usize {
        let line = self.lines[..self.lines.partition_point(|line| line[0] <= offset)].last();
        line.map_or(0, |&[here, there, length]| there + length.min(offset - here))
    }
}
