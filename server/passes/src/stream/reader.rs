//! Follows a log piece by piece, with memory for the latest dumps only.

use std::io;
use std::sync::Arc;

use cyclens_db::summary::FlowCounts;
use cyclens_db::{Item, Settings, Snapshot};
use cyclens_ir::code::Code;
use cyclens_rules::CHECKS;
use cyclens_syntax::{Contents, Language, Text, is_message, line_end, next_line, read_item};
use cyclens_toolchain::output::stack::Stack;

use super::cycle_names::CycleNames;
use super::extraction::Extraction;
use super::recent::RecentItems;
use super::search::Search;
use super::splitter::Piece;
use crate::cause::Cause;
use crate::change::ChangedCycle;
use crate::dump::{Dump, FunctionId, line_breaks};
use crate::history::History;
use crate::pipeline::{Pipeline, Recorder};
use crate::step::{FunctionPrint, Step};

pub struct Stream {
    pub history: History,
    pub search: Option<Search>,
    pub extraction: Option<Extraction>,
    pub recorder: Option<Recorder>,
    settings: Arc<Settings>,
    recent: RecentItems,
    cycle_names: CycleNames,
    /// The rows whose suspects a later dump may add to, and those after them.
    held: Vec<Row>,
}

/// A function that a dump prints in full.
pub struct Row {
    pub dump: Dump,
    pub function: FunctionId,
    pub language: Language,
    pub counts: FlowCounts,
    /// None where its counts are those of the function's previous row.
    pub cause: Option<Arc<Cause>>,
    pub cycles: Vec<ChangedCycle>,
}

impl Stream {
    pub fn new(settings: Arc<Settings>) -> Stream {
        let (history, search, extraction, recorder, recent, cycle_names, held) = Default::default();
        Stream { history, search, extraction, recorder, settings, recent, cycle_names, held }
    }

    /// Gives the rows that are settled, in the order of the log. The last piece settles all.
    pub fn add(&mut self, piece: Piece) -> Vec<Row> {
        let Piece { text, language, line, is_last, preamble } = piece;
        self.extraction.iter_mut().for_each(|it| it.options.read_preamble(&preamble));
        let text = Text::from(text);
        let items = self.read(text.clone(), language);
        let snapshot = Snapshot::of_items(items, language, self.settings.clone(), &CHECKS);
        let on_step = |history: &mut History, step: Step| {
            let (own_text, own_snapshot) =
                step.restored.as_ref().map_or((&text, &snapshot), |it| (&it.text, &it.snapshot));
            self.cycle_names.add(&mut history.functions, &step, own_snapshot);
            self.search.iter_mut().for_each(|search| search.add(history, &step, own_text));
            self.extraction.iter_mut().for_each(|it| it.add(history, &step, own_text, &text));
            self.recorder.iter_mut().for_each(|recorder| recorder.add(history, &step, own_text));
            self.held.extend(step.prints.iter().map(|print| Row::new(history, &step, print)));
        };
        self.history.add_all(&snapshot, is_last, |_| line, on_step);
        if let Some((offset, stack)) = is_last.then(|| Stack::find(&text)).flatten() {
            self.history.ending.add_crash(&stack, line + line_breaks(&text[..offset]));
        }
        let unsettled = self.history.blame.first_unsettled().filter(|_| !is_last).unwrap_or(usize::MAX);
        let settled = self.held.partition_point(|row| row.dump.position < unsettled);
        self.held.drain(..settled).collect()
    }

    /// It has the texts only if there was a recorder. That fails if they cannot be kept.
    pub fn into_pipeline(self) -> io::Result<Pipeline> {
        Pipeline::new(self.history, self.recorder.unwrap_or_default(), self.settings.loop_ops.clone())
    }

    fn read(&mut self, text: Text, language: Language) -> Vec<Arc<Item>> {
        let read = |text: &Text| {
            let mut tree = read_item(text, language);
            tree.text = tree.text.detached();
            Arc::new(Item::new(&Code::new(tree, &self.settings.loop_ops), CHECKS.item))
        };
        if Contents::of(&text[line_end(&text, 0)..], language) != Contents::Ir {
            return vec![read(&text)];
        }
        // The banner is an item of its own, so that the function after it can be one that was read before.
        let mut position = next_line(&text, 0);
        let mut items = vec![read(&text.slice(0..position))];
        let end = match language {
            Language::Mlir => first_message(&text),
            Language::Llvm | Language::Mir => text.len(),
        };
        self.recent.make_room(end);
        while position < end {
            let rest = text.slice(position..end);
            position += items.push_mut(self.recent.get_or_read(&rest, language, read)).text.len();
        }
        items
    }
}

fn first_message(text: &str) -> usize {
    let mut lines = std::iter::successors(Some(0), |&line| (line < text.len()).then(|| next_line(text, line)));
    lines.find(|&line| !text[line..].starts_with(' ') && is_message(&text[line..])).unwrap_or(text.len())
}

impl Row {
    fn new(history: &History, step: &Step, print: &FunctionPrint) -> Row {
        let function = &history.functions[print.function];
        let change = print.change.map(|index| &function.changes[index]).filter(|change| change.changes_counts());
        let cause = change.map(|change| change.cause.clone());
        Row {
            dump: step.dump.clone(),
            function: print.function,
            language: function.language,
            counts: print.counts,
            cause,
            cycles: change.map(|change| change.cycles.clone()).unwrap_or_default(),
        }
    }
}
