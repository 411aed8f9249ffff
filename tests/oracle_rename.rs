//! After random renames, LLVM's and MLIR's own tools still accept the text, and it still means the same.

use fastrand::Rng;
use serde_json::json;

use crate::support::cfg::Cfg;
use crate::support::lsp::Client;
use crate::support::tools::{llvm, mlir_opt};

const RENAMES_PER_FILE: usize = 30;

/// The examples, the files of every kind of name, and generated functions, named and numbered.
fn inputs(rng: &mut Rng) -> Vec<(String, String)> {
    let mut inputs = crate::support::examples();
    for round in 0..2 {
        let graphs = [Cfg::random(rng, 10), Cfg::random(rng, 10)];
        let named = graphs[0].to_llvm("f") + &graphs[1].to_llvm("g");
        inputs.extend([
            (format!("names{round}.ll"), include_str!("inputs/names.ll").to_owned()),
            (format!("names{round}.mlir"), include_str!("inputs/names.mlir").to_owned()),
            (format!("numbered{round}.ll"), printed("a.ll", &named)),
            (format!("named{round}.ll"), named),
            (format!("named{round}.mlir"), graphs[0].to_mlir("f") + &graphs[1].to_mlir("g")),
        ]);
    }
    inputs
}

/// The text as its tool prints it, with no names for values, blocks or aliases. Panics if the tool refuses it.
fn printed(name: &str, text: &str) -> String {
    if name.ends_with(".mlir") {
        return mlir_opt(22).arg("--allow-unregistered-dialect").stdin(text).run().expect_success().stdout;
    }
    llvm("llvm-as").args(["-", "--disable-output"]).stdin(text).run().expect_success();
    llvm("opt").args(["-S", "-passes=strip"]).stdin(text).run().expect_success().stdout
}

/// Renames names that start with one of `sigils`, to fresh, awkward and taken names. Counts those not refused.
fn rename_at_random(client: &mut Client, uri: &str, sigils: &[char], rng: &mut Rng) -> usize {
    let rename = |round: &usize| {
        let text = client.text(uri);
        let places: Vec<usize> = text.match_indices(sigils).map(|(at, _)| at + 1).collect();
        let (place, other) = (*rng.choice(&places).unwrap(), *rng.choice(&places).unwrap());
        let taken: String = text[other..].chars().take_while(|c| c.is_alphanumeric() || "._".contains(*c)).collect();
        let number = rng.u32(..50_000);
        let names = [format!("n{round}"), format!("x.{round}-$"), format!("{round} \"é\\"), number.to_string(), taken];
        let params = json!({"textDocument": {"uri": uri}, "position": client.position(uri, place), "newName": rng.choice(names)});
        let request = client.send_request("textDocument/rename", params);
        let response = client.response(request);
        if response["error"].is_null() {
            client.apply(uri, &response["result"]["changes"][uri]);
        } else {
            assert_eq!(response["error"]["code"], -32803, "{response}");
        }
        response["error"].is_null()
    };
    (0..RENAMES_PER_FILE).filter(rename).count()
}

#[test]
fn renamed_files_are_still_accepted() {
    let (mut rng, mut client) = (Rng::with_seed(1), Client::start());
    for (name, text) in inputs(&mut rng) {
        let uri = client.open(&name, &text);
        let renamed = rename_at_random(&mut client, &uri, &['%', '@', '^', '#', '!', '$'], &mut rng);
        assert!(renamed >= 3, "{name}: {renamed} renames");
        printed(&name, client.text(&uri));
    }
}

#[test]
fn renamed_values_and_blocks_mean_the_same() {
    let (mut rng, mut client) = (Rng::with_seed(2), Client::start());
    for (name, text) in inputs(&mut rng) {
        let uri = client.open(&name, &text);
        let renamed = rename_at_random(&mut client, &uri, &['%', '^'], &mut rng);
        assert!(renamed >= 3, "{name}: {renamed} renames");
        assert_eq!(printed(&name, client.text(&uri)), printed(&name, &text), "{}", client.text(&uri));
    }
}
