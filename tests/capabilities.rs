//! The server takes any client's `initialize`, and sends only what that client advertised.

use serde_json::{Value, json};

use crate::support::example;
use crate::support::lsp::Client;

const DEAD_BLOCK: &str =
    "define void @f(i1 %flag) {\n  br i1 %flog, label %a, label %a\na:\n  ret void\ndead:\n  ret void\n}\n";

fn client(text_document: Value) -> Client {
    Client::initialize(json!({"textDocument": text_document}), Value::Null)
}

#[test]
fn unknown_values_in_initialize_cost_only_themselves() {
    let capabilities = json!({
        "general": {"positionEncodings": ["utf-7", "utf-8"], "markdown": {}},
        "textDocument": {
            "completion": {"completionItem": {"documentationFormat": ["rst"]}, "insertTextMode": 9},
            "foldingRange": {"foldingRangeKind": {"valueSet": ["custom"]}, "rangeLimit": 1u64 << 40},
            "hover": {"contentFormat": ["asciidoc", "markdown"]},
            "semanticTokens": {"requests": {"range": {}}, "formats": ["absolute"]},
            "signatureHelp": {"signatureInformation": {"documentationFormat": ["html"]}},
        },
        "window": [],
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
    });
    let options = json!({"rules": {"irreducible-cycle": "off"}});
    let params =
        json!({"capabilities": capabilities, "initializationOptions": options, "trace": "compact", "rootUri": ""});
    let mut client = Client::spawn();
    client.initialized = client.request("initialize", params);
    let offers = &client.initialized["capabilities"];
    assert_eq!(
        (&offers["positionEncoding"], &offers["semanticTokensProvider"]["full"]),
        (&json!("utf-8"), &json!(false))
    );
    let uri = client.open("a.ll", &example("irreducible.ll"));
    assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
    assert!(client.hover(&uri, "run:  ").contains('`'));
}

#[test]
fn diagnostics_have_related_places_and_tags_only_for_a_client_that_takes_them() {
    let able = json!({"relatedInformation": true, "tagSupport": {"valueSet": [1, 7]}});
    for (support, expected) in [(able, true), (json!({"tagSupport": {"valueSet": [2]}}), false), (Value::Null, false)] {
        let mut client = client(json!({"publishDiagnostics": support}));
        let uri = client.open("a.ll", &(example("irreducible.ll") + DEAD_BLOCK.replace("flog", "flag").as_str()));
        let found = client.diagnostics(&uri);
        let is_sent = |field| found.iter().any(|found| found.get(field).is_some());
        assert_eq!((found.len(), is_sent("relatedInformation"), is_sent("tags")), (2, expected, expected));
    }
}

#[test]
fn a_hover_has_the_first_format_that_both_sides_know() {
    let cases = [
        (Value::Null, "plaintext"),
        (json!(["rst"]), "plaintext"),
        (json!(["plaintext", "markdown"]), "plaintext"),
        (json!(["rst", "markdown", "plaintext"]), "markdown"),
    ];
    for (formats, expected) in cases {
        let mut client = client(json!({"hover": {"contentFormat": formats}}));
        let uri = client.open("a.ll", &example("irreducible.ll"));
        assert_eq!(
            client.ask("hover", &uri, json!({"position": client.at(&uri, "run:  ")}))["contents"]["kind"],
            expected
        );
    }
}

#[test]
fn a_code_action_has_only_what_the_client_can_use() {
    let actions = |support: Value| {
        let mut client = client(json!({"codeAction": support}));
        let uri = client.open("a.ll", DEAD_BLOCK);
        let at = client.at(&uri, "%flog");
        client.ask("codeAction", &uri, json!({"range": {"start": at, "end": at}, "context": {"diagnostics": []}}))
    };
    let literals = json!({"codeActionKind": {"valueSet": ["quickfix"]}});
    assert_eq!(
        actions(json!({"codeActionLiteralSupport": literals, "isPreferredSupport": true}))[0]["isPreferred"],
        true
    );
    let plain = actions(json!({"codeActionLiteralSupport": literals}));
    assert!(plain[0]["edit"].is_object() && plain[0].get("isPreferred").is_none(), "{plain}");
    assert_eq!(actions(Value::Null), json!([]), "a bare command would need workspace/applyEdit");
}

#[test]
fn token_modifiers_and_completion_kinds_are_those_that_the_client_lists() {
    let tokens = json!({"tokenTypes": ["variable"], "tokenModifiers": ["static"]});
    let mut client = client(json!({"semanticTokens": tokens, "completion": {"completionItemKind": {"valueSet": [3]}}}));
    assert_eq!(client.initialized["capabilities"]["semanticTokensProvider"]["legend"], tokens);
    let uri = client.open("a.ll", "@g = global ptr @f\ndeclare void @f()\n");
    assert_eq!(client.ask("semanticTokens/full", &uri, json!({}))["data"].as_array().unwrap()[..5], [0, 0, 2, 0, 1]);
    let found = client.ask("completion", &uri, json!({"position": client.at(&uri, "f\n")}));
    let kind = |label| &found["items"].as_array().unwrap().iter().find(|item| item["label"] == label).unwrap()["kind"];
    assert_eq!((kind("@f"), kind("@g")), (&json!(3), &Value::Null));
}
