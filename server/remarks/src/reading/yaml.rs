//! One entry of a record, from `--- !Missed` to `...`. Most are not on loops, and are passed over unparsed.

use saphyr_parser::{Event, Parser};

use super::{Draft, LONGEST};
use crate::remark::{Kind, is_on_loops};

pub(super) struct Entry {
    kind: Kind,
    state: State,
    text: Vec<u8>,
}

#[derive(PartialEq)]
enum State {
    Kept,
    /// A call was inlined, and the callee's name is still to come.
    Inlining,
    Inlined(String),
    Skipped,
}

pub(super) enum Outcome {
    Remark(Draft),
    Inlined(String),
    Other,
    Unreadable,
}

impl Entry {
    pub fn new(tag: &[u8]) -> Entry {
        let kind = match tag {
            b"Passed" => Kind::Passed,
            b"Missed" => Kind::Missed,
            b"Failure" => Kind::Failure,
            _ => Kind::Analysis,
        };
        Entry { kind, state: State::Kept, text: Vec::new() }
    }

    pub fn line(&mut self, line: &[u8]) {
        let value = |key: &[u8]| Some(String::from_utf8_lossy(line.strip_prefix(key)?.trim_ascii_start()));
        match self.state {
            State::Kept => match value(b"Pass:").as_deref().map(unquoted) {
                Some("inline") if self.kind == Kind::Passed => self.state = State::Inlining,
                Some(pass) if !is_on_loops(pass) => self.state = State::Skipped,
                _ if self.text.len() < LONGEST => self.text.extend(line.iter().chain(b"\n")),
                _ => {}
            },
            State::Inlining if let Some(callee) = value(b"  - Callee:") => {
                self.state = State::Inlined(unquoted(&callee).to_owned());
            }
            State::Inlining | State::Inlined(_) | State::Skipped => {}
        }
    }

    pub fn finish(self) -> Outcome {
        match self.state {
            State::Kept => {
                parse(self.kind, &String::from_utf8_lossy(&self.text)).map_or(Outcome::Unreadable, Outcome::Remark)
            }
            State::Inlined(callee) => Outcome::Inlined(callee),
            State::Inlining | State::Skipped => Outcome::Other,
        }
    }
}

fn unquoted(name: &str) -> &str {
    name.trim_matches(['\'', '"'])
}

/// The message is the values of `Args`, one after the other.
fn parse(kind: Kind, text: &str) -> Option<Draft> {
    let (mut pass, mut name, mut function, mut message) = (None, None, None, String::new());
    let (mut path, mut line, mut column) = (None, 0, 0);
    // For each open mapping, the key whose value is being read.
    let mut keys: Vec<Option<String>> = Vec::new();
    for event in Parser::new_from_str(text) {
        match event.ok()?.0 {
            Event::MappingStart(..) if keys.len() > 4 => return None,
            Event::MappingStart(..) => keys.push(None),
            Event::MappingEnd => {
                keys.pop();
                keys.last_mut().map(|key| key.take_if(|key| key != "Args"));
            }
            Event::SequenceEnd => drop(keys.last_mut()?.take()),
            Event::Scalar(scalar, ..) => {
                let Some(key) = keys.last_mut()?.take() else {
                    *keys.last_mut()? = Some(scalar.into_owned());
                    continue;
                };
                match (keys[0].as_deref(), keys.len(), &*key) {
                    (_, 1, "Pass") => pass = Some(scalar.into_owned()),
                    (_, 1, "Name") => name = Some(scalar.into_owned()),
                    (_, 1, "Function") => function = Some(scalar.into_owned()),
                    (Some("DebugLoc"), 2, "File") => path = Some(scalar.into_owned()),
                    (Some("DebugLoc"), 2, "Line") => line = scalar.parse().ok()?,
                    (Some("DebugLoc"), 2, "Column") => column = scalar.parse().ok()?,
                    (Some("Args"), 2, _) => message += &scalar,
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Some(Draft { kind, pass: pass?, name: name?, message, place: path.map(|path| (path, line, column)), function })
}
