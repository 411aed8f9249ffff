//! The language server: sync, diagnostics, hover, lenses, settings, cancellation and progress.

use serde_json::{Value, json};

use crate::support::binary::codes;
use crate::support::cfg::Cfg;
use crate::support::lsp::{self, Client};
use crate::support::{example, examples};

const INVALID_PARAMS: i64 = -32602;
const REQUEST_CANCELLED: i64 = -32800;

fn severities(client: &mut Client, uri: &str) -> Vec<u64> {
    client.diagnostics(uri).iter().map(|diagnostic| diagnostic["severity"].as_u64().unwrap()).collect()
}

fn change_settings(client: &mut Client, settings: Value) {
    client.received.clear();
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
}

/// Enough text that reading it takes far longer than a message's round trip.
fn large_text() -> String {
    let body: String = (0..200).map(|n| format!("  %value.number.{n} = add nuw nsw i32 %argument, {n}\n")).collect();
    let functions = (0..450).map(|n| format!("define void @f{n}(i32 %argument) {{\n{body}  ret void\n}}\n"));
    functions.collect::<String>() + &example("irreducible.ll")
}

#[test]
fn a_cycle_gets_a_diagnostic_a_hover_and_a_lens_until_it_is_mended() {
    let mut client = Client::start();
    let uri = client.open("a.ll", &example("irreducible.ll"));
    let diagnostics = client.diagnostics(&uri);
    assert_eq!(codes(&diagnostics), ["irreducible-cycle"]);
    assert_eq!(client.text_in(&uri, &diagnostics[0]["range"]), "run");
    let related = diagnostics[0]["relatedInformation"].as_array().unwrap();
    let related: Vec<_> = related.iter().map(|it| client.text_in(&uri, &it["location"]["range"])).collect();
    assert_eq!(related, ["run", "%run", "while.cond", "%while.cond"]);

    let hover = client.hover(&uri, "while.cond:  ");
    assert!(hover.contains("depth 2") && hover.contains("irreducible") && hover.contains("%for.body"), "{hover}");
    let lens = &client.lenses(&uri)[0];
    assert_eq!(client.text_in(&uri, &lens["range"]), "@unpack");
    assert_eq!(lens["command"]["title"], "2 cycles, depth 2, 1 irreducible");
    assert_eq!(lens["command"]["arguments"], json!([uri, lens["range"]["start"]]));

    client.replace(&uri, "br i1 %fresh, label %while.cond, label %run", "br label %while.cond");
    client.replace(&uri, "[ %row.start, %for.body ], [ %next", "[ %next");
    client.replace(&uri, "[ %pending, %for.body ], ", "");
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
    assert_eq!(client.lenses(&uri)[0]["command"]["title"], "2 cycles, depth 2, none irreducible");
}

#[test]
fn every_lens_runs_a_command_that_the_server_has() {
    let mut client = Client::start();
    for (name, text) in examples() {
        let uri = client.open(&name, &text);
        for lens in client.lenses(&uri) {
            let announced =
                client.initialized["capabilities"]["executeCommandProvider"]["commands"].as_array().unwrap();
            assert!(announced.contains(&lens["command"]["command"]), "{lens}");
            client.received.clear();
            client.request("workspace/executeCommand", lens["command"].clone());
            let shown = client.wait_for_method("window/showDocument");
            assert!(!crate::support::lsp::read_uri(&shown["uri"]).is_empty());
        }
    }
    for command in [json!({"command": "cyclens.dance"}), json!({"command": "cyclens.showGraph", "arguments": [1]})] {
        assert_eq!(client.request_error("workspace/executeCommand", command)["code"], INVALID_PARAMS);
    }
}

#[test]
fn a_plain_client_is_told_the_name_of_a_file_that_lasts_until_exit() {
    let mut client = Client::initialize(json!({}), Value::Null);
    let uri = client.open("a.ll", &example("irreducible.ll"));
    let command = client.lenses(&uri)[0]["command"].clone();
    client.request("workspace/executeCommand", command);
    let message = client.wait_for_method("window/showMessage");
    let path = std::path::Path::new(message["message"].as_str().unwrap().strip_prefix("Cyclens wrote ").unwrap());
    assert!(path.is_file());
    client.close_input();
    client.exit_code();
    assert!(!path.exists());
}

#[test]
fn each_request_in_a_burst_of_typing_answers_for_the_text_before_it() {
    let mut client = Client::start();
    let function =
        |label: usize| format!("define void @f() {{\n  br label %v{label}\nv{label}:\n  br label %v{label}\n}}\n");
    let uri = client.open("a.ll", &function(0));
    let type_and_ask = |label| {
        client.replace(&uri, &function(label - 1), &function(label));
        let position = json!({"line": 2, "character": 0});
        (label, client.send_request("textDocument/hover", json!({"textDocument": {"uri": uri}, "position": position})))
    };
    for (label, id) in (1..200).map(type_and_ask).collect::<Vec<_>>() {
        let hover = client.response(id);
        assert!(hover["result"]["contents"]["value"].as_str().unwrap().contains(&format!("`%v{label}`")), "{hover}");
    }
    client.diagnostics(&uri);
    let versions = client.received.iter().filter_map(|message| message["params"]["version"].as_u64());
    assert!(versions.is_sorted());
}

#[test]
fn edited_buffers_answer_like_fresh_ones() {
    const TYPED: [&str; 12] =
        ["", "\n", "\r\n", "{", "}", "\"", "%b1", "^b2:", "😀", " br label %b1\n", "\n// -----\n", "@"];
    let mut rng = fastrand::Rng::with_seed(7);
    let mut client = Client::start();
    for round in 0..30 {
        let function = |n| {
            let cfg = Cfg::random(&mut rng, 8);
            if round % 2 == 0 { cfg.to_llvm(&format!("f{n}")) } else { cfg.to_mlir(&format!("f{n}")) }
        };
        let (name, text) = (["a.ll", "a.mlir"][round % 2], (0..5).map(function).collect::<String>());
        let uri = client.open(name, &text);
        for _ in 0..rng.usize(1..12) {
            let text = client.text(&uri);
            let boundary = |offset| {
                let offset = text.floor_char_boundary(offset);
                offset - usize::from(text[..offset].ends_with('\r'))
            };
            let start = rng.usize(..=text.len());
            let bytes = boundary(start)..boundary(start + [0, 1, 40][rng.usize(..3)]);
            client.edit(&uri, bytes, TYPED[rng.usize(..TYPED.len())]);
            if rng.bool() {
                client.diagnostics(&uri);
            }
        }
        let (edited, text) = ((client.diagnostics(&uri), client.lenses(&uri)), client.text(&uri).to_owned());
        client.close(&uri);
        client.open(name, &text);
        assert_eq!((client.diagnostics(&uri), client.lenses(&uri)), edited, "{text}");
    }
}

#[test]
fn changes_in_one_message_apply_in_order_and_may_replace_the_whole_text() {
    let mut client = Client::start();
    let uri = client.open("a.ll", "");
    let at = |line, character| json!({"line": line, "character": character});
    let changes = json!([
        {"text": "define void @f() {\n}"},
        {"range": {"start": at(0, 999), "end": at(0, 999)}, "text": "\n  br label %abc"},
        {"range": {"start": at(1, 14), "end": at(1, 13)}, "text": "é"},
        {"range": {"start": at(50, 0), "end": at(60, 0)}, "text": "\n"},
        {"range": {"start": at(1, 13), "end": at(1, 14)}, "text": "X"},
    ]);
    client.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": uri, "version": 9}, "contentChanges": changes}),
    );
    let published = client.wait_for(|message| message["params"]["version"] == 9);
    let diagnostics = published["params"]["diagnostics"].as_array().unwrap();
    assert!(diagnostics.len() == 1 && diagnostics[0]["message"].as_str().unwrap().contains("%aXc"), "{published}");
}

#[test]
fn half_a_surrogate_pair_is_one_column() {
    let mut client = Client::start();
    client.send_body(
        br#"{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": {"uri": "file:///a.ll", "version": 1,
            "languageId": "llvm", "text": "define void @\"\ud83d\\ud83d\ud83d\ude00\udc00\"() { br label %x }"}}}"#,
    );
    let diagnostic = &client.wait_for_method("textDocument/publishDiagnostics")["diagnostics"][0];
    assert_eq!(diagnostic["range"]["start"], json!({"line": 0, "character": 39}));
}

#[test]
fn closing_clears_the_diagnostics_and_forgets_the_document() {
    let mut client = Client::start();
    let uri = client.open("a.ll", &example("irreducible.ll"));
    client.diagnostics(&uri);
    client.close(&uri);
    client.wait_for(|message| message["params"] == json!({"uri": uri, "diagnostics": []}));
    let error = client.request_error("textDocument/codeLens", json!({"textDocument": {"uri": uri}}));
    assert_eq!(error["message"], format!("{uri} is not open"));
}

#[test]
fn diagnostics_stop_at_a_thousand_with_the_most_severe_first() {
    let hints = (0..1200).map(|n| format!("define void @f{n}() {{\n  ret void\nlost:\n  ret void\n}}\n"));
    let mut client = Client::start();
    let uri = client.open("a.ll", &(hints.collect::<String>() + "define void @g() {\n  br label %x\n}\n"));
    let diagnostics = client.diagnostics(&uri);
    assert_eq!((diagnostics.len(), &codes(&diagnostics)[..2]), (1001, &["undefined-name", "unreachable-block"][..]));
    assert_eq!(diagnostics[1]["tags"], json!([1]));
    assert!(diagnostics[1000]["message"].as_str().unwrap().starts_with("201 more findings"));
}

#[test]
fn settings_apply_at_the_start_and_live() {
    let mut client = Client::with_settings(json!({"rules": {"irreducible-cycle": "error"}}));
    let uri = client.open("a.ll", &example("irreducible.ll"));
    assert_eq!(severities(&mut client, &uri), [1]);
    for (settings, expected) in [
        (json!({"cyclens": {"rules": {"irreducible-cycle": "hint"}}}), &[4][..]),
        (json!({"cyclens.rules": {"irreducible-cycle": "off"}}), &[]),
        (json!({"rules": []}), &[2]),
        (json!({"cyclens": {}}), &[1]),
    ] {
        change_settings(&mut client, settings);
        assert_eq!(severities(&mut client, &uri), expected);
        client.wait_for_method("workspace/codeLens/refresh");
        client.wait_for_method("workspace/inlayHint/refresh");
    }
}

#[test]
fn settings_are_pulled_from_a_client_that_sends_none() {
    let mut capabilities = lsp::capabilities();
    capabilities["workspace"]["configuration"] = json!(true);
    let mut client = Client::initialize(capabilities, Value::Null);
    assert_eq!(client.wait_for_method("workspace/configuration"), json!({"items": [{"section": "cyclens"}]}));
    let uri = client.open("a.mlir", "func.func @f() {\n  hw.repeat {\n    hw.yield\n  }\n  return\n}\n");
    assert_eq!(client.lenses(&uri).len(), 0);
    client.configuration = json!({"loopOps": ["hw.repeat"]});
    change_settings(&mut client, Value::Null);
    client.wait_for_method("workspace/codeLens/refresh");
    assert_eq!(client.lenses(&uri).len(), 1);
}

#[test]
fn a_wrong_setting_is_named_and_costs_only_itself() {
    let rules = json!({"endless": "off", "endless-cycle": "error"});
    let mut client =
        Client::with_settings(json!({"rules": rules, "split": {"by": "size"}, "loopOps": 3, "llvmVersion": 22}));
    for problem in
        ["cyclens.rules is wrong: there is no rule `endless`", "cyclens.split.by is wrong: `size`", "cyclens.loopOps"]
    {
        client.wait_for(|message| message["params"]["message"].as_str().is_some_and(|text| text.contains(problem)));
    }
    let uri = client.open("a.mlir", &example("ring.mlir"));
    assert_eq!(severities(&mut client, &uri), [1]);
}

#[test]
fn a_long_first_load_reports_progress_and_holds_up_nothing_else() {
    let mut client = Client::start();
    let large = client.open("large.ll", &large_text());
    let waiting = client.send_request("textDocument/codeLens", json!({"textDocument": {"uri": large}}));
    client.notify("$/cancelRequest", json!({"id": waiting}));
    assert_eq!(client.response(waiting)["error"]["code"], REQUEST_CANCELLED);

    let small = client.open("small.ll", &example("irreducible.ll"));
    assert!(!client.lenses(&small).is_empty());
    assert_eq!(codes(&client.diagnostics(&large)), ["irreducible-cycle"]);
    let token = client.wait_for_method("window/workDoneProgress/create")["token"].clone();
    for kind in ["begin", "end"] {
        client.wait_for(|message| message["params"]["token"] == token && message["params"]["value"]["kind"] == kind);
    }
}
