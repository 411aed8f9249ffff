//! Runs the statements that wait in a loop or a multiclass, once their variables have values.

use super::substitution::{Binding, Substitution};
use crate::limits::SYNTAX_DEPTH;
use crate::records::{Entry, RecordId, Records};
use crate::values::{Bang, Tag, Value};

/// One run of some entries.
struct Expansion<'a> {
    bindings: Vec<Binding>,
    /// No variable is left, so a loop whose list is still not known never runs.
    is_final: bool,
    /// Where the results wait for more. With None they become defs at once.
    waiting: Option<&'a mut Vec<Entry>>,
    defs: &'a mut Vec<Value>,
}

impl Records {
    /// Copies of the entries with the variables replaced, and loops unrolled where their lists are known.
    pub(crate) fn expand(&mut self, entries: &[Entry], bindings: Vec<Binding>, is_final: bool, to: &mut Vec<Entry>) {
        self.run(entries, &mut Expansion { bindings, is_final, waiting: Some(to), defs: &mut Vec::new() });
    }

    /// Makes the defs of a statement at the top level.
    pub(crate) fn define_entry(&mut self, entry: Entry, defs: &mut Vec<Value>) {
        match entry {
            Entry::Record(id) => defs.extend(self.define(id)),
            Entry::Check(_) => {}
            _ => self.run(&[entry], &mut Expansion { bindings: Vec::new(), is_final: true, waiting: None, defs }),
        }
    }

    fn run(&mut self, entries: &[Entry], expansion: &mut Expansion) {
        if !self.descend(SYNTAX_DEPTH) {
            return;
        }
        for entry in entries {
            if !self.spend(4 + expansion.bindings.len()) {
                break;
            }
            let copy = match *entry {
                Entry::Loop { variable, list, ref body } => {
                    self.run_loop(variable, list, body, expansion);
                    continue;
                }
                Entry::Check(value) => Entry::Check(self.substitute(value, &expansion.bindings, None)),
                Entry::Record(prototype) => {
                    let id = self.add(self.get(prototype).clone());
                    self.resolve_record(id, &mut Substitution::new(&expansion.bindings, Some(id)));
                    Entry::Record(id)
                }
            };
            match &mut expansion.waiting {
                Some(waiting) => waiting.push(copy),
                None => self.define_entry(copy, expansion.defs),
            }
        }
        self.ascend(SYNTAX_DEPTH);
    }

    fn run_loop(&mut self, variable: Option<Value>, list: Value, body: &[Entry], expansion: &mut Expansion) {
        let mut substitution = Substitution::new(&expansion.bindings, None);
        let mut list = self.resolve(list, &mut substitution);
        if let Some(mut parts) = self.values.parts_of(Tag::Bang(Bang::If), list).filter(|_| expansion.is_final) {
            // A test such as `!exists` must be decided now. The arms wait for their own records.
            substitution.context.is_final = true;
            parts[0] = self.resolve(parts[0], &mut substitution);
            list = self.evaluate(Tag::Bang(Bang::If), self.values.ty(list), &parts, None);
        }
        match (self.values.parts_of(Tag::List, list), &mut expansion.waiting) {
            (Some(elements), _) => {
                for element in elements {
                    expansion.bindings.extend(variable.map(|name| (name, element)));
                    self.run(body, expansion);
                    expansion.bindings.truncate(expansion.bindings.len() - usize::from(variable.is_some()));
                }
            }
            (None, Some(waiting)) if !expansion.is_final => {
                let mut copies = Vec::new();
                self.expand(body, expansion.bindings.clone(), false, &mut copies);
                waiting.push(Entry::Loop { variable, list, body: copies });
            }
            _ => {}
        }
    }

    /// The records among some entries, those in loops too.
    pub(crate) fn records_in(entries: &[Entry]) -> Vec<RecordId> {
        let (mut records, mut pending) = (Vec::new(), Vec::from_iter(entries.iter().rev()));
        while let Some(entry) = pending.pop() {
            match entry {
                Entry::Record(id) => records.push(*id),
                Entry::Check(_) => {}
                Entry::Loop { body, .. } => pending.extend(body.iter().rev()),
            }
        }
        records
    }
}
