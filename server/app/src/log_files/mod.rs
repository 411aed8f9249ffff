//! Reads a pass log from files, for both fronts. It is never in memory as a whole.

mod folder;
mod pieces;

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cyclens_db::{Control, Settings};
use cyclens_passes::{Piece, Pipeline, Recorder, Stream};
use cyclens_syntax::{Language, banners};
pub use folder::Paths;
use pieces::Part;

/// The dumps of a log, as they are read.
pub struct LogFiles {
    /// What a message calls it.
    name: String,
    parts: Box<dyn Iterator<Item = Result<Part>> + Send>,
    is_folder: bool,
    has_banner: bool,
    /// Of the dumps so far.
    pub paths: Paths,
}

impl LogFiles {
    /// `path` is a file or a folder of dumps. Only the banners of `language` count, if one is given.
    pub fn open<R: Read>(
        path: &Path,
        name: &str,
        language: Option<Language>,
        open: impl Fn(&Path) -> Result<R> + Send + 'static,
    ) -> Result<LogFiles> {
        let is_folder = path != Path::new("-") && path.is_dir();
        let files = if is_folder { folder::list(path)? } else { vec![path.to_owned()] };
        let parts = Box::new(pieces::read(files, language, open));
        Ok(LogFiles { name: name.to_owned(), parts, is_folder, has_banner: false, paths: Paths::default() })
    }

    pub fn of_text(text: Arc<[u8]>, name: &str, language: Option<Language>) -> Result<LogFiles> {
        LogFiles::open(Path::new("-"), name, language, move |_| Ok(Cursor::new(text.clone())))
    }

    /// Fails at the end of a text that has no banner.
    pub fn next_dump(&mut self) -> Result<Option<Piece>> {
        while let Some(part) = self.parts.next().transpose()? {
            match part {
                Part::File(line, path) if self.is_folder => self.paths.add(line, path),
                Part::File(..) => {}
                Part::Dump(piece) => {
                    self.has_banner = true;
                    return Ok(Some(piece));
                }
            }
        }
        ensure!(
            self.has_banner,
            "{} has no `IR Dump` banner, so it is no pass log. Run the compiler with -print-after-all or \
             --mlir-print-ir-after-all, and keep its stderr",
            self.name
        );
        Ok(None)
    }

    pub fn record(&mut self, settings: Arc<Settings>, control: &Control) -> Result<Pipeline> {
        let mut stream = Stream::new(settings);
        stream.recorder = Some(Recorder::default());
        while let Some(piece) = self.next_dump()? {
            ensure!(control.check().is_ok(), "the reading was cancelled");
            stream.add(piece);
        }
        ensure!(!stream.history.functions.is_empty(), no_snapshot(&self.name));
        stream.into_pipeline().context(NO_ROOM)
    }
}

pub const NO_ROOM: &str = "cannot keep the log's functions in a temporary file";

/// A log that shows no IR must not pass for one in which all is well.
pub fn no_snapshot(name: &str) -> String {
    format!(
        "{name} has banners, but prints no function in full. If the compiler's filters are right, add -print-module-scope"
    )
}

/// How many dumps a text has, up to two. One dump is compared as a module, and more as a log.
pub fn count_dumps(text: &str) -> usize {
    banners(text).take(2).count()
}

/// The same for a folder, or for a file that can be read twice. Its first banner must be in its first MiB.
pub fn count_dumps_in(path: &Path) -> usize {
    let open = |path: &Path| anyhow::Ok(std::fs::File::open(path)?);
    let mut head = Vec::new();
    if path.is_file() {
        _ = open(path).map(|file| file.take(1 << 20).read_to_end(&mut head));
    }
    match count_dumps(&String::from_utf8_lossy(&head)) {
        _ if path.is_dir() => 2,
        1 => {
            pieces::read(vec![path.to_owned()], None, open).filter(|it| matches!(it, Ok(Part::Dump(_)))).take(2).count()
        }
        count => count,
    }
}

/// Whether two inputs with so many dumps are compared as logs.
pub fn are_logs(dumps: [usize; 2]) -> bool {
    dumps.contains(&2) && !dumps.contains(&0)
}
