//! Threads that carry a program's input and output, so that no full or silent pipe can block the caller.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::SyncSender;
use std::thread;

/// A longer line is given in pieces.
const LONGEST_LINE: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Whole lines, but for a stream's last.
pub(super) type Lines = (Stream, String);

pub(super) fn feed(mut pipe: impl Write + Send + 'static, bytes: Vec<u8>) -> io::Result<()> {
    // A tool may stop reading at its first error, so a failure to feed it is none of ours.
    thread::Builder::new().spawn(move || _ = pipe.write_all(&bytes)).map(drop)
}

pub(super) fn listen(mut pipe: impl Read + Send + 'static, stream: Stream, to: SyncSender<Lines>) -> io::Result<()> {
    let send = move |bytes: &[u8]| to.send((stream, String::from_utf8_lossy(bytes).into_owned())).is_ok();
    let carry = move || {
        let (mut buffer, mut pending) = (vec![0; 1 << 16], Vec::new());
        loop {
            let read = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(count) => &buffer[..count],
            };
            let whole = read.iter().rposition(|&byte| byte == b'\n').map(|last| pending.len() + last + 1);
            pending.extend_from_slice(read);
            if let Some(end) = whole.or((pending.len() > LONGEST_LINE).then_some(pending.len())) {
                if !send(&pending[..end]) {
                    return;
                }
                pending.drain(..end);
            }
            // LLVM writes stderr a word at a time. Waking for each word would cost both sides more than the work.
            if read.len() < 1 << 12 {
                thread::sleep(std::time::Duration::from_micros(500));
            }
        }
        if !pending.is_empty() {
            send(&pending);
        }
    };
    thread::Builder::new().spawn(carry).map(drop)
}
