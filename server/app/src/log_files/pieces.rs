//! Reads, decodes and cuts up a log on a thread of its own, so that the compiler does not wait for the analysis.

use std::io::{self, Read};
use std::iter::Flatten;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, IntoIter, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cyclens_passes::{Piece, Splitter};
use cyclens_syntax::Language;
use encoding_rs::UTF_8;

use crate::size_limit::SIZE_LIMIT;

const BUFFER: usize = 1 << 18;
/// A batch is what one read completes, so it holds at most one large dump.
const WAITING_BATCHES: usize = 2;

pub enum Part {
    /// A file starts at this line of the whole.
    File(usize, PathBuf),
    Dump(Piece),
}

type Batch = Vec<Result<Part>>;

/// Reads the files as one text.
pub fn read<R: Read>(
    files: Vec<PathBuf>,
    language: Option<Language>,
    open: impl Fn(&Path) -> Result<R> + Send + 'static,
) -> Flatten<IntoIter<Batch>> {
    let (sender, batches) = mpsc::sync_channel(WAITING_BATCHES);
    thread::spawn(move || {
        let (mut splitter, mut bytes) = (Splitter::new(language), vec![0; BUFFER]);
        let all_read = files.into_iter().try_for_each(|path| {
            let stream = open(&path)?;
            send(&sender, batch(splitter.end_line()))?;
            send(&sender, vec![Ok(Part::File(splitter.next_line(), path.clone()))])?;
            split(stream, &mut splitter, &mut bytes, &sender).with_context(|| format!("cannot read {}", path.display()))
        });
        _ = sender.send(all_read.map_or_else(|error| vec![Err(error)], |()| batch(splitter.finish())));
    });
    batches.into_iter().flatten()
}

fn batch(pieces: Vec<Piece>) -> Batch {
    pieces.into_iter().map(Part::Dump).map(Ok).collect()
}

fn send(sender: &SyncSender<Batch>, batch: Batch) -> Result<()> {
    ensure!(batch.is_empty() || sender.send(batch).is_ok(), "the rest is not wanted");
    Ok(())
}

/// Sends pieces as they are completed.
fn split(mut stream: impl Read, splitter: &mut Splitter, bytes: &mut [u8], sender: &SyncSender<Batch>) -> Result<()> {
    let (mut decoder, mut text, mut short_reads) = (UTF_8.new_decoder(), String::new(), 0);
    loop {
        let length = match stream.read(bytes) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            length => length?,
        };
        text.clear();
        text.reserve(decoder.max_utf8_buffer_length(length).context("the decoder's buffer is too large")?);
        _ = decoder.decode_to_string(&bytes[..length], &mut text, length == 0);
        send(sender, batch(splitter.push(&text)))?;
        ensure!(splitter.held_bytes() as u64 <= SIZE_LIMIT, "one of its dumps is larger than the limit of 1 GiB");
        if length == 0 {
            return Ok(());
        }
        // LLVM writes a few bytes at a time. Waking for each write would slow it down, so let the pipe fill. A small
        // file takes two short reads too.
        short_reads += usize::from(length < 4096);
        if length < 4096 && short_reads > 2 {
            thread::sleep(Duration::from_micros(500));
        }
    }
}
