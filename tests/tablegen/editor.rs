//! TableGen over the protocol.

use serde_json::{Value, json};

use super::{GO_DOWN, GO_UP, OPS};
use crate::support::lsp::{Client, read_uri};
use crate::support::{Scratch, example};

fn open(client: &mut Client, scratch: &Scratch, name: &str, text: &str) -> String {
    let uri = format!("file://{}", scratch.write(name, text).display());
    client.open_uri(&uri, "tablegen", text);
    uri
}

/// Another file can change a document's diagnostics though its version stays.
fn await_findings(client: &mut Client, uri: &str, count: usize) {
    client.wait_for(|it| {
        it["params"]["uri"] == uri && it["params"]["diagnostics"].as_array().is_some_and(|it| it.len() == count)
    });
    client.received.clear();
}

#[test]
fn each_pattern_of_a_ring_has_the_finding_a_hover_and_lenses() {
    let (mut client, scratch) = (Client::start(), Scratch::new());
    let uri = open(&mut client, &scratch, "patterns.td", &example("patterns.td"));
    let found = client.diagnostics(&uri);
    let text_in = |range: &Value| client.text_in(&uri, range);
    let marks =
        found.iter().map(|it| (text_in(&it["range"]), text_in(&it["relatedInformation"][0]["location"]["range"])));
    assert_eq!(Vec::from_iter(marks), [("DivideByInverse", "FuseInverse"), ("FuseInverse", "DivideByInverse")]);

    let hover = client.hover(&uri, "SortOperands");
    for part in
        ["with benefit 1", "(Calc_PlusOp $y, $x)", "followed by `SortOperands`", "Only the constraint IsOutOfOrder"]
    {
        assert!(hover.contains(part), "{part} in {hover}");
    }
    let lenses = client.lenses(&uri);
    let titles: Vec<_> = lenses.iter().map(|lens| &lens["command"]["title"]).skip(2).collect();
    assert_eq!(titles, ["Ring of 2 patterns: loops", "Show example", "Ring of 1 pattern: guarded by IsOutOfOrder"]);
    let shown = client.request("workspace/executeCommand", lenses[1]["command"].clone());
    assert!(read_uri(&shown).contains("\"calc.divide\"(%a, %b)"));
    let at = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": 0}});
    let graph = client.request("cyclens/graph", at);
    assert_eq!([&graph["cycles"][0]["kind"], &graph["cycles"][1]["kind"]], ["loops", "guarded"]);

    client.replace(&uri, "(Calc_DivideOp $x, $y)>;", "(Calc_DivideOp $x,");
    assert_eq!(client.diagnostics(&uri), [""; 0]);
    assert_eq!(client.ask("foldingRange", &uri, json!({})), Value::Null);
    assert_eq!(client.ask("semanticTokens/full", &uri, json!({}))["data"], json!([]));
}

#[test]
fn definitions_and_edits_reach_across_includes() {
    let scratch = Scratch::new();
    let included = format!("{OPS}{GO_UP}");
    let path = scratch.write("elsewhere/Up.td", &included);
    let mut client = Client::with_settings(json!({"includeDirs": [path.parent()]}));
    let uri = open(
        &mut client,
        &scratch,
        "lib/Folds.td",
        &format!("include \"Up.td\"\nmulticlass M {{ def A; }}\n{GO_DOWN}"),
    );
    await_findings(&mut client, &uri, 1);
    for (needle, line) in [("Up.td", 0), ("UpOp", 1)] {
        let target = client.ask("definition", &uri, json!({"position": client.at(&uri, needle)}));
        assert_eq!((read_uri(&target["uri"]), &target["range"]["start"]["line"]), (included.clone(), &json!(line)));
    }
    let outline = client.ask("documentSymbol", &uri, json!({}));
    assert_eq!(
        [&outline[0]["children"][0]["name"], &outline[1]["name"], &outline[1]["detail"]],
        ["A", "GoDown", "Pat"]
    );

    let other = open(&mut client, &scratch, "elsewhere/Up.td", &included);
    client.replace(&other, GO_UP, "");
    await_findings(&mut client, &uri, 0);
    client.close(&other);
    await_findings(&mut client, &uri, 1);
    scratch.write("elsewhere/Up.td", OPS);
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": other, "type": 2}]}));
    await_findings(&mut client, &uri, 0);
}
