//! Turns a path, or `-`, into text, and refuses what cannot be IR.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cyclens_debug::disassembler::{Binary, Failure};
use cyclens_process::Cancel;
use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use crate::size_limit::SIZE_LIMIT;

const TOO_LARGE: &str = "it is larger than the limit of 1 GiB";
const PIECE: usize = 1 << 20;

pub struct Input {
    pub text: String,
    /// Some bytes did not decode and were replaced, so nothing may be written from the text.
    pub lossy: bool,
    /// What the file held, if the text is its disassembly.
    pub binary: Option<Binary>,
}

/// The first bytes of a file, and the rest.
pub type Stream = io::Chain<Cursor<Vec<u8>>, Box<dyn Read>>;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Why bitcode or bytecode did not become text.
#[derive(Debug)]
pub struct NotDisassembled(pub Failure);

impl fmt::Display for NotDisassembled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.describe("--disassembler"))
    }
}

impl std::error::Error for NotDisassembled {}

/// Reads a whole file. An error names the path.
pub fn read(path: &Path) -> Result<Input> {
    read_through(path, &[])
}

/// The same, with the programs that the user named for bitcode and bytecode.
pub fn read_through(path: &Path, disassemblers: &[String]) -> Result<Input> {
    let size = if is_stdin(path) { 0 } else { path.metadata().map_or(0, |metadata| metadata.len()) };
    ensure!(size <= SIZE_LIMIT, "{}: {TOO_LARGE}", cannot_read(path));
    let stream = open_bytes(path)?;
    let read = || match Binary::of(head(&stream)) {
        Some(binary) => disassemble(binary, Some(path).filter(|_| size > 0), stream, disassemblers),
        None => {
            refuse_binary(head(&stream))?;
            if size >= 2 * PIECE as u64 { read_in_pieces(path, size) } else { read_all(stream, size) }.map(decode)
        }
    };
    read().with_context(|| cannot_read(path))
}

/// Opens a file as a stream of any length, having checked that it starts like text. An error names the path.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let stream = open_bytes(path)?;
    refuse_binary(head(&stream)).with_context(|| cannot_read(path))?;
    Ok(stream)
}

/// The same, whatever it holds.
pub fn open_bytes(path: &Path) -> Result<Stream> {
    let open = || {
        let mut stream: Box<dyn Read> =
            if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut head = Vec::new();
        stream.by_ref().take(1024).read_to_end(&mut head)?;
        anyhow::Ok(Cursor::new(head).chain(stream))
    };
    open().with_context(|| cannot_read(path))
}

pub fn head(stream: &Stream) -> &[u8] {
    stream.get_ref().0.get_ref()
}

/// What came through a pipe has no `path`, and is given one.
fn disassemble(binary: Binary, path: Option<&Path>, stream: Stream, disassemblers: &[String]) -> Result<Input> {
    let folder = path.is_none().then(tempfile::tempdir).transpose()?;
    let copy = folder.as_ref().map(|folder| folder.path().join("input"));
    if let Some(copy) = &copy {
        ensure!(io::copy(&mut stream.take(SIZE_LIMIT), &mut File::create(copy)?)? < SIZE_LIMIT, TOO_LARGE);
    }
    let file = path.or(copy.as_deref()).expect("one of the two is there");
    let text = binary.disassemble(file, disassemblers, SIZE_LIMIT, &Cancel::default()).map_err(NotDisassembled)?;
    Ok(Input { binary: Some(binary), ..decode(text) })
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
    if let Some(binary) = Binary::of(head) {
        bail!("it is {}, not text", binary.name());
    }
    let is_text = !looks_binary(head) || Encoding::for_bom(head).is_some();
    ensure!(is_text, "it is a binary file, not text in UTF-8 or in UTF-16 with a byte-order mark");
    Ok(())
}

/// LLVM and MLIR read a stray NUL as a space, so it takes many control bytes. Compressed data has one in ten.
fn looks_binary(head: &[u8]) -> bool {
    let is_control = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != b'\x1b';
    head.iter().filter(is_control).count() > (head.len() / 20).max(3)
}

fn read_all(stream: impl Read, expected_size: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected_size as usize)?;
    let mut limited = stream.take(SIZE_LIMIT);
    limited.read_to_end(&mut bytes)?;
    ensure!(limited.limit() > 0 || limited.into_inner().read(&mut [0])? == 0, TOO_LARGE);
    Ok(bytes)
}

/// Copying a large file and faulting its pages in takes as long as a fifth of the rest, so every thread does a share.
fn read_in_pieces(path: &Path, size: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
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
    Input { text, lossy, binary: None }
}
