//! The server's life: it outlives every bad message, and ends when it is told to.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::lsp::Client;

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const NOT_INITIALIZED: i64 = -32002;

fn next_error(client: &mut Client) -> Value {
    client.received.clear();
    client.wait_for(|message| message.get("error").is_some())["error"].take()
}

fn shut_down(mut client: Client) {
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn exit_without_shutdown_fails() {
    let mut client = Client::start();
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn the_server_ends_with_its_clients_process() {
    let editor = Client::start();
    let option = format!("--clientProcessId={}", editor.process_id());
    let mut client =
        Client::spawn_server(Command::new(crate::support::binary::CYCLENS).args(["lsp", "--stdio", &option]));
    assert!(client.request("initialize", json!({"capabilities": {}}))["capabilities"].is_object());
    shut_down(editor);
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn closed_input_ends_the_server_even_inside_a_message() {
    for tail in [&b""[..], b"Content-Le", b"Content-Length: 50\r\n\r\n{"] {
        let mut client = Client::start();
        client.send_raw(tail);
        client.close_input();
        assert_eq!(client.exit_code(), Some(1));
    }
}

#[test]
fn a_client_that_never_waits_still_gets_its_responses() {
    let mut client = Client::spawn();
    let initialize = client.send_request("initialize", json!({"capabilities": {}}));
    let shutdown = client.send_request("shutdown", json!({}));
    client.notify("exit", json!({}));
    assert_eq!(client.exit_code(), Some(0));
    assert!(client.response(initialize)["result"]["capabilities"].is_object());
    assert_eq!(client.response(shutdown).get("result"), Some(&Value::Null));
}

#[test]
fn requests_outside_the_life_cycle_are_refused() {
    let params = json!({"textDocument": {"uri": "file:///a.ll"}});
    assert_eq!(Client::spawn().request_error("textDocument/codeLens", params.clone())["code"], NOT_INITIALIZED);
    let mut client = Client::start();
    client.request("shutdown", Value::Null);
    assert_eq!(client.request_error("textDocument/codeLens", params)["code"], INVALID_REQUEST);
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::start();
    let too_deep = "[".repeat(100_000);
    for (body, code) in [
        (&b"{\"id\": "[..], PARSE_ERROR),
        (b"", PARSE_ERROR),
        (b"\xff\xfe\\", PARSE_ERROR),
        (too_deep.as_bytes(), PARSE_ERROR),
        (b"[]", INVALID_REQUEST),
        (br#"{"id": 900}"#, INVALID_REQUEST),
        (br#"{"id": {}, "method": "shutdown"}"#, INVALID_REQUEST),
        (br#"{"id": 901, "method": "no/such"}"#, METHOD_NOT_FOUND),
        (br#"{"id": 902, "method": "$/noSuch"}"#, METHOD_NOT_FOUND),
        (br#"{"id": 903, "method": "textDocument/hover", "params": 3}"#, INVALID_PARAMS),
    ] {
        client.send_body(body);
        assert_eq!(next_error(&mut client)["code"], code, "{:.80}", String::from_utf8_lossy(body));
    }
    client.send_body(br#"{"id": 77, "result": "nobody asked"}"#);
    shut_down(client);
}

#[test]
fn framing_recovers_from_bad_headers() {
    let mut client = Client::start();
    for frame in [&b"Content-Length: many\r\n\r\n{}"[..], b"Content-Length: 3\r\n\r\n{\"id\": 1}", b"Host: a\r\n\r\n"] {
        client.send_raw(frame);
        assert_eq!(next_error(&mut client)["code"], PARSE_ERROR);
    }
    client.send_raw(b"content-length: 2\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n[]");
    assert_eq!(next_error(&mut client)["code"], INVALID_REQUEST);
    shut_down(client);
}

#[test]
fn a_message_over_the_limit_is_refused_at_once_and_skipped() {
    let mut client = Client::start();
    let mebibyte = vec![b' '; 1 << 20];
    client.send_raw(format!("Content-Length: {}\r\n\r\n", 1025 * mebibyte.len()).as_bytes());
    assert!(next_error(&mut client)["message"].as_str().unwrap().contains("1 GiB"));
    (0..1025).for_each(|_| client.send_raw(&mebibyte));
    shut_down(client);
}
