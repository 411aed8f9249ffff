//! Turns a path, or `-`, into text, and refuses what cannot be textual IR.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use crate::memory::{self, SIZE_LIMIT};

const TOO_LARGE: &str = "it is larger than the limit of 1 GiB";
const PIECE: usize = 4 << 20;

pub struct Input {
    pub text: String,
    /// Some bytes did not decode and were replaced, so nothing may be written from the text.
    pub lossy: bool,
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads a whole file. An error names the path.
pub fn read(path: &Path) -> Result<Input> {
    let size = if is_stdin(path) { 0 } else { path.metadata().map_or(0, |metadata| metadata.len()) };
    ensure!(size <= SIZE_LIMIT, "{}: {TOO_LARGE}", cannot_read(path));
    let stream = open(path)?;
    let bytes = if size >= 2 * PIECE as u64 { read_in_pieces(path, size) } else { read_all(stream, size) };
    bytes.map(decode).with_context(|| cannot_read(path))
}

/// Opens a file as a stream of any length, having checked that it starts like text. An error names the path.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let open = || {
        let mut stream: Box<dyn Read> =
            if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut head = Vec::new();
        stream.by_ref().take(1024).read_to_end(&mut head)?;
        refuse_binary(&head)?;
        anyhow::Ok(Cursor::new(head).chain(stream))
    };
    open().with_context(|| cannot_read(path))
}

/// What a message calls a path.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_stdin(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}

fn refuse_binary(head: &[u8]) -> Result<()> {
    match head {
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            bail!("it is LLVM bitcode; turn it into text with `llvm-dis`")
        }
        [b'M', b'L', 0xEF, b'R', ..] => bail!("it is MLIR bytecode; turn it into text with `mlir-opt`"),
        _ if looks_binary(head) && Encoding::for_bom(head).is_none() => {
            bail!("it is a binary file, not text in UTF-8 or in UTF-16 with a byte-order mark")
        }
        _ => Ok(()),
    }
}

/// LLVM and MLIR read a stray NUL as a space, so it takes many control bytes. Compressed data has one in ten.
fn looks_binary(head: &[u8]) -> bool {
    let is_control = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != b'\x1b';
    head.iter().filter(is_control).count() > (head.len() / 20).max(3)
}

fn read_all(stream: impl Read, expected_size: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected_size as usize)?;
    memory::prefer_huge_pages(bytes.spare_capacity_mut());
    let mut limited = stream.take(SIZE_LIMIT);
    limited.read_to_end(&mut bytes)?;
    ensure!(limited.limit() > 0 || limited.into_inner().read(&mut [0])? == 0, TOO_LARGE);
    Ok(bytes)
}

/// Copying a large file and faulting its pages in takes as long as a fifth of the rest, so every thread does a share.
fn read_in_pieces(path: &Path, size: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    memory::prefer_huge_pages(&mut bytes);
    bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE) as u64))?;
        file.read_exact(piece)
    })?;
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> Input {
    let (text, _, lossy) = UTF_8.decode(&bytes);
    let text = match text {
        // SAFETY: `decode` lends out only valid UTF-8, and this loan is the whole of `bytes`.
        Cow::Borrowed(whole) if whole.len() == bytes.len() => unsafe { String::from_utf8_unchecked(bytes) },
        text => text.into_owned(),
    };
    Input { text, lossy }
}
