//! A remark as a compiler prints it:
//!
//! ```text
//! a.c:4:3: remark: loop not vectorized [-Rpass-missed=loop-vectorize]    clang and flang
//! remark: a.c:4:3: loop not vectorized                                   opt and llc
//! note: a.rs:4:3 loop-vectorize (missed): loop not vectorized            rustc
//! ```

use super::Draft;
use crate::remark::{IDIOMS, Kind, VECTORIZER};

/// How messages start, for what a record says and a log does not. The first that fits counts.
const OPENINGS: &[(&str, Kind, &str, &str)] = &[
    ("vectorized ", Kind::Passed, VECTORIZER, "Vectorized"),
    ("interleaved loop", Kind::Passed, VECTORIZER, "Interleaved"),
    ("loop not vectorized: ", Kind::Analysis, VECTORIZER, ""),
    ("loop not vectorized", Kind::Missed, VECTORIZER, "MissedDetails"),
    ("the cost-model indicates that vectorization", Kind::Missed, VECTORIZER, "VectorizationNotBeneficial"),
    ("the cost-model indicates that interleaving is not", Kind::Missed, VECTORIZER, "InterleavingNotBeneficial"),
    ("the cost-model indicates that interleaving", Kind::Missed, VECTORIZER, "InterleavingBeneficialButDisabled"),
    ("unrolled loop", Kind::Passed, "loop-unroll", "PartialUnrolled"),
    ("completely unrolled loop", Kind::Passed, "loop-unroll", "FullyUnrolled"),
    ("peeled loop", Kind::Passed, "loop-unroll", "Peeled"),
    ("advising against unrolling", Kind::Missed, "TTI", "DontUnroll"),
    ("Loop deleted", Kind::Passed, "loop-delete", ""),
    ("Transformed loop-strided store", Kind::Passed, IDIOMS, "ProcessLoopStridedStore"),
    ("Formed a call to", Kind::Passed, IDIOMS, "ProcessLoopStoreOfLoopLoad"),
];

const TAGS: [(&str, Kind); 4] = [
    ("Rpass", Kind::Passed),
    ("Rpass-missed", Kind::Missed),
    ("Rpass-analysis", Kind::Analysis),
    ("Wpass-failed", Kind::Failure),
];

pub(super) struct Message {
    place: Option<(String, u32, u32)>,
    text: String,
    /// Its kind and its pass, where the compiler says.
    origin: Option<(Kind, String)>,
}

impl Message {
    pub fn begin(line: &str) -> Option<Message> {
        if let Some(message) = line.strip_prefix("note: ").and_then(Message::of_rustc) {
            return Some(message);
        }
        let (before, rest) = line.split_once("remark: ").or_else(|| line.split_once("warning: "))?;
        let (place, text) = match before.strip_suffix(": ").and_then(place) {
            Some(place) => (Some(place), rest),
            None if before.is_empty() => {
                rest.split_once(": ").and_then(|(at, text)| Some((Some(place(at)?), text))).unwrap_or((None, rest))
            }
            None => return None,
        };
        let mut message = Message { place, text: String::new(), origin: None };
        message.append(text);
        if line[before.len()..].starts_with("warning") && message.origin.is_none() {
            message.origin = Some((Kind::Failure, "transform-warning".to_owned()));
            return Some(message).filter(|message| message.text.starts_with("loop not "));
        }
        Some(message)
    }

    fn of_rustc(line: &str) -> Option<Message> {
        let (head, text) = line.split_once("): ")?;
        let (head, kind) = head.rsplit_once(" (")?;
        let kinds = [
            ("success", Kind::Passed),
            ("missed", Kind::Missed),
            ("analysis", Kind::Analysis),
            ("failure", Kind::Failure),
        ];
        let (kind, (at, pass)) = (kinds.iter().find(|it| it.0 == kind)?.1, head.rsplit_once(' ')?);
        Some(Message { place: Some(place(at)?), text: text.to_owned(), origin: Some((kind, pass.to_owned())) })
    }

    fn append(&mut self, line: &str) {
        let tagged = line.strip_suffix(']').and_then(|line| line.rsplit_once(" [-")).and_then(|(text, tag)| {
            let (flag, pass) = tag.split_once('=').unwrap_or((tag, ""));
            Some((text, TAGS.iter().find(|it| it.0 == flag)?.1, pass))
        });
        self.text += tagged.map_or(line, |(text, ..)| text);
        self.origin = tagged.map(|(_, kind, pass)| (kind, pass.to_owned()));
    }

    /// Takes the second line of a message, which is known by the tag at its end.
    pub fn continues_with(&mut self, line: &str) -> bool {
        let continues = self.origin.is_none() && line.contains(" [-Rpass") && !self.text.contains('\n');
        if continues {
            self.text.push('\n');
            self.append(line);
        }
        continues
    }

    /// None if nothing tells which pass it is from.
    pub fn finish(self) -> Option<Draft> {
        let known = OPENINGS.iter().find(|it| self.text.starts_with(it.0));
        let (kind, pass) = self.origin.or_else(|| known.map(|&(_, kind, pass, _)| (kind, pass.to_owned())))?;
        let name = known.filter(|it| it.2 == pass).map_or("", |it| it.3).to_owned();
        Some(Draft { kind, pass, name, message: self.text, place: self.place, function: None })
    }
}

/// Reads `path:line:column`.
fn place(text: &str) -> Option<(String, u32, u32)> {
    let (rest, column) = text.rsplit_once(':')?;
    let (path, line) = rest.rsplit_once(':')?;
    Some((path.to_owned(), line.parse().ok()?, column.parse().ok()?))
}
