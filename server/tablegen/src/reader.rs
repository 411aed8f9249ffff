//! Reads a file, and after each edit reads it again from the last statement that the edit cannot have touched.

use std::path::Path;
use std::sync::Arc;
use std::thread;

use crate::lexer::{self, Kind};
use crate::limits::STACK_BYTES;
use crate::parser::{Parser, Watcher};
use crate::records::{RecordId, Records, RecordsMark};
use crate::source::{File, FileId, Files, Sources, SourcesMark};
use crate::values::Value;

/// How far past a token's end the lexer may have looked.
const LOOKAHEAD: usize = 3;

/// A place between two top-level statements of the main file, and all that had been made by then.
#[derive(Clone, Copy)]
struct Checkpoint {
    offset: usize,
    /// It holds while the text before this is unchanged.
    horizon: usize,
    /// Only includes and directives come before it, so nothing else has a place in the main file.
    is_in_prologue: bool,
    records: RecordsMark,
    sources: SourcesMark,
}

/// Where a reading began to make things anew. Any value or record below these means what it meant before.
#[derive(Clone, Copy)]
pub struct FirstNew {
    pub value: Value,
    pub record: RecordId,
}

pub struct Reader {
    records: Records,
    sources: Sources,
    /// The first is at the start of the text.
    checkpoints: Vec<Checkpoint>,
}

impl Reader {
    /// The prelude declares what should be known even if no file does. It must make no anonymous record.
    pub fn new(path: &Path, prelude: &str) -> Reader {
        let (mut records, mut sources) = (Records::new(), Sources::default());
        sources.files.push(File { path: path.into(), text: "".into() });
        sources.files.push(File { path: Path::new("").into(), text: prelude.into() });
        let mut parser = Parser::new(&mut records, &mut sources, &NoFiles, &|_| None, FileId::PRELUDE, 0);
        parser.advance();
        while parser.token.kind != Kind::End {
            parser.top_level_statement();
        }
        let start = Checkpoint {
            offset: 0,
            horizon: 0,
            is_in_prologue: true,
            records: records.mark(),
            sources: sources.mark(),
        };
        Reader { records, sources, checkpoints: vec![start] }
    }

    pub fn records(&self) -> &Records {
        &self.records
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Whether neither the text nor any include has changed since the last reading.
    pub fn has_read(&self, text: &str, files: &dyn Files) -> bool {
        *self.sources.file(FileId::MAIN).text == *text && self.first_changed_include(files).is_none()
    }

    /// Brings the records up to date with a text and with the files that it includes.
    pub fn read(&mut self, text: Arc<str>, files: &dyn Files, watcher: Watcher) -> FirstNew {
        self.forget_what_changed(&text, files);
        self.sources.files[0].text = text;
        // Evaluation recurses as deep as the limits allow, whatever stack the caller has.
        thread::scope(|scope| {
            let reading =
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || self.resume(files, watcher));
            reading.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn resume(&mut self, files: &dyn Files, watcher: Watcher) -> FirstNew {
        let Checkpoint { offset, mut is_in_prologue, records, sources, .. } =
            self.checkpoints[self.checkpoints.len() - 1];
        self.records.roll_back(records);
        self.sources.roll_back(sources);
        let first_new = FirstNew { value: self.records.values.next(), record: RecordId(self.records.all.len() as u32) };
        let mut parser = Parser::new(&mut self.records, &mut self.sources, files, watcher, FileId::MAIN, offset);
        parser.advance();
        while parser.token.kind != Kind::End {
            let was_include = parser.top_level_statement();
            if parser.has_stopped {
                break;
            }
            is_in_prologue &= was_include && parser.sources.problems.iter().all(|it| it.at.file != FileId::MAIN);
            let token = parser.token;
            let (offset, horizon) =
                if was_include { (token.end, token.end) } else { (token.start, token.end + LOOKAHEAD) };
            let (records, sources) = (parser.records.mark(), parser.sources.mark());
            self.checkpoints.push(Checkpoint { offset, horizon, is_in_prologue, records, sources });
            if was_include {
                parser.advance();
            }
        }
        first_new
    }

    fn forget_what_changed(&mut self, text: &str, files: &dyn Files) {
        let old = self.sources.file(FileId::MAIN).text.clone();
        let same = common_prefix(old.as_bytes(), text.as_bytes());
        let mut kept = self.checkpoints.partition_point(|it| it.horizon <= same);
        let prologue = self.checkpoints.partition_point(|it| it.is_in_prologue);
        if kept < prologue {
            kept = self.move_prologue(&old, text, prologue);
        }
        if let Some(changed) = self.first_changed_include(files) {
            kept = kept.min(self.checkpoints.partition_point(|it| it.sources.include_count() <= changed));
        }
        self.checkpoints.truncate(kept);
    }

    /// An edit of the comments and spaces among the first includes only moves them. Gives how many checkpoints hold.
    fn move_prologue(&mut self, old: &str, new: &str, prologue: usize) -> usize {
        let (mut ends, mut kept) = ([0, 0], 1);
        let mut includes = self.sources.includes.iter_mut().filter(|include| include.at.file == FileId::MAIN);
        while kept < prologue {
            let (a, b) = (lexer::token(old, ends[0]), lexer::token(new, ends[1]));
            if a.kind != b.kind || a.kind == Kind::End || old[a.start..a.end] != new[b.start..b.end] {
                break;
            }
            ends = [a.end, b.end];
            if a.end == self.checkpoints[kept].offset {
                (self.checkpoints[kept].offset, self.checkpoints[kept].horizon) = (b.end, b.end);
                includes.next().into_iter().for_each(|it| (it.at.start, it.at.end) = (b.start as u32, b.end as u32));
                kept += 1;
            }
        }
        kept
    }

    /// The first include whose file has another text now, or has come into being.
    fn first_changed_include(&self, files: &dyn Files) -> Option<usize> {
        let is_same =
            |file: &File| files.text(&file.path).is_some_and(|it| Arc::ptr_eq(&it, &file.text) || it == file.text);
        let changed = self.sources.included().iter().position(|file| !is_same(file)).map(|it| FileId(it as u32 + 2));
        self.sources.includes.iter().position(|include| match include.file {
            // A file that includes itself has an older text of its own among its includes.
            Some(file) => Some(file) == changed || file == FileId::MAIN,
            None => files.find(&include.name, &self.sources.file(include.at.file).path).is_some(),
        })
    }
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const CHUNK: usize = 256;
    let start = CHUNK * a.chunks_exact(CHUNK).zip(b.chunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}

struct NoFiles;

impl Files for NoFiles {
    fn find(&self, _: &str, _: &Path) -> Option<std::path::PathBuf> {
        None
    }

    fn text(&self, _: &Path) -> Option<Arc<str>> {
        None
    }
}
