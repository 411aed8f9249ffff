//! The `verifier` setting: the user's own tool, run on save.

mod support;

use serde_json::{Value, json};
use support::lsp::Client;
use support::process::Process;
use support::{Scratch, tools};

fn client_with(command: &str) -> Client {
    Client::with_settings(json!({"verifier": command}))
}

fn tool(name: &str) -> String {
    format!("'{}'", tools::find(name, 22).display())
}

fn save(client: &mut Client, uri: &str) {
    client.diagnostics(uri);
    client.received.clear();
    client.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
}

fn verify(client: &mut Client, name: &str, text: &str) -> (String, Vec<Value>) {
    let uri = client.open(name, text);
    save(client, &uri);
    let diagnostics = client.diagnostics(&uri);
    (uri, diagnostics)
}

#[test]
fn a_type_error_shows_from_the_save_to_the_next_edit() {
    let mut client = client_with(&tool("llvm-as"));
    let (uri, found) = verify(&mut client, "a.ll", "define i32 @f() {\n  %\"é😀\" = add i32 1, 2.5\n  ret i32 0\n}\n");
    assert_eq!(found.len(), 1);
    assert_eq!(client.text_in(&uri, &found[0]["range"]), "2.5");
    assert_eq!(
        (&found[0]["severity"], &found[0]["message"]),
        (&json!(1), &json!("floating point constant invalid for type"))
    );
    assert!(found[0]["source"].as_str().unwrap().starts_with("llvm-as"));
    client.replace(&uri, "2.5", "2");
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
    save(&mut client, &uri);
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
}

#[test]
fn a_complaint_with_no_line_is_placed_on_the_instruction_that_it_quotes() {
    let mut client = client_with(&tool("llvm-as"));
    let call = "%zeros = call i32 @llvm.ctlz.i32(i32 1, i1 %c)";
    let (uri, found) = verify(&mut client, "a.ll", &format!("define void @f(i1 %c) {{\n  {call}\n  ret void\n}}\n"));
    assert_eq!((found.len(), client.text_in(&uri, &found[0]["range"])), (1, call));
    assert!(found[0]["message"].as_str().unwrap().contains("immarg operand has non-immediate parameter"), "{found:?}");
}

#[test]
fn notes_become_related_and_errors_that_cyclens_has_are_not_doubled() {
    let mut client = client_with(&format!("{} --split-input-file", tool("mlir-opt")));
    let text = "func.func @f(%a: i32) {\n  %x = arith.addi %a, %a : i64\n  return\n}\n// -----\nfunc.func @g() {\n  cf.br ^gone\n}\n";
    let (uri, found) = verify(&mut client, "a.mlir", text);
    assert_eq!(found.iter().map(|found| client.text_in(&uri, &found["range"])).collect::<Vec<_>>(), ["%a", "^gone"]);
    assert_eq!(found[0]["relatedInformation"][0]["message"], "prior use here");
    assert_eq!(found[1]["code"], "undefined-name");
}

#[test]
fn a_failure_that_names_no_place_is_a_warning() {
    let (_, found) = verify(&mut client_with(&format!("{} --no-such-flag", tool("llvm-as"))), "a.ll", "");
    assert!(found[0]["severity"] == 2 && found[0]["message"].as_str().unwrap().contains("--no-such-flag"), "{found:?}");
}

#[test]
fn a_missing_verifier_is_named() {
    let mut client = client_with("no-such-verifier --strict");
    let uri = client.open("a.ll", "");
    save(&mut client, &uri);
    let message = client.wait_for_method("window/showMessage");
    assert!(message["message"].as_str().unwrap().starts_with("The verifier `no-such-verifier` failed: No such file"));
}

#[test]
fn no_shell_sees_the_command() {
    let scratch = Scratch::new();
    let folder = scratch.path().display();
    verify(&mut client_with(&format!("touch '{folder}/a b' {folder}/$HOME;x")), "a.ll", "");
    assert!(scratch.path().join("a b").exists() && scratch.path().join("$HOME;x").exists());
}

#[test]
fn a_running_verifier_is_stopped_by_an_edit_and_by_exit() {
    for stop in [
        |client: &mut Client, uri: &str| client.edit(uri, 0..0, "\n"),
        |client: &mut Client, _: &str| client.close_input(),
    ] {
        // Opening the pipe waits for the verifier to start, and reading it waits for the verifier to end.
        let scratch = Scratch::new();
        let pipe = scratch.path().join("pipe");
        Process::new("mkfifo").arg(&pipe).run().expect_success();
        let mut client =
            client_with(&format!("bash -c 'exec 3>{0}; read -t 20 <>{0}; echo survived >&3'", pipe.display()));
        let uri = client.open("a.ll", "");
        save(&mut client, &uri);
        let running = std::fs::File::open(&pipe).unwrap();
        stop(&mut client, &uri);
        assert_eq!(std::io::read_to_string(running).unwrap(), "");
    }
}
