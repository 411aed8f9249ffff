//! A document that is compared with a fresh reading after each edit.

use std::ops::Range;

use cyclens_db::{Control, Document, Snapshot};
use cyclens_rules::CHECKS;
use cyclens_rules::testing::{ALL_BY_EXCERPTS, diagnostics};
use cyclens_syntax::Language;
use fastrand::Rng;

use crate::edits::{Edit, some_edits};

pub struct Session {
    pub text: String,
    language: Language,
    document: Document,
    /// Takes the edits back, the last one first.
    undo: Vec<Edit>,
    /// For each comparison, how many bytes the document read.
    pub bytes_read: Vec<usize>,
}

impl Session {
    pub fn new(text: String, language: Language) -> Session {
        let document = Document::new(&text, Some(language), Default::default(), &ALL_BY_EXCERPTS);
        document.revision().snapshot(&Control::default()).unwrap();
        Session { text, language, document, undo: Vec::new(), bytes_read: Vec::new() }
    }

    pub fn edit(&mut self, range: Range<usize>, typed: &str) {
        self.undo.push((range.start..range.start + typed.len(), self.text[range.clone()].to_owned()));
        self.document.edit(range.clone(), typed);
        self.text.replace_range(range, typed);
    }

    pub fn undo(&mut self, count: usize) {
        for (range, typed) in self.undo.split_off(self.undo.len().saturating_sub(count)).into_iter().rev() {
            self.edit(range, &typed);
            self.undo.pop();
        }
    }

    /// Most of them are soon taken back, so that the function is seldom far from valid.
    pub fn edit_at_random(&mut self, rounds: usize, random: &mut Rng) {
        for _ in 0..rounds {
            let edits = some_edits(&self.text, random).unwrap_or_default();
            for (index, (range, typed)) in edits.iter().enumerate() {
                self.edit(range.clone(), typed);
                if index + 1 == edits.len() || random.u8(..6) == 0 {
                    self.compare();
                }
            }
            self.undo(random.choice([0, edits.len(), usize::MAX, usize::MAX]).unwrap());
        }
    }

    /// Gives the codes of the findings.
    pub fn compare(&mut self) -> Vec<&'static str> {
        let control = Control::default();
        let edited = self.document.revision().snapshot(&control).unwrap();
        self.bytes_read.push(control.bytes_read());
        let fresh = Snapshot::read(self.text.clone(), self.language, Default::default(), &CHECKS, &control).unwrap();
        let found = diagnostics(&edited);
        assert_eq!(found, diagnostics(&fresh), "{}", self.history());
        assert_eq!(edited.items().count(), fresh.items().count(), "{}", self.history());
        for (a, b) in edited.items().zip(fresh.items()) {
            assert!(a.horizon >= b.horizon && **a.text == **b.text, "{}", self.history());
            let [a, b] = [&a.summary, &b.summary].map(|it| {
                (&it.definitions, &it.references, &it.indirect_calls, &it.nodes, &it.module_braces, &it.signs)
            });
            assert_eq!(a, b, "{}", self.history());
        }
        found.iter().map(|it| it.rule.code).collect()
    }

    fn history(&self) -> String {
        format!("\nto undo: {:?}\nin:\n{}", self.undo, self.text)
    }
}
