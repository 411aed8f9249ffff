//! Finding out why a `RUN:` line's command hangs, from an editor.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::lsp::{Client, capabilities};
use crate::support::process::{Process, is_running, wait_until};
use crate::support::{Scratch, tools};

/// A tool that crashes on any text with `@guilty` in it. A crash is found as a hang is, with no wait.
const CRASHING: &str =
    "for word; do [ -f \"$word\" ] && grep -q 'call.*@guilty' \"$word\" && kill -SEGV $$; done; exit 0";
const MODULE: &str = "\
declare void @guilty()
define void @innocent() {
  ret void
}
define void @f() {
  call void @guilty()
  ret void
}
";

fn script(scratch: &Scratch, text: &str) -> String {
    format!("sh {}", scratch.write("tool.sh", format!("#!/bin/sh\n{text}\n")).display())
}

fn click(client: &mut Client, uri: &str, title: &str) {
    let lenses = client.lenses(uri);
    assert_eq!(lenses[0]["command"]["title"], title);
    client.request("workspace/executeCommand", lenses[0]["command"].clone());
}

fn asking_client() -> Client {
    let mut capabilities = capabilities();
    capabilities["window"]["showMessage"] = json!({});
    Client::initialize(capabilities, Value::Null)
}

#[test]
fn a_click_asks_then_marks_the_needed_lines_and_shows_the_report() {
    let (scratch, mut client) = (Scratch::new(), asking_client());
    let tool = script(&scratch, CRASHING);
    let uri = client.open("not%20saved.ll", &format!("; RUN: {tool} \\\n; RUN: < %s | FileCheck %s\n{MODULE}"));
    client.choice = json!({"title": "Run"});
    click(&mut client, &uri, "Find out why it hangs");
    let question = client.wait_for_method("window/showMessageRequest");
    assert!(question["message"].as_str().unwrap().ends_with(&format!("{tool} %s")), "{question}");

    let shown = client.wait_for_method("window/showDocument");
    let report = std::fs::read_to_string(&shown["uri"].as_str().unwrap()["file://".len()..]).unwrap();
    assert!(report.starts_with("# The command crashes") && !report.contains("@innocent"), "{report}");
    let steps = client.received.iter().filter_map(|message| message["params"]["value"]["kind"].as_str());
    let mut steps: Vec<&str> = steps.collect();
    steps.dedup();
    assert_eq!(steps, ["begin", "report", "end"]);

    client.wait_for(|message| message["params"]["diagnostics"][0]["code"] == "hang");
    let marks = client.diagnostics(&uri);
    let marked: Vec<&str> = marks.iter().map(|mark| client.text_in(&uri, &mark["range"])).collect();
    assert!(marked.contains(&"call void @guilty()") && !marked.contains(&"define void @innocent() {"), "{marked:?}");
    client.edit(&uri, 0..0, "\n");
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
}

#[test]
fn a_cancelled_search_leaves_no_marks_of_an_earlier_one() {
    let (scratch, mut client) = (Scratch::new(), Client::start());
    let uri = client.open("a.ll", MODULE);
    let params = |tool| json!({"textDocument": {"uri": uri}, "command": format!("{} %s", script(&scratch, tool))});
    client.request("cyclens/hang", params(CRASHING));
    client.wait_for(|message| message["params"]["diagnostics"][0]["code"] == "hang");
    client.received.clear();
    let id = client.send_request("cyclens/hang", params("sleep 20"));
    client.wait_for(|message| message["params"]["diagnostics"] == json!([]));
    client.notify("$/cancelRequest", json!({"id": id}));
    assert!(client.response(id)["error"].is_object());
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
}

#[test]
fn nothing_runs_without_the_click_or_after_a_no() {
    let (scratch, mut client) = (Scratch::new(), asking_client());
    // The sandbox would hide a file that it wrote.
    let tool = script(&scratch, "sleep 600; exit");
    let uri = client.open("a.ll", &format!("; RUN: {tool} %s\n{MODULE}"));
    client.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
    client.choice = json!({"title": "Cancel"});
    click(&mut client, &uri, "Find out why it hangs");
    client.wait_for_method("window/showMessageRequest");
    // A whole search of another command gives a wrong one the time to start.
    let command = format!("'{}' -disable-output %s", tools::find("opt", 22).display());
    let other = client.open("b.ll", MODULE);
    let outcome = client.request("cyclens/hang", json!({"textDocument": {"uri": other}, "command": command}));
    assert_eq!((&outcome["verdict"], &outcome["reproducerUri"]), (&json!("finished"), &Value::Null));
    assert!(Path::new(&outcome["reportUri"].as_str().unwrap()["file://".len()..]).is_file());
    assert!(!is_running(&scratch.name()));
}

#[test]
fn a_command_that_cannot_run_is_refused_with_the_cause() {
    let mut client = Client::start();
    let uri = client.open("a.ll", MODULE);
    for (command, cause) in
        [("no-such-tool %s", "no such program"), ("%opt %s", "`%opt`"), ("true %s | wc", "no shell")]
    {
        let error = client.request_error("cyclens/hang", json!({"textDocument": {"uri": uri}, "command": command}));
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn every_way_to_stop_leaves_no_process() {
    let ways: [fn(&mut Client, &str, u64); 5] = [
        |client, _, id| client.notify("$/cancelRequest", json!({"id": id})),
        |client, _, _| client.notify("window/workDoneProgress/cancel", json!({"token": 7})),
        |client, uri, _| click(client, uri, "Stop looking for the hang"),
        |client, _, _| client.close_input(),
        |client, _, _| _ = Process::new("sh").arg("-c").arg(format!("kill {}", client.process_id())).run(),
    ];
    for stop in ways {
        let (scratch, mut client) = (Scratch::new(), Client::start());
        let worker = format!("worker{}", scratch.name());
        let child = format!("sh -c 'sleep 600; exit' {worker} & wait");
        let command =
            format!("{} %s", script(&scratch, &format!("case $* in *help*|*version*|*#*) exit;; esac\n{child}")));
        let uri = client.open("a.ll", &format!("; RUN: {command}\n{MODULE}"));
        let params = json!({"textDocument": {"uri": uri}, "command": command, "workDoneToken": 7});
        let id = client.send_request("cyclens/hang", params);
        wait_until(|| is_running(&worker));
        stop(&mut client, &uri, id);
        wait_until(|| !is_running(&worker));
    }
}
