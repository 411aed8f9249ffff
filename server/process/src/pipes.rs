//! Threads that carry a program's input, output and end, so that the caller has one channel to wait on.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::SyncSender;
use std::thread;
use std::time::Duration;

/// A longer line is given in pieces.
const LONGEST_LINE: usize = 16 << 20;
/// LLVM writes stderr a word at a time. After this many short reads, we let words gather between reads, since waking
/// for each would cost both sides more than the work.
const MOST_SHORT_READS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub enum Message {
    Text(Text),
    Exited,
}

pub struct Text {
    pub stream: Stream,
    /// Whole lines, but for a stream's last.
    pub lines: String,
    /// It is a piece of a long line, which the next goes on with.
    pub is_piece: bool,
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().stack_size(128 << 10).spawn(work).map(drop)
}

pub fn feed(mut pipe: impl Write + Send + 'static, bytes: Vec<u8>) -> io::Result<()> {
    // A tool may stop reading at its first error, so a failure to feed it is none of ours.
    spawn(move || _ = pipe.write_all(&bytes))
}

pub fn announce_exit(wait: impl FnOnce() + Send + 'static, to: SyncSender<Message>) -> io::Result<()> {
    spawn(move || {
        wait();
        _ = to.send(Message::Exited);
    })
}

pub fn listen(mut pipe: impl Read + Send + 'static, stream: Stream, to: SyncSender<Message>) -> io::Result<()> {
    let send = move |bytes: &[u8], is_piece| {
        to.send(Message::Text(Text { stream, lines: String::from_utf8_lossy(bytes).into_owned(), is_piece })).is_ok()
    };
    spawn(move || {
        let (mut buffer, mut pending, mut short_reads) = (vec![0; 1 << 16], Vec::new(), 0u32);
        loop {
            let read = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(count) => &buffer[..count],
            };
            let whole = read.iter().rposition(|&byte| byte == b'\n').map(|last| pending.len() + last + 1);
            pending.extend_from_slice(read);
            if let Some(end) = whole.or((pending.len() > LONGEST_LINE).then_some(pending.len())) {
                if !send(&pending[..end], whole.is_none()) {
                    return;
                }
                pending.drain(..end);
            }
            if read.len() < 1 << 12 {
                short_reads = short_reads.saturating_add(1);
                if short_reads > MOST_SHORT_READS {
                    thread::sleep(Duration::from_micros(500));
                }
            }
        }
        if !pending.is_empty() {
            send(&pending, false);
        }
    })
}
