//! The user's own verifier: the setting `verifier`, and `check --verifier`.

use serde_json::{Value, json};

use crate::support::binary::cyclens;
use crate::support::lsp::Client;
use crate::support::process::Process;
use crate::support::{Scratch, tools};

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

/// The line, the code and the first line of each finding.
fn check(text: &str, verifier: &str) -> Vec<String> {
    let found =
        cyclens(&["check", "-", "--format", "json", "--verifier", verifier]).stdin(text).run().expect_exit(1).json();
    let show = |it: &Value| {
        let [code, message] = ["code", "message"].map(|key| it[key].as_str().unwrap().lines().next().unwrap());
        format!("{} {}", it["start"]["line"], if code == "verifier" { message } else { code })
    };
    found.as_array().unwrap().iter().map(show).collect()
}

const NOT_IMMEDIATE: &str = "define void @f(i1 %c) {\n  call i8 @llvm.ctlz.i8(i8 1, i1 %c)\n  ret void\n}\n";

#[test]
fn a_message_shows_from_the_save_to_the_next_edit() {
    let mut client = client_with(&tool("llvm-as"));
    let (uri, found) =
        verify(&mut client, "a.ll", "\u{feff}!\\41 = !{!0}\r; é\r!0 = !DIFile(filename: \"é😀\", folder: \"\")\r");
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!(client.text_in(&uri, &found[0]["range"]), "folder:");
    assert_eq!((&found[0]["severity"], &found[0]["message"]), (&json!(1), &json!("invalid field 'folder'")));
    assert!(found[0]["source"].as_str().unwrap().starts_with("llvm-as"));
    client.replace(&uri, "folder", "directory");
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
    save(&mut client, &uri);
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
}

#[test]
fn each_language_has_its_own_command_and_messages_outlast_other_settings() {
    let verifier = json!({"llvm": tool("llvm-as"), "mlir": tool("mlir-opt")});
    let mut client = Client::with_settings(json!({"verifier": verifier}));
    let (_, found) =
        verify(&mut client, "a.mlir", "func.func @f(%a: i32) {\n  %x = arith.addi %a, %a : i64\n  return\n}\n");
    assert_eq!(found[0]["relatedInformation"][0]["message"], "prior use here");
    let (uri, found) = verify(&mut client, "a.ll", NOT_IMMEDIATE);
    assert_eq!(client.text_in(&uri, &found[0]["range"]), "call i8 @llvm.ctlz.i8(i8 1, i1 %c)");
    for (settings, expected) in [(json!({"llvmVersion": 19}), found), (json!({"verifier": ""}), Vec::new())] {
        client.received.clear();
        client.notify("workspace/didChangeConfiguration", json!({"settings": {"cyclens": settings}}));
        client.wait_for(|message| {
            message["params"]["uri"] == uri.as_str() && message["params"]["diagnostics"] == json!(expected)
        });
    }
}

#[test]
fn a_quoted_instruction_is_found_however_it_is_typed_and_wherever_else_it_stands() {
    let text = "\
define void @same(i1 %c) {
  musttail call void @same(i1 true)
  ret void
}
define void @other(ptr %c) {
  musttail call void @same(i1 true)
  ret void
}
define void @spaced(i1 %c) {
  call i32  @llvm.ctlz.i32( i32 u0x10 , ; a comment
                            i1 %\"c\" ) nounwind
  ret void
}
@zero = common global i32 1
";
    for version in [19, 22] {
        let expected = [
            "6 cannot guarantee tail call due to mismatched parameter types",
            "10 immarg operand has non-immediate parameter",
            "14 'common' global must have a zero initializer!",
        ];
        assert_eq!(check(text, &format!("llvm='{}'", tools::find("llvm-as", version).display())), expected);
    }
}

#[test]
fn messages_on_chunks_land_on_their_lines_and_repeat_no_finding() {
    let chunk = "func.func @f(%a: i32) {\n  %x = arith.addi %a, %a : i64\n  return\n}\n\n// -----\n";
    let text = format!("{chunk}{chunk}func.func @g() {{\n  cf.br ^gone\n}}\n");
    for version in [19, 22] {
        let found = check(&text, &format!("'{}' --split-input-file", tools::find("mlir-opt", version).display()));
        let starts: Vec<&str> = found.iter().map(|found| &found[..14]).collect();
        assert_eq!(starts, ["2 use of value", "8 use of value", "14 undefined-n"]);
    }
}

#[test]
fn a_fault_that_the_verifier_reports_elsewhere_is_not_doubled() {
    let cases = [
        ("a:\n  %x = add i8 1, 1\n  %y = add i8 %x, 1\n  ; on\n", "missing-terminator"),
        ("a:\n  br i1 true, label %a, label %b\nb:\n  ret void", "branch-to-entry"),
        ("  %y = add i8 %x, 1\n  %x = add i8 1, 1\n  ret void", "use-not-dominated"),
        ("a:\n  br label %b\nb:\n  %x = phi i8 [ 0, %a ], [ 1, %b ]\n  ret void", "phi-mismatch"),
    ];
    for (body, code) in cases {
        let found = check(&format!("define void @f() {{\n{body}\n}}\n"), &tool("llvm-as"));
        assert!(matches!(&found[..], [only] if only.ends_with(code)), "{found:?}");
    }
}

#[test]
fn a_lost_brace_or_an_empty_block_is_told_once() {
    let cases = [
        ("llvm-as", "define void @f() {\n  ret void\n\ndefine void @g() {\n  ret void\n}\n", "1 syntax-error"),
        ("llvm-as", "!0 = !{}\n!0 = !{}\n\n!1 = !{}\n", "2 duplicate-name"),
        ("mlir-opt", "func.func @f() {\n  cf.br ^b\n^a:\n  return\n^b:\n}\n", "5 missing-terminator"),
    ];
    for (verifier, text, expected) in cases {
        assert_eq!(check(text, &tool(verifier)), [expected]);
    }
}

#[test]
fn check_tells_a_broken_command_from_a_broken_text() {
    let flag = format!("{} --no-such-flag", tool("llvm-as"));
    let cases = [
        ("no-such-verifier", "No such file"),
        (&flag, "--no-such-flag"),
        ("rust=rustc", "`rust` is not"),
        ("'a", "quote"),
    ];
    for (verifier, cause) in cases {
        let run = cyclens(&["check", "-", "--verifier", verifier]).stdin(NOT_IMMEDIATE).run().expect_exit(2);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
    cyclens(&["check", "-", "--verifier", "mlir=false"]).stdin(NOT_IMMEDIATE).run().expect_success();
}

#[test]
fn errors_are_hints_in_a_test_that_is_meant_to_fail() {
    let check = cyclens(&["check", "-", "--format", "json", "--verifier", &tool("llvm-as")]);
    let found = check.stdin(format!("; RUN: not llvm-as %s\n{NOT_IMMEDIATE}")).run().expect_success().json();
    assert_eq!((&found[0]["code"], &found[0]["severity"]), (&json!("verifier"), &json!("hint")));
}

#[test]
fn saving_many_files_runs_few_verifiers_at_once() {
    let scratch = Scratch::new();
    let script = "cd \"$0\"; mkdir $$; sleep 0.05; echo \"<stdin>:1:1: remark: $(ls | wc -l)\" >&2; rmdir $$";
    let mut client = client_with(&format!("sh -c '{script}' {}", scratch.path().display()));
    let uris: Vec<String> = (0..12).map(|index| client.open(&format!("{index}.ll"), "")).collect();
    uris.iter().for_each(|uri| client.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}})));
    for uri in uris {
        let published = client.wait_for(|it| it["params"]["uri"] == uri && it["params"]["diagnostics"][0].is_object());
        let running: u32 = published["params"]["diagnostics"][0]["message"].as_str().unwrap().parse().unwrap();
        assert!((1..=2).contains(&running), "{running}");
    }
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
fn a_wrappers_child_is_stopped_by_an_edit_by_exit_and_by_a_signal() {
    for stop in [
        |client: &mut Client, uri: &str| client.edit(uri, 0..0, "\n"),
        |client: &mut Client, _: &str| client.close_input(),
        |client: &mut Client, _: &str| {
            _ = Process::new("sh").arg("-c").arg(format!("kill {}", client.process_id())).run()
        },
    ] {
        // Opening the pipe waits for the verifier to start, and reading it waits for the verifier to end.
        let scratch = Scratch::new();
        let pipe = scratch.path().join("pipe");
        Process::new("mkfifo").arg(&pipe).run().expect_success();
        let mut client =
            client_with(&format!("bash -c '(exec 3>{0}; read -t 20 <>{0}; echo survived >&3) & wait'", pipe.display()));
        let uri = client.open("a.ll", "");
        save(&mut client, &uri);
        let running = std::fs::File::open(&pipe).unwrap();
        stop(&mut client, &uri);
        assert_eq!(std::io::read_to_string(running).unwrap(), "");
    }
}
