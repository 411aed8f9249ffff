//! Machine IR, as llc writes and reads it.

use serde_json::{Value, json};

use crate::support::binary::{codes, cyclens};
use crate::support::lsp::Client;
use crate::support::tools::llvm;
use crate::support::{Scratch, example};

fn ask(command: &str, text: &str) -> Value {
    cyclens(&[command, "-", "--format", "json"]).stdin(text).run().json()
}

/// Each cycle's depth, and how many entries and blocks it has.
fn shapes(mir: &str) -> Vec<[usize; 3]> {
    let functions = ask("cycles", mir)["functions"].as_array().unwrap().clone();
    let cycles = functions.iter().flat_map(|function| function["cycles"].as_array().unwrap());
    let count = |list: &Value| list.as_array().unwrap().len();
    cycles.map(|it| [it["depth"].as_u64().unwrap() as usize, count(&it["entries"]), count(&it["blocks"])]).collect()
}

#[test]
fn cycles_are_those_of_llc_with_successors_written_or_inferred() {
    let targets = ["x86_64", "aarch64", "thumbv7", "riscv64", "mips", "s390x"];
    let example = example("irreducible.ll");
    let is_portable = |line: &&str| !line.starts_with("attributes") && !line.starts_with("target");
    let portable: String = example.split_inclusive('\n').filter(is_portable).collect();
    for (target, stop) in targets.into_iter().zip(["finalize-isel", "block-placement"].into_iter().cycle()) {
        let llc = llvm("llc").args([&format!("-mtriple={target}"), "-o", "-"]);
        let writer = llc.clone().arg(format!("-stop-after={stop}")).stdin(&portable);
        let [full, simplified] =
            [writer.clone(), writer.arg("-simplify-mir")].map(|it| it.run().expect_success().stdout);
        let printed =
            llc.args(["-x", "mir", "-run-pass=print-machine-cycles"]).stdin(&simplified).run().expect_success().stderr;
        let blocks = |text: &str| text.split([' ', '(']).filter(|word| word.starts_with("bb.")).count();
        let shape = |line: &str| {
            let (depth, lists) = line.trim().strip_prefix("depth=")?.split_once(':')?;
            Some([depth.parse().ok()?, blocks(lists.split_once(')')?.0), blocks(lists)])
        };
        let mut expected: Vec<[usize; 3]> = printed.lines().filter_map(shape).collect();
        expected.sort_unstable();
        assert!(!expected.is_empty(), "{printed}");
        for text in [full, simplified] {
            let mut found = shapes(&text);
            found.sort_unstable();
            assert_eq!(found, expected, "{target}");
            assert!(ask("check", &text).as_array().unwrap().iter().all(|it| it["severity"] != "error"), "{target}");
        }
    }
}

#[test]
fn both_the_ir_and_the_machine_code_of_a_file_are_checked() {
    let text = example("interpreter.mir");
    let check = |text: String| codes(ask("check", &text).as_array().unwrap()).join(" ");
    assert_eq!(check(text.clone()), "irreducible-cycle");
    assert_eq!(check(format!("\u{feff}{}", text.replace('\n', "\r\n"))), "irreducible-cycle");
    assert_eq!(check(text.replace("[ %code,", "[ %cdoe,")), "undefined-name irreducible-cycle");
    assert_eq!(check(text.replace("%bb.2, %bb.3", "%bb.2, %bb.9")), "undefined-name");
    assert_eq!(check(text.replace("RET64 $eax", "RET64 $eax\n  bb.4:")), "irreducible-cycle unreachable-block");
    for (before, comment) in [("# A byte", "#"), ("---\nname", "#"), ("  bb.1.add", "  ;")] {
        assert_eq!(check(text.replace(before, &format!("{comment} cyclens: allow(irreducible-cycle)\n{before}"))), "");
    }
}

#[test]
fn another_language_is_refused_by_name_and_counted_in_a_folder() {
    let scratch = Scratch::new();
    let rust = scratch.write("main.mir", "// For humans\nfn main() -> () {\n    bb0: {\n        return;\n    }\n}\n");
    let patterns = scratch.write("fold.pdll", "Pattern => erase op<a.b>;\n");
    for (command, path, name) in [("cycles", &rust, "it is rustc's MIR"), ("check", &patterns, "it is PDLL")] {
        let run = cyclens(&[command]).arg(path).run().expect_exit(2);
        assert!(run.stderr.contains(name), "{}", run.stderr);
    }
    let own = scratch.write("own.mir", example("interpreter.mir"));
    let run = cyclens(&["check"]).arg(own.parent().unwrap()).run().expect_success();
    assert_eq!(run.stderr, "note: skipped 1 file in PDLL and 1 file in rustc's MIR\nChecked 1 file: 1 warning.\n");
}

#[test]
fn an_editor_follows_blocks_and_virtual_registers() {
    let (mut client, uri) = (Client::start(), "file:///buffers/interpreter");
    client.open_uri(uri, "llvm-mir", &example("interpreter.mir"));
    assert_eq!(codes(&client.diagnostics(uri)), ["irreducible-cycle"]);
    let titles: Vec<Value> = client.lenses(uri).iter().map(|lens| lens["command"]["title"].clone()).collect();
    assert!(titles.contains(&json!("2 cycles, depth 2, 1 irreducible")), "{titles:?}");

    let (branch, label, register) =
        (client.at(uri, "%bb.2, 7"), client.at(uri, "bb.2.double"), client.at(uri, "%sum, %sum, impl"));
    let hover = client.ask("hover", uri, json!({"position": branch})).to_string();
    assert!(hover.contains("depth 1") && hover.contains("irreducible") && hover.contains("depth 2"), "{hover}");
    assert!(client.ask("definition", uri, json!({"position": branch})).to_string().contains(&label.to_string()));
    let uses = client.ask("references", uri, json!({"position": register, "context": {"includeDeclaration": true}}));
    assert_eq!(uses.as_array().unwrap().len(), 7);
}
