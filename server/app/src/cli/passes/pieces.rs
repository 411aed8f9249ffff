//! Reads, decodes and cuts up a log on a thread of its own, so that the compiler does not wait for the analysis.

use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cyclens_passes::{Piece, Splitter};
use cyclens_syntax::Language;
use encoding_rs::UTF_8;

use crate::cli::input;
use crate::memory::SIZE_LIMIT;

const BUFFER: usize = 1 << 18;
/// A batch is what one read completes, so it holds at most one large snapshot.
const WAITING_BATCHES: usize = 2;

pub fn read(path: &Path, language: Option<Language>) -> impl Iterator<Item = Result<Piece>> + use<> {
    let (sender, batches) = mpsc::sync_channel(WAITING_BATCHES);
    let path = path.to_owned();
    thread::spawn(move || {
        let rest = input::open(&path).and_then(|stream| {
            split(stream, Splitter::new(language), &sender).with_context(|| input::cannot_read(&path))
        });
        _ = sender.send(rest.map_or_else(|error| vec![Err(error)], batch));
    });
    batches.into_iter().flatten()
}

fn batch(pieces: Vec<Piece>) -> Vec<Result<Piece>> {
    pieces.into_iter().map(Ok).collect()
}

/// Sends pieces as they are completed, and gives the last ones.
fn split(mut stream: impl Read, mut splitter: Splitter, sender: &SyncSender<Vec<Result<Piece>>>) -> Result<Vec<Piece>> {
    let (mut decoder, mut bytes, mut text) = (UTF_8.new_decoder(), vec![0; BUFFER], String::new());
    loop {
        let length = match stream.read(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            length => length?,
        };
        text.clear();
        text.reserve(decoder.max_utf8_buffer_length(length).context("the decoder's buffer is too large")?);
        _ = decoder.decode_to_string(&bytes[..length], &mut text, length == 0);
        let mut pieces = splitter.push(&text);
        ensure!(splitter.held_bytes() as u64 <= SIZE_LIMIT, "one of its snapshots is larger than the limit of 1 GiB");
        if length == 0 {
            pieces.extend(splitter.finish());
            return Ok(pieces);
        }
        if !pieces.is_empty() && sender.send(batch(pieces)).is_err() {
            return Ok(Vec::new());
        }
        // LLVM writes a few bytes at a time. Waking for each write would slow it down, so let the pipe fill.
        if length < 4096 {
            thread::sleep(Duration::from_micros(500));
        }
    }
}
