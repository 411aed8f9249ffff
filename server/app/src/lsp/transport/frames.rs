//! The base protocol: `Content-Length` frames, each holding one JSON-RPC message.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};

use crate::size_limit::SIZE_LIMIT;

const LENGTH_HEADER: &str = "content-length:";

pub enum Incoming {
    Request(Request),
    Response(Response),
    /// The message cannot be used, and this is the reply that says why.
    Refused(Response),
}

pub struct Reader<R> {
    input: R,
    line: Vec<u8>,
    /// The body of a frame that was refused without being read.
    to_skip: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Reader<R> {
        Reader { input, line: Vec::new(), to_skip: 0 }
    }

    /// `None` once the input is closed.
    pub fn next(&mut self) -> Option<Incoming> {
        if self.to_skip > 0 {
            io::copy(&mut self.input.by_ref().take(std::mem::take(&mut self.to_skip)), &mut io::sink()).ok()?;
        }
        let Some(length) = self.read_headers()? else {
            return Some(refuse(Id::Null, ErrorCode::ParseError, "the message has no valid Content-Length".into()));
        };
        let mut body = Vec::new();
        if length > SIZE_LIMIT || body.try_reserve_exact(length as usize).is_err() {
            self.to_skip = length;
            let limit = if length > SIZE_LIMIT { "the limit of 1 GiB" } else { "the memory that is left" };
            let message = format!("a message of {length} bytes is larger than {limit}");
            return Some(refuse(Id::Null, ErrorCode::InvalidRequest, message));
        }
        let read = self.input.by_ref().take(length).read_to_end(&mut body).ok()?;
        (read as u64 == length).then(|| parse(body))
    }

    /// The length may stand anywhere in a line, which finds the next frame after one whose length was too short.
    fn read_headers(&mut self) -> Option<Option<u64>> {
        let (mut length, mut has_header) = (None, false);
        loop {
            self.line.clear();
            if self.input.by_ref().take(1 << 16).read_until(b'\n', &mut self.line).ok()? == 0 {
                return None;
            }
            self.line.make_ascii_lowercase();
            let line = String::from_utf8_lossy(self.line.trim_ascii());
            if line.is_empty() && has_header {
                return Some(length);
            }
            has_header |= !line.is_empty();
            if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
                length = value.trim().parse().ok();
            }
        }
    }
}

fn refuse(id: Id, code: ErrorCode, message: String) -> Incoming {
    Incoming::Refused(Response::from_error(id, Error { code, message: message.into(), data: None }))
}

fn parse(mut body: Vec<u8>) -> Incoming {
    // Dropping an edit over one bad character would leave the document out of step for good.
    let message = serde_json::from_slice(&body).or_else(|_| {
        replace_lone_surrogates(&mut body);
        serde_json::from_str(&String::from_utf8_lossy(&body))
    });
    match message {
        Ok(message) => classify(message),
        Err(error) => refuse(Id::Null, ErrorCode::ParseError, format!("the message is not JSON: {error}")),
    }
}

fn classify(mut message: Value) -> Incoming {
    let invalid = |id, problem: &str| refuse(id, ErrorCode::InvalidRequest, problem.to_owned());
    let Some(fields) = message.as_object_mut() else {
        return invalid(Id::Null, "a message must be a JSON object");
    };
    let Ok(id) = fields.remove("id").map(serde_json::from_value::<Id>).transpose() else {
        return invalid(Id::Null, "an id must be an integer or a string");
    };
    match (fields.remove("method"), id) {
        (Some(Value::String(method)), id) => {
            // tower-lsp refuses these two with `"params": null` or `{}`, which some clients send.
            let params = fields.remove("params").filter(|_| !matches!(&*method, "shutdown" | "exit"));
            let mut request = Request::build(method);
            if let Some(params) = params {
                request = request.params(params);
            }
            if let Some(id) = id {
                request = request.id(id);
            }
            Incoming::Request(request.finish())
        }
        (None, Some(id)) if fields.contains_key("result") || fields.contains_key("error") => {
            Incoming::Response(match fields.remove("error").filter(|error| !error.is_null()) {
                Some(error) => {
                    Response::from_error(id, serde_json::from_value(error).unwrap_or(Error::internal_error()))
                }
                None => Response::from_ok(id, fields.remove("result").unwrap_or_default()),
            })
        }
        (_, id) => invalid(id.unwrap_or_default(), "a message must have a method, a result or an error"),
    }
}

/// Editors hold text as UTF-16 and may send half of a pair. U+FFFD is one unit too, so positions stay right.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match unit(json, at) {
            Some(0xD800..=0xDBFF) if matches!(unit(json, at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}

/// Writes one message, whole, from any thread. If the client has gone, the reader finds that out and ends the server.
pub fn write(message: &impl Serialize) {
    let Ok(mut body) = serde_json::to_vec(message) else { return };
    // Stdout is line-buffered: ending on a newline sends the frame in one system call, not two.
    body.push(b'\n');
    let mut frame = format!("Content-Length: {}\r\n\r\n", body.len()).into_bytes();
    frame.extend_from_slice(&body);
    let mut stdout = io::stdout().lock();
    _ = stdout.write_all(&frame).and_then(|()| stdout.flush());
}
