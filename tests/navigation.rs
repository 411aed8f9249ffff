//! Navigation and editing, as an editor asks for them.

use serde_json::{Value, json};

use crate::support::lsp::{Client, capabilities};

const LLVM: &str = include_str!("inputs/names.ll");
const MLIR: &str = include_str!("inputs/names.mlir");
const BROKEN: [(&str, &str, &str); 2] = [
    ("names.ll", "define void @half( {\n  br i1 ; é😀\n", LLVM),
    ("names.mlir", "func.func @half( {\n  acme.unknown \"é😀\n// -----\n", MLIR),
];

fn ask_at(client: &mut Client, method: &str, uri: &str, needle: &str) -> Value {
    let params =
        json!({"position": client.at(uri, needle), "context": {"includeDeclaration": false, "triggerKind": 1}});
    client.ask(method, uri, params)
}

fn strings(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap().to_owned()).collect()
}

fn everything(client: &Client, uri: &str) -> Value {
    json!({"range": {"start": client.position(uri, 0), "end": client.position(uri, client.text(uri).len())}})
}

#[test]
fn labels_are_found_below_a_syntax_error() {
    let mut client = Client::start();
    for ((name, junk, text), (used, defined, uses)) in
        BROKEN.into_iter().zip([("%last]", "last:", 4), ("^bb1(%1", "^bb1(%2", 2)])
    {
        let uri = client.open(name, &format!("{junk}{text}"));
        assert_eq!(ask_at(&mut client, "definition", &uri, used)["range"]["start"], client.at(&uri, defined));
        assert_eq!(ask_at(&mut client, "references", &uri, used).as_array().unwrap().len(), uses);
        let highlights = ask_at(&mut client, "documentHighlight", &uri, used);
        let written: Vec<_> = highlights.as_array().unwrap().iter().filter(|it| it["kind"] == 3).collect();
        assert_eq!(written.iter().map(|it| &it["range"]["start"]).collect::<Vec<_>>(), [&client.at(&uri, defined)]);
        let hints = client.ask("inlayHint", &uri, everything(&client, &uri));
        assert_eq!(strings(&hints, "label").last().unwrap(), "depth 1, header, latch, exiting");
    }
}

#[test]
fn the_outline_is_a_tree_or_a_list_as_the_client_can_take() {
    let mut client = Client::start();
    let uri = client.open("names.mlir", MLIR);
    let outer = &client.ask("documentSymbol", &uri, json!({}))[2];
    assert_eq!(strings(&outer["children"], "name"), ["@inner", "@generic", "@twice", "@sum"]);
    assert_eq!(strings(&outer["children"][3]["children"], "name"), ["^bb1", "^done"]);

    let mut plain = Client::initialize(json!({}), Value::Null);
    let uri = plain.open("names.mlir", MLIR);
    let list = plain.ask("documentSymbol", &uri, json!({}));
    assert_eq!((&list[4]["name"], &list[4]["containerName"]), (&json!("@twice"), &json!("@inner")));
}

#[test]
fn workspace_symbols_come_from_every_open_document() {
    let mut client = Client::start();
    let uris = [client.open("names.ll", LLVM), client.open("names.mlir", MLIR)];
    let found = client.request("workspace/symbol", json!({"query": "um"}));
    assert_eq!(strings(&found, "name"), ["@sum", "@jump"]);
    assert_eq!([1, 0].map(|index| found[index]["location"]["uri"].as_str().unwrap()), uris);
}

#[test]
fn folding_keeps_to_the_clients_limit() {
    let lines = |capabilities: Value| {
        let mut client = Client::initialize(capabilities, Value::Null);
        let uri = client.open("a.ll", "define void @f() {\na:\n  br label %b\nb:\n  ret void\n}\n");
        client.ask("foldingRange", &uri, json!({}))
    };
    let fold = |start: u32, end: u32| json!({"startLine": start, "endLine": end});
    assert_eq!(lines(capabilities()), json!([fold(0, 4), fold(1, 2), fold(3, 4)]));
    assert_eq!(lines(json!({"textDocument": {"foldingRange": {"rangeLimit": 2}}})), json!([fold(0, 4)]));
}

#[test]
fn the_call_hierarchy_survives_an_edit_and_marks_recursion() {
    let mut client = Client::start();
    let uri = client.open("names.ll", LLVM);
    let item = ask_at(&mut client, "prepareCallHierarchy", &uri, "@jump")[0].take();
    assert_eq!(item["detail"], "recursive, 1 cycle");
    client.edit(&uri, 0..0, "\n\n\n");
    let incoming = client.request("callHierarchy/incomingCalls", json!({"item": item}));
    assert_eq!(incoming[0]["from"]["name"], "@\"odd name\"");
    assert_eq!(incoming[0]["fromRanges"][0]["start"], client.at(&uri, "@jump(ptr %3"));
    assert_eq!(client.request("callHierarchy/outgoingCalls", json!({"item": item}))[0]["to"]["detail"], "recursive");
}

#[test]
fn rename_is_prepared_applied_or_refused_with_a_reason() {
    let mut client = Client::start();
    let uri = client.open("a.ll", "@\"é😀\" = global ptr @b\r\n@b = global ptr @\"é😀\"\r\n");
    assert_eq!(ask_at(&mut client, "prepareRename", &uri, "@b")["placeholder"], "b");
    let position = client.at(&uri, "@b");
    let params = |name: &str| json!({"textDocument": {"uri": uri}, "position": position, "newName": name});
    let refusal = client.request_error("textDocument/rename", params("é😀"));
    assert!(refusal["message"].as_str().unwrap().starts_with("@\"é😀\" is taken"), "{refusal}");
    let edit = client.request("textDocument/rename", params("b c"));
    client.apply(&uri, &edit["changes"][&uri]);
    assert_eq!(client.text(&uri), "@\"é😀\" = global ptr @\"b c\"\r\n@\"b c\" = global ptr @\"é😀\"\r\n");
}

#[test]
fn a_completion_replaces_what_is_typed_with_its_sigil() {
    let mut client = Client::start();
    let uri = client.open("a.ll", "define void @f() {\n  br label %lo\nloop:\n  br label %loop\n}\n");
    let list = ask_at(&mut client, "completion", &uri, "\nloop:");
    client.apply(&uri, &json!([list["items"][0]["textEdit"]]));
    assert!(client.text(&uri).contains("{\n  br label %loop\nloop:"), "{list}");
}

#[test]
fn semantic_tokens_use_the_types_that_the_client_knows() {
    let tokens = |support: Value, method: &str| {
        let mut client = Client::initialize(json!({"textDocument": {"semanticTokens": support}}), Value::Null);
        let uri = client.open("a.ll", "; é\ndefine void @\"😀\"() {\nb: ret void }");
        let provider = client.initialized["capabilities"]["semanticTokensProvider"].clone();
        let data: Vec<usize> =
            serde_json::from_value(client.ask(method, &uri, everything(&client, &uri))["data"].take()).unwrap();
        let show = |it: &[usize]| {
            format!("{},{},{} {}", it[0], it[1], it[2], provider["legend"]["tokenTypes"][it[3]].as_str().unwrap())
        };
        (provider["full"] == true, data.chunks(5).map(show).collect::<Vec<_>>().join("; "))
    };
    let support = |requests: Value, types: &[&str]| json!({"requests": requests, "tokenTypes": types, "tokenModifiers": [], "formats": ["relative"]});
    assert_eq!(
        tokens(support(json!({"full": true}), &["comment", "function", "enumMember"]), "semanticTokens/full"),
        (true, "0,0,3 comment; 1,12,5 function; 1,0,1 enumMember".to_owned())
    );
    assert_eq!(
        tokens(support(json!({"full": true, "range": true}), &["keyword", "label"]), "semanticTokens/range"),
        (false, "1,0,6 keyword; 1,0,1 label; 0,3,3 keyword".to_owned())
    );
}

#[test]
fn edits_name_their_version_and_hovers_are_plain_where_the_client_asks() {
    let capabilities = json!({
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {"hover": {"contentFormat": ["plaintext"]}},
    });
    let mut client = Client::initialize(capabilities, Value::Null);
    let uri = client.open("a.ll", "define void @f() {\n  br label %\"**a\"\n\"**a\":\n  br label %\"**a\"\n}\n");
    let hover = client.hover(&uri, "\"**a\":");
    assert!(hover.starts_with("Block %\"**a\" is in 1 cycle\n- depth 1, reducible"), "{hover}");
    let position = client.at(&uri, "@f");
    let edit = client.ask("rename", &uri, json!({"position": position, "newName": "g"}));
    assert_eq!(edit["documentChanges"][0]["textDocument"], json!({"uri": uri, "version": 1}));
    assert_eq!(edit["documentChanges"][0]["edits"][0]["newText"], "@g");
}
