//! Texts with their findings marked in place.
//!
//! `«…»` is round what a finding marks, and `‹…›` round a related place. Below the line where a mark starts, a line that
//! begins with `~` has the finding's message, and one that begins with `~>` the related place's. A test that fails
//! prints the fixture as it would have to be.

use std::ops::Range;

use cyclens_db::{Rule, Settings, Severity};

use super::{diagnostics, example, snapshot, snapshot_with};
use crate::diagnostic::Diagnostic;

/// A loop, and two unreachable blocks that branch into the middle of it.
pub const DEAD_EDGE: &str = "
func.func @f(%c: i1, %n: i32) {
  cf.br ^h
^h:
  cf.br ^t
^t:
  cf.cond_br %c, ^h, ^o
^x:
  cf.br ^y
^y:
  cf.br ^t
^o:
  return
}";

/// The fixture marks exactly the rule's findings, and any error of another rule by its code.
#[track_caller]
pub fn check(rule: &Rule, fixture: &str) {
    compare(fixture, |text| {
        let found = diagnostics(&snapshot(text));
        let notes = found.iter().flat_map(|it| match it.rule == rule {
            true => Note::in_full(it),
            false => (it.severity == Severity::Error).then(|| Note::code(it)).into_iter().collect(),
        });
        notes.collect()
    });
}

/// The fixture marks exactly the findings of all rules, by their codes.
#[track_caller]
pub fn check_codes(fixture: &str) {
    compare(fixture, |text| diagnostics(&snapshot(text)).iter().map(Note::code).collect());
}

/// The example on the rule's page, with some of its text replaced.
#[track_caller]
pub fn variant(rule: &Rule, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(example(rule), |text, (old, new)| {
        assert!(text.contains(old), "the example has no {old}");
        text.replace(old, new)
    })
}

/// The messages of a rule's findings and of their related places, a line each.
pub fn messages(rule: &Rule, text: &str) -> String {
    let found = diagnostics(&snapshot(text));
    found.iter().filter(|it| it.rule == rule).flat_map(Note::in_full).map(|note| note.text + "\n").collect()
}

/// The rule says something on a [`variant`].
#[track_caller]
pub fn says(rule: &Rule, changes: &[(&str, &str)], phrase: &str) {
    let said = messages(rule, &variant(rule, changes));
    assert!(said.contains(phrase), "{said}");
}

/// A [`variant`] has no error, and no finding of the rule.
#[track_caller]
pub fn quiet(rule: &Rule, changes: &[(&str, &str)]) {
    check(rule, &variant(rule, changes));
}

pub fn is_shown_for(rule: &Rule, text: &str, llvm_version: u32) -> bool {
    let snapshot = snapshot_with(text, Settings { llvm_version: Some(llvm_version), ..Settings::default() });
    diagnostics(&snapshot).iter().any(|diagnostic| diagnostic.rule == rule)
}

struct Note {
    range: Range<usize>,
    is_related: bool,
    text: String,
}

impl Note {
    fn code(diagnostic: &Diagnostic) -> Note {
        Note { range: diagnostic.range.clone(), is_related: false, text: format!("[{}]", diagnostic.rule.code) }
    }

    fn in_full(diagnostic: &Diagnostic) -> Vec<Note> {
        let own = Note { text: diagnostic.message.to_string(), ..Note::code(diagnostic) };
        let related = diagnostic.related.iter().cloned();
        [own]
            .into_iter()
            .chain(related.map(|it| Note { range: it.range, is_related: true, text: it.message }))
            .collect()
    }

    fn lines(&self) -> String {
        const WIDTH: usize = 118;
        let mut lines = vec![if self.is_related { "~>" } else { "~" }.to_owned()];
        for word in self.text.split(' ') {
            match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(format!("~   {word}")),
            }
        }
        lines.iter().flat_map(|line| ["\n", line]).collect()
    }
}

#[track_caller]
fn compare(fixture: &str, notes_on: impl Fn(&str) -> Vec<Note>) {
    let code: Vec<&str> = fixture.split('\n').filter(|line| !line.starts_with('~')).collect();
    let text = code.join("\n").replace(['«', '»', '‹', '›'], "");
    let actual = marked(&text, &notes_on(&text));
    assert!(actual == fixture, "the findings are:\n{actual}");
}

fn marked(text: &str, notes: &[Note]) -> String {
    let mut ranges: Vec<_> = notes.iter().map(|note| (note.range.start, note.range.end, note.is_related)).collect();
    ranges.sort_unstable();
    ranges.dedup_by_key(|&mut (start, end, _)| (start, end));
    let mut insertions: Vec<(usize, String)> = Vec::new();
    for (start, end, is_related) in ranges {
        let [open, close] = if is_related { ["‹", "›"] } else { ["«", "»"] };
        insertions.extend([(start, open.to_owned()), (end, close.to_owned())]);
    }
    insertions.extend(notes.iter().map(|note| (cyclens_syntax::line_end(text, note.range.start), note.lines())));
    insertions.sort_by_key(|&(offset, _)| offset);
    let mut result = text.to_owned();
    insertions.iter().rev().for_each(|(offset, inserted)| result.insert_str(*offset, inserted));
    result
}

#[test]
fn a_fixture_with_a_mark_too_few_or_out_of_place_fails() {
    let fixture = "@g = global ptr «@h»\n~ [undefined-name]\n";
    check_codes(fixture);
    for wrong in ["@g = global ptr @h\n", "«@g» = global ptr @h\n~ [undefined-name]\n", &fixture.replace("-name", "")]
    {
        assert!(std::panic::catch_unwind(|| check_codes(wrong)).is_err(), "{wrong}");
    }
}
