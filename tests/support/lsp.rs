//! A blocking LSP client that keeps its own copy of each document.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only a hung server uses this up.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Client {
    child: Child,
    stdin: Option<ChildStdin>,
    incoming: Receiver<Value>,
    last_id: u64,
    documents: HashMap<String, (i64, String)>,
    /// Every message from the server so far.
    pub received: Vec<Value>,
    /// The result of `initialize`.
    pub initialized: Value,
    /// The answer to `workspace/configuration`.
    pub configuration: Value,
    /// The answer to `window/showMessageRequest`.
    pub choice: Value,
}

impl Client {
    /// An initialized server whose client can do what a modern editor can.
    pub fn start() -> Client {
        Client::with_settings(Value::Null)
    }

    pub fn with_settings(settings: Value) -> Client {
        Client::initialize(capabilities(), settings)
    }

    pub fn initialize(capabilities: Value, settings: Value) -> Client {
        let mut client = Client::spawn();
        let params = json!({"capabilities": capabilities, "initializationOptions": settings});
        client.initialized = client.request("initialize", params);
        client.notify("initialized", json!({}));
        client
    }

    /// A server that has been sent nothing.
    pub fn spawn() -> Client {
        Client::spawn_server(Command::new(super::binary::CYCLENS).arg("lsp"))
    }

    pub fn spawn_server(command: &mut Command) -> Client {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut stdout)).try_for_each(|m| sender.send(m)));
        Client {
            stdin: child.stdin.take(),
            child,
            incoming,
            last_id: 0,
            documents: HashMap::new(),
            received: Vec::new(),
            initialized: Value::Null,
            configuration: Value::Null,
            choice: Value::Null,
        }
    }

    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &[u8]) {
        self.send_raw(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_body(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Returns the request's id without waiting for its response.
    pub fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The whole response, with its `result` or its `error`.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.reply(method, params, "result")
    }

    /// The error of a request that must fail.
    #[track_caller]
    pub fn request_error(&mut self, method: &str, params: Value) -> Value {
        self.reply(method, params, "error")
    }

    #[track_caller]
    fn reply(&mut self, method: &str, params: Value, expected: &str) -> Value {
        let id = self.send_request(method, params);
        let mut response = self.response(id);
        assert!(response.get(expected).is_some(), "{method}: {response}");
        response[expected].take()
    }

    /// `textDocument/<method>`, with the document added to `params`.
    #[track_caller]
    pub fn ask(&mut self, method: &str, uri: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": uri});
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The latest message received that matches, or else the next. The server's requests are answered on the way.
    #[track_caller]
    pub fn wait_for(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        if let Some(message) = self.received.iter().rfind(|message| matches(message)) {
            return message.clone();
        }
        loop {
            let message = self.incoming.recv_timeout(PATIENCE).expect("the server ended or fell silent");
            if let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) {
                let result = match method {
                    "workspace/configuration" => json!([self.configuration]),
                    "window/showMessageRequest" => self.choice.clone(),
                    "window/showDocument" => json!({"success": true}),
                    _ => Value::Null,
                };
                self.send(json!({"id": id, "result": result}));
            }
            self.received.push(message.clone());
            if matches(&message) {
                return message;
            }
        }
    }

    /// The parameters of a notification or request from the server.
    #[track_caller]
    pub fn wait_for_method(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)["params"].take()
    }

    /// Opens a buffer that has no file, and returns its URI.
    pub fn open(&mut self, name: &str, text: &str) -> String {
        let uri = format!("file:///buffers/{name}");
        let language = match name.rsplit('.').next() {
            Some("mlir") => "mlir",
            Some("mir") => "llvm-mir",
            _ => "llvm",
        };
        self.open_uri(&uri, language, text);
        uri
    }

    pub fn open_uri(&mut self, uri: &str, language: &str, text: &str) {
        self.documents.insert(uri.to_owned(), (1, text.to_owned()));
        self.received.retain(|message| message["params"]["uri"] != uri);
        let document = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(uri);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    pub fn text(&self, uri: &str) -> &str {
        &self.documents[uri].1
    }

    /// Replaces a range of bytes.
    pub fn edit(&mut self, uri: &str, bytes: Range<usize>, new_text: &str) {
        let range = json!({"start": self.position(uri, bytes.start), "end": self.position(uri, bytes.end)});
        self.change(uri, [(bytes, &range, new_text)]);
    }

    /// Makes one new version from replacements, each with its range as bytes and as the protocol has it.
    fn change<'a>(&mut self, uri: &str, replacements: impl IntoIterator<Item = (Range<usize>, &'a Value, &'a str)>) {
        let (version, text) = self.documents.get_mut(uri).unwrap();
        let mut changes = Vec::new();
        for (bytes, range, new_text) in replacements {
            text.replace_range(bytes, new_text);
            changes.push(json!({"range": range, "text": new_text}));
        }
        *version += 1;
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    /// Replaces the first `old_text`.
    #[track_caller]
    pub fn replace(&mut self, uri: &str, old_text: &str, new_text: &str) {
        let start = self.find(uri, old_text);
        self.edit(uri, start..start + old_text.len(), new_text);
    }

    /// Applies an array of LSP `TextEdit`s.
    pub fn apply(&mut self, uri: &str, edits: &Value) {
        let starts: Vec<usize> = line_starts(self.text(uri)).collect();
        let offset = |position| self.offset_among(uri, &starts, position);
        let placed = edits.as_array().unwrap().iter().map(|edit| {
            let range = &edit["range"];
            (offset(&range["start"])..offset(&range["end"]), range, edit["newText"].as_str().unwrap())
        });
        let mut replacements: Vec<_> = placed.collect();
        replacements.sort_by_key(|(bytes, ..)| bytes.start);
        self.change(uri, replacements.into_iter().rev());
    }

    /// Waits for the diagnostics of the newest version.
    #[track_caller]
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        let version = self.documents[uri].0;
        let message =
            self.wait_for(|message| message["params"]["uri"] == uri && message["params"]["version"] == version);
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// The hover's text where `needle` first starts; empty if there is none.
    #[track_caller]
    pub fn hover(&mut self, uri: &str, needle: &str) -> String {
        let hover = self.ask("hover", uri, json!({"position": self.at(uri, needle)}));
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// Every lens, resolved.
    #[track_caller]
    pub fn lenses(&mut self, uri: &str) -> Vec<Value> {
        let lenses = self.ask("codeLens", uri, json!({})).as_array().cloned().unwrap_or_default();
        let resolve =
            |lens: Value| if lens["command"].is_null() { self.request("codeLens/resolve", lens) } else { lens };
        lenses.into_iter().map(resolve).collect()
    }

    #[track_caller]
    fn find(&self, uri: &str, needle: &str) -> usize {
        self.text(uri).find(needle).unwrap_or_else(|| panic!("{uri} has no {needle:?}"))
    }

    /// The position where `needle` first starts.
    #[track_caller]
    pub fn at(&self, uri: &str, needle: &str) -> Value {
        self.position(uri, self.find(uri, needle))
    }

    /// The position of a byte offset, in the encoding that the server chose.
    pub fn position(&self, uri: &str, offset: usize) -> Value {
        let text = self.text(uri);
        let (line, start) = line_starts(text).take_while(|&start| start <= offset).enumerate().last().unwrap();
        json!({"line": line, "character": text[start..offset].chars().map(|c| self.units(c)).sum::<usize>()})
    }

    pub fn offset(&self, uri: &str, position: &Value) -> usize {
        self.offset_among(uri, &line_starts(self.text(uri)).collect::<Vec<_>>(), position)
    }

    fn offset_among(&self, uri: &str, line_starts: &[usize], position: &Value) -> usize {
        let text = self.text(uri);
        let [line, mut units] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let mut rest = text[line_starts[line]..].chars();
        while units > 0 {
            units -= self.units(rest.next().unwrap());
        }
        text.len() - rest.as_str().len()
    }

    /// The text in an LSP range.
    pub fn text_in(&self, uri: &str, range: &Value) -> &str {
        &self.text(uri)[self.offset(uri, &range["start"])..self.offset(uri, &range["end"])]
    }

    fn units(&self, character: char) -> usize {
        match self.initialized["capabilities"]["positionEncoding"].as_str() {
            Some("utf-8") => character.len_utf8(),
            _ => character.len_utf16(),
        }
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Waits for the server to end by itself.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        let deadline = Instant::now() + PATIENCE;
        while self.child.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "the server is still running");
            std::thread::sleep(Duration::from_millis(5));
        }
        self.child.wait().unwrap().code()
    }
}

impl Drop for Client {
    /// Closes the input first, so that the server removes its temporary files.
    fn drop(&mut self) {
        self.close_input();
        while self.incoming.recv_timeout(Duration::from_secs(5)).is_ok() {}
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The text of the file that a URI from the server names.
pub fn read_uri(uri: &Value) -> String {
    std::fs::read_to_string(url::Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap()).unwrap()
}

pub fn capabilities() -> Value {
    json!({
        "textDocument": {
            "codeAction": {
                "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}},
                "isPreferredSupport": true,
            },
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "publishDiagnostics": {"relatedInformation": true, "versionSupport": true, "tagSupport": {"valueSet": [1]}},
            "rename": {"prepareSupport": true},
        },
        "window": {"showDocument": {"support": true}, "workDoneProgress": true},
        "workspace": {"codeLens": {"refreshSupport": true}, "inlayHint": {"refreshSupport": true}},
    })
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let breaks = text.match_indices(['\n', '\r']).filter(|&(index, _)| !text[index..].starts_with("\r\n"));
    std::iter::once(0).chain(breaks.map(|(index, _)| index + 1))
}

fn read_message(stdout: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut headers = stdout.lines();
    let length = headers.next()?.ok()?.strip_prefix("Content-Length: ")?.parse().ok()?;
    headers.next()?.ok()?;
    let mut body = vec![0; length];
    stdout.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
