//! Which pass brought in a piece of text, and which removed it.

use std::collections::BTreeSet;
use std::sync::Arc;

use cyclens_syntax::{line_end, line_start};
use memchr::memmem::Finder;

use crate::cause::Cause;
use crate::dump::FunctionId;
use crate::history::History;
use crate::step::{ModulePrint, Step};

pub struct Search {
    /// In the order of the log.
    pub events: Vec<Event>,
    finder: Finder<'static>,
    /// The functions that have the text, and None if the module has it outside them.
    holders: BTreeSet<Option<FunctionId>>,
    /// A function has gained the text since the whole module was last printed.
    is_newly_used: bool,
}

/// A function, or the rest of the module, gains its first match or loses its last.
pub struct Event {
    /// None outside the bodies of functions.
    pub function: Option<FunctionId>,
    pub kind: EventKind,
    pub cause: Arc<Cause>,
}

#[derive(Debug, PartialEq)]
pub enum EventKind {
    /// With the first line that has the text.
    Appears(String),
    Disappears,
    /// Along with its function.
    Deleted,
}

impl Search {
    pub fn new(text: &str) -> Search {
        let finder = Finder::new(text).into_owned();
        Search { events: Vec::new(), finder, holders: BTreeSet::new(), is_newly_used: false }
    }

    /// `text` is that of the step's dump.
    pub(crate) fn add(&mut self, history: &History, step: &Step, text: &str) {
        for print in &step.prints {
            if let Some(cause) = &print.cause {
                let found = self.first_line(&text[print.text.clone()]);
                self.is_newly_used |= self.note(Some(print.function), found, cause) && found.is_some();
            }
        }
        if let Some(module) = &step.module {
            self.add_module(history, module, text);
        }
    }

    fn add_module(&mut self, history: &History, module: &ModulePrint, text: &str) {
        let is_deleted =
            |id: &Option<FunctionId>| id.is_some_and(|id| history.functions.is_deleted(&history.functions[id]));
        let deleted = self.holders.extract_if(.., is_deleted);
        let cause = &module.cause_of_deletion;
        self.events.extend(deleted.map(|function| Event { function, kind: EventKind::Deleted, cause: cause.clone() }));

        let found = module.outside_bodies(text).find_map(|text| self.first_line(text));
        // A declaration comes with its first use, whose pass the log shows far better.
        if std::mem::take(&mut self.is_newly_used) && found.is_some() && !module.cause.is_unknown() {
            self.holders.insert(None);
        }
        self.note(None, found, &module.cause);
    }

    fn first_line<'a>(&self, text: &'a str) -> Option<&'a str> {
        let at = self.finder.find(text.as_bytes())?;
        Some(text[line_start(text, at)..line_end(text, at)].trim())
    }

    /// Tells whether that is news.
    fn note(&mut self, function: Option<FunctionId>, found: Option<&str>, cause: &Arc<Cause>) -> bool {
        const LONGEST: usize = 200;
        let kind = match found {
            Some(line) if self.holders.insert(function) => {
                let end = line.floor_char_boundary(LONGEST);
                EventKind::Appears(format!("{}{}", &line[..end], if end < line.len() { "…" } else { "" }))
            }
            None if self.holders.remove(&function) => EventKind::Disappears,
            _ => return false,
        };
        self.events.push(Event { function, kind, cause: cause.clone() });
        true
    }
}
