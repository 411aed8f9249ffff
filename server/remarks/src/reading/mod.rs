//! Reads remarks line by line, and keeps only those on loops.

mod messages;
mod yaml;

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use cyclens_syntax::{Banner, BoundaryKind, Language, Moment, boundary_kind};
use foldhash::{HashMap, HashSet};

use crate::record::Record;
use crate::remark::{IDIOMS, Kind, Place, Remark, VECTORIZER, is_on_loops};

/// Of a line, and of an entry in a record. No remark comes near it.
const LONGEST: usize = 1 << 20;

/// A remark as either form gives it.
struct Draft {
    kind: Kind,
    pass: String,
    name: String,
    message: String,
    /// The path, the line and the column.
    place: Option<(String, u32, u32)>,
    function: Option<String>,
}

/// Takes a YAML record, or a log with the compiler's messages in it.
#[derive(Default)]
pub struct Reader {
    record: Record,
    entry: Option<yaml::Entry>,
    message: Option<messages::Message>,
    /// Those that may yet learn their loop or their function from what follows.
    recent: Vec<Remark>,
    seen: HashSet<Remark>,
    strings: HashSet<Arc<str>>,
    /// For each function, how many remarks came before it was last inlined.
    inlined_after: HashMap<String, usize>,
}

impl Reader {
    /// In memory that grows only with the different remarks on loops.
    pub fn read(mut stream: impl BufRead) -> io::Result<Record> {
        if stream.fill_buf()?.starts_with(b"RMRK") {
            let advice = "it is a bitstream; turn it into YAML with `llvm-remarkutil bitstream2yaml`";
            return Err(io::Error::new(io::ErrorKind::InvalidData, advice));
        }
        let (mut reader, mut line) = (Reader::default(), Vec::new());
        while stream.by_ref().take(LONGEST as u64).read_until(b'\n', &mut line)? > 0 {
            line.trim_ascii_end().split(|&byte| byte == b'\r').for_each(|line| reader.line(line));
            line.clear();
        }
        Ok(reader.finish())
    }

    pub fn line(&mut self, line: &[u8]) {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
        if let Some(tag) = line.strip_prefix(b"--- !") {
            self.end_entry();
            self.entry = Some(yaml::Entry::new(tag));
        } else if line == b"..." {
            self.end_entry();
        } else if let Some(entry) = &mut self.entry {
            entry.line(line);
        } else if self.message.is_some() || !line.starts_with(b" ") {
            self.log_line(&anstream::adapter::strip_str(&String::from_utf8_lossy(line)).collect::<String>());
        }
    }

    fn end_entry(&mut self) {
        match self.entry.take().map(yaml::Entry::finish) {
            Some(yaml::Outcome::Remark(draft)) => self.add(draft),
            Some(yaml::Outcome::Inlined(callee)) => {
                self.flush();
                self.record.others += 1;
                self.inlined_after.insert(callee, self.record.remarks.len());
            }
            Some(yaml::Outcome::Other) => self.record.others += 1,
            Some(yaml::Outcome::Unreadable) => self.record.unreadable += 1,
            None => {}
        }
    }

    fn log_line(&mut self, line: &str) {
        let next = messages::Message::begin(line);
        if next.is_none() && self.message.as_mut().is_some_and(|message| message.continues_with(line)) {
            return;
        }
        self.end_message();
        self.message = next;
        if boundary_kind(line, Language::Llvm) == Some(BoundaryKind::Banner) {
            self.dump(&Banner::parse(line));
        }
    }

    fn end_message(&mut self) {
        match self.message.take().map(messages::Message::finish) {
            Some(Some(draft)) => self.add(draft),
            Some(None) => self.record.others += 1,
            None => {}
        }
    }

    fn dump(&mut self, banner: &Banner) {
        let pass = banner.pass.to_ascii_lowercase();
        // `loop-delete` is printed as `LoopDeletionPass`.
        let is_own =
            |remark: &&mut Remark| remark.pass.split('-').all(|it| pass.contains(&it[..it.floor_char_boundary(5)]));
        if let Some(function) = banner.function().filter(|_| banner.moment == Moment::After && !self.recent.is_empty())
        {
            let function = self.intern(function);
            self.recent.iter_mut().filter(is_own).for_each(|remark| remark.next_dump = Some(function.clone()));
        }
        self.flush();
    }

    fn intern(&mut self, text: &str) -> Arc<str> {
        self.strings.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::<str>::from(text);
            self.strings.insert(text.clone());
            text
        })
    }

    fn add(&mut self, draft: Draft) {
        const MOST_RECENT: usize = 1 << 12;
        let is_forced = draft.pass.is_empty() && draft.message.starts_with("loop not ");
        if !is_forced && (draft.pass.is_empty() || !is_on_loops(&draft.pass)) {
            self.record.others += 1;
            return;
        }
        let place = draft.place.filter(|(_, line, _)| *line > 0);
        let remark = Remark {
            // LLVM files its advice against unrolling as a success.
            kind: if draft.name == "DontUnroll" { Kind::Missed } else { draft.kind },
            pass: self.intern(if is_forced { VECTORIZER } else { &draft.pass }),
            name: self.intern(&draft.name),
            message: self.intern(&draft.message),
            place: place.map(|(path, line, column)| Place { path: self.intern(&path), line, column }),
            function: draft.function.map(|name| self.intern(&name)),
            next_dump: None,
            next_loop: None,
        };
        if self.recent.last().is_some_and(|last| last.function != remark.function) || self.recent.len() == MOST_RECENT {
            self.flush();
        }
        if let Some(start) = remark.place.as_ref().filter(|_| remark.is_at_loop()) {
            // A pass gives its reasons and then its verdict. A loop that was replaced by a call is then deleted.
            let pass = if &*remark.pass == "loop-delete" { IDIOMS } else { &remark.pass };
            let reasons = self.recent.iter_mut().rev().take_while(|it| !it.is_at_loop() && *it.pass == *pass);
            for reason in reasons.filter(|it| it.place.as_ref().is_some_and(|place| start.precedes(place))) {
                reason.next_loop = Some(start.clone()).filter(|start| Some(start) != reason.place.as_ref());
            }
        }
        self.recent.push(remark);
    }

    fn flush(&mut self) {
        self.record.remarks.extend(self.recent.drain(..).filter(|remark| self.seen.insert(remark.clone())));
    }

    pub fn finish(mut self) -> Record {
        self.end_entry();
        self.end_message();
        self.flush();
        let Reader { mut record, inlined_after, .. } = self;
        let inlined_after = |remark: &Remark| inlined_after.get(remark.function.as_deref()?).copied();
        let remarks = record.remarks.iter().enumerate();
        record.precedes_inlining = remarks.map(|(index, remark)| inlined_after(remark) > Some(index)).collect();
        record.index();
        record
    }
}
