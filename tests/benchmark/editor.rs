//! The language server on large files: edits, requests and memory, timed from a client over its pipes.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::inputs::{Input, large_files, peer};
use crate::measure::{header, percentile, resident_mib, seconds, time};
use crate::support::lsp::{Client, capabilities};

const SAMPLES: usize = 100;

/// An open file whose every edit is undone at once, so that positions in the first text stay right.
pub struct Session {
    client: Client,
    uri: String,
    text: String,
    version: i64,
}

/// A line, and a column after something on it.
type Spot = (usize, usize);

impl Session {
    pub fn open(mut client: Client, name: &str, text: String) -> Session {
        let uri = client.open(name, &text);
        Session::of(client, uri, text)
    }

    /// For a document that the client has just opened.
    pub fn of(client: Client, uri: String, text: String) -> Session {
        let mut session = Session { client, uri, text, version: 1 };
        session.await_diagnostics();
        session
    }

    fn await_diagnostics(&mut self) {
        let version = self.version;
        self.client.wait_for(|message| {
            message["method"] == "textDocument/publishDiagnostics" && message["params"]["version"] == version
        });
        self.client.received.clear();
    }

    /// Seeded places, just after one of `needles`, in lines that start as `line_start` says.
    pub fn spots(&self, line_start: &str, needles: &[&str], count: usize) -> Vec<Spot> {
        let lines = self.text.lines().enumerate().filter(|(_, line)| line.starts_with(line_start) && line.is_ascii());
        let end_of_needle = |line: &str| needles.iter().find_map(|needle| Some(line.find(needle)? + needle.len()));
        let all: Vec<Spot> = lines.filter_map(|(number, line)| Some((number, end_of_needle(line)?))).collect();
        let mut rng = fastrand::Rng::with_seed(1);
        (0..count).filter_map(|_| rng.choice(&all).copied()).collect()
    }

    fn send_change(&mut self, change: Value) {
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        self.client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    /// Seconds from sending an edit to receiving its diagnostics.
    fn edit(&mut self, (line, column): Spot, deleted: usize, typed: &str) -> f64 {
        let range = json!({"start": position((line, column)), "end": position((line, column + deleted))});
        seconds(|| {
            self.send_change(json!({"range": range, "text": typed}));
            self.await_diagnostics();
        })
    }

    /// Types at each spot and deletes it again. Both count as keystrokes.
    pub fn type_at(&mut self, spots: &[Spot], typed: &str) -> Vec<f64> {
        spots.iter().flat_map(|&spot| [self.edit(spot, 0, typed), self.edit(spot, typed.len(), "")]).collect()
    }

    fn mib(&self, field: &str) -> f64 {
        resident_mib(self.client.process_id(), field)
    }
}

fn position((line, character): Spot) -> Value {
    json!({"line": line, "character": character})
}

pub const BRANCHES: &[&str] = &["br label %", ".br ^bb"];

fn open(input: &Input) -> Session {
    Session::open(Client::start(), &input.name, input.text())
}

pub fn summary(samples: &[f64]) -> String {
    if samples.is_empty() {
        "none".to_owned()
    } else {
        format!("{} / {}", time(percentile(samples, 50)), time(percentile(samples, 95)))
    }
}

fn table(inputs: &[Input], first_column: &str) -> Vec<Session> {
    let titles: Vec<String> = inputs.iter().map(Input::title).collect();
    header(&[first_column].into_iter().chain(titles.iter().map(String::as_str)).collect::<Vec<_>>());
    inputs.iter().map(open).collect()
}

pub fn keystrokes() {
    let inputs = large_files();
    let mut sessions = table(&inputs, "Edit (median / 95th percentile)");
    let mut medians = Vec::new();
    // The start of the line, what the cursor follows, and what is typed: for LLVM IR, then for MLIR.
    type Edit = (&'static str, &'static [&'static str], &'static str);
    let edits: [(&str, Edit, Edit); 8] = [
        ("Misspell a label", ("", BRANCHES, "99999"), ("", BRANCHES, "99999")),
        ("Rename a function", ("define", &["@"], "x"), ("  llvm.func", &["@"], "x")),
        ("Rename a global", ("@", &["@"], "x"), ("  llvm.mlir.global", &["@"], "x")),
        (
            "Add a call",
            ("  br ", &[" "], " call void @free(ptr null)"),
            ("    llvm.br ", &["  "], "llvm.call @free() : () -> () "),
        ),
        ("Open a brace", ("", BRANCHES, "{"), ("    llvm.br ", &["  "], "scf.if {")),
        ("Open a quote", ("", BRANCHES, "\""), ("", BRANCHES, "\"")),
        ("Change a metadata reference", ("!", &[": !", "{!"], "1"), ("#", &["= #tbaa_type_desc"], "1")),
        ("Rename a metadata node", ("!", &["!"], "9"), ("#", &["#"], "x")),
    ];
    for (title, llvm, mlir) in edits {
        let cells = inputs.iter().zip(&mut sessions).map(|(input, session)| {
            let (line_start, needles, typed) = if input.is_mlir() { mlir } else { llvm };
            let samples = session.type_at(&session.spots(line_start, needles, SAMPLES), typed);
            medians.extend(
                (input.is_mlir() && medians.is_empty()).then(|| (percentile(&samples, 50), session.mib("VmHWM"))),
            );
            summary(&samples)
        });
        println!("| {title} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
    if let Some((input, mut server)) = inputs.iter().find(|input| input.is_mlir()).zip(peer("mlir-lsp-server")) {
        let mut client = Client::spawn_server(server.arg("--log=error").stderr(Stdio::null()));
        client.request("initialize", json!({"processId": null, "rootUri": null, "capabilities": capabilities()}));
        let mut session = Session::open(client, &input.name, input.text());
        // It takes only whole texts. Sending one is not counted against it.
        let samples = [1, 2, 3].map(|spaces| {
            session.send_change(json!({"text": session.text.clone() + &" ".repeat(spaces)}));
            seconds(|| session.await_diagnostics())
        });
        let (theirs, their_mib, (ours, our_mib)) = (percentile(&samples, 50), session.mib("VmHWM"), medians[0]);
        println!(
            "\n`mlir-lsp-server` takes {} and {their_mib:.0} MiB for a keystroke in {}: {:.0}× the first row, which needs {our_mib:.0} MiB.",
            time(theirs),
            input.name,
            theirs / ours
        );
    }
}

pub fn requests() {
    let inputs = large_files();
    let mut sessions = table(&inputs, "Request (median / 95th percentile)");
    let calls: &[&str] = &["call void @", "call i32 @", "llvm.call @"];
    let requests = [
        ("Hover on a label", "hover", BRANCHES),
        ("Definition of a function", "definition", calls),
        ("References to a label", "references", BRANCHES),
        ("References to a function", "references", calls),
        ("Completion of a label", "completion", BRANCHES),
        ("Completion of a global", "completion", calls),
        ("Inlay hints, 60 lines", "inlayHint", BRANCHES),
        ("Semantic tokens, 60 lines", "semanticTokens/range", BRANCHES),
        ("Code actions", "codeAction", BRANCHES),
        ("All lenses", "codeLens", BRANCHES),
        ("Outline", "documentSymbol", BRANCHES),
        ("Folding", "foldingRange", BRANCHES),
    ];
    for (title, method, needles) in requests {
        let cells = sessions.iter_mut().map(|session| {
            let is_whole_file = matches!(method, "codeLens" | "documentSymbol" | "foldingRange");
            let spots = session.spots("", needles, if is_whole_file { SAMPLES / 5 } else { SAMPLES });
            let ask = |&spot: &Spot| {
                // As in an editor, each request is the first after an edit in that function.
                session.type_at(&[(spot.0, 0)], " ");
                let range = json!({"start": position((spot.0, 0)), "end": position((spot.0 + 60, 0))});
                let context = json!({"includeDeclaration": true, "diagnostics": [], "triggerKind": 1});
                let params = json!({"position": position(spot), "range": range, "context": context});
                seconds(|| drop(session.client.ask(method, &session.uri, params)))
            };
            summary(&spots.iter().map(ask).collect::<Vec<_>>())
        });
        println!("| {title} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
}

pub fn memory() {
    header(&["File", "Opened", "After 1,000 edits", "After 10,000 edits", "Closed"]);
    for input in large_files() {
        let mut session = open(&input);
        let spots = session.spots("", BRANCHES, 5000);
        let mut sizes = vec![session.mib("VmRSS")];
        for spots in [&spots[..500], &spots[500..]] {
            session.type_at(spots, "99999");
            sizes.push(session.mib("VmRSS"));
        }
        session.client.close(&session.uri);
        std::thread::sleep(std::time::Duration::from_secs(2));
        sizes.push(session.mib("VmRSS"));
        println!(
            "| {} | {} |",
            input.title(),
            sizes.iter().map(|mib| format!("{mib:.0} MiB")).collect::<Vec<_>>().join(" | ")
        );
    }
}
