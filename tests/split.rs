//! Splitting, on the command line and in the server, with llvm-split and llvm-as as oracles.

use std::fs;

use serde_json::{Value, json};

use crate::support::binary::cyclens;
use crate::support::kernels::{self, NO_ID};
use crate::support::lsp::Client;
use crate::support::tools::llvm;
use crate::support::{Scratch, example};

/// The functions that a module defines, and the globals that it has, sorted.
fn symbols(text: &str) -> [Vec<String>; 2] {
    let name = |line: &str| line.split('@').nth(1).unwrap().split(['(', ' ']).next().unwrap().to_owned();
    ["define ", "@"].map(|start| sorted(text.lines().filter(|line| line.starts_with(start)).map(name).collect()))
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

fn listed(part: &Value) -> [Vec<String>; 2] {
    ["functions", "globals"].map(|key| sorted(serde_json::from_value(part[key].clone()).unwrap()))
}

/// Writes the parts, and gives each one's listing and text, having checked that they agree and that LLVM reads it.
#[track_caller]
fn valid_parts(text: &str, by: &str) -> Vec<(Value, String)> {
    let scratch = Scratch::new();
    let command = cyclens(&["split", "-", "--by", by, "-o", "part", "--format", "json"]);
    let report = command.folder(scratch.path()).stdin(text).run().expect_success().json();
    let checked = |part: &Value| {
        let written = scratch.read(&format!("part_{}.ll", part["index"]));
        let run = llvm("llvm-as").arg("-disable-output").stdin(&written).run();
        assert!(run.succeeded() && run.stderr.is_empty(), "{}\n{written}\nfrom\n{text}", run.stderr);
        assert_eq!(symbols(&written), listed(part), "{written}\nfrom\n{text}");
        (part.clone(), written)
    };
    report["parts"].as_array().unwrap().iter().map(checked).collect()
}

#[test]
fn parts_are_those_of_llvm_split() {
    for seed in 0..60 {
        let text = kernels::module(&mut fastrand::Rng::with_seed(seed));
        let by = if seed % 2 == 0 { "kernel" } else { "module-id" };
        let scratch = Scratch::new();
        // llvm-split puts a kernel without the attribute into an arbitrary part.
        let input = text.replace(NO_ID, r#""module-id"="none""#);
        let command = llvm("llvm-split").args([&format!("-split-by-category={by}"), "-S", "-o", "part"]);
        command.folder(scratch.path()).stdin(input).run().expect_success();
        let count = fs::read_dir(scratch.path()).unwrap().count();
        let expected: Vec<_> = (0..count).map(|part| symbols(&scratch.read(&format!("part_{part}.ll")))).collect();
        let ours: Vec<_> = valid_parts(&text, by).iter().map(|(part, _)| listed(part)).collect();
        assert_eq!(ours, expected, "seed {seed}, by {by}:\n{text}");
    }
}

#[test]
fn lenses_previews_and_reasons_agree_with_the_written_parts() {
    let mut client = Client::start();
    for seed in 100..115 {
        let text = kernels::module(&mut fastrand::Rng::with_seed(seed));
        let uri = client.open(&format!("{seed}.ll"), &text);
        let lenses = client.lenses(&uri);
        let overview = ask(&mut client, "split", &uri, json!({}));
        let parts = valid_parts(&text, "kernel");
        let copies = |name: &String| parts.iter().filter(|(part, _)| listed(part).concat().contains(name)).count();
        for (index, (part, written)) in parts.iter().enumerate() {
            assert_eq!(overview["parts"][index], *part);
            let preview = ask(&mut client, "part", &uri, json!({"category": part["category"]}));
            assert_eq!(preview, json!({"index": index, "entries": part["entries"], "text": written}));
            let lens = lenses.iter().find(|lens| lens["command"]["arguments"][1] == part["category"]).unwrap();
            let words = lens["command"]["title"].as_str().unwrap().split([' ', ':']);
            let numbers: Vec<usize> = words.filter_map(|word| word.parse().ok()).chain([0]).take(4).collect();
            let [functions, globals] = listed(part);
            let shared = functions.iter().chain(&globals).filter(|name| copies(name) > 1).count();
            assert_eq!(numbers, [index, functions.len(), globals.len(), shared], "{text}");
        }
        for symbol in overview["symbols"].as_array().unwrap() {
            let reasons = ask(&mut client, "splitWhy", &uri, json!({"symbol": symbol["name"]}));
            let reasons = reasons.as_array().unwrap();
            let explained: Value = reasons.iter().map(|reason| reason["index"].clone()).collect();
            assert_eq!(explained, symbol["parts"], "{symbol}\n{text}");
            assert!(reasons.iter().all(|it| it["chain"].as_array().unwrap().last() == Some(&symbol["name"])));
        }
    }
}

fn ask(client: &mut Client, method: &str, uri: &str, mut params: Value) -> Value {
    params["textDocument"] = json!({"uri": uri});
    client.request(&format!("cyclens/{method}"), params)
}

/// llvm-split hangs on the cycle, crashes on the block address, and refuses the ifunc.
#[test]
fn parts_are_valid_where_llvm_split_gives_none() {
    let text = r#"
module asm "nop"
@0 = private constant i8 0
@1 = private constant i8 1
@ring = internal global ptr @ring
@targets = internal global ptr blockaddress(@jumpy, %there)
@chosen = ifunc void (), ptr @resolver
@shared = internal thread_local(initialexec) addrspace(3) global [4 x i32] undef, align 16
@second = thread_local(initialexec) alias i32, getelementptr inbounds (i32, ptr addrspace(3) @shared, i32 1)
@flat = alias i32, addrspacecast (ptr @0 to ptr addrspace(4))
@tied = global i8 0, !associated !7
define internal ptr @resolver() {
  ret ptr null
}
define internal void @jumpy() {
  br label %there
there:
  ret void
}
define spir_kernel void @first() !dbg !3 {
    #dbg_value(ptr @0, !4, !DIExpression(), !5)
    #dbg_value(ptr blockaddress(@jumpy, %there), !4, !DIExpression(), !5)
  store ptr @ring, ptr @1
  store ptr addrspace(4) @flat, ptr addrspace(3) @second
  ret void
}
define spir_kernel void @last() {
  store ptr @targets, ptr @ring
  ret void
  uselistorder ptr @ring, { 2, 1, 0 }
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "first", unit: !0, spFlags: DISPFlagDefinition, templateParams: !{!6})
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DITemplateValueParameter(name: "F", value: ptr @jumpy)
!7 = !{ptr @0}
"#;
    llvm("llvm-as").arg("-disable-output").stdin(text).run().expect_success();
    let texts: Vec<String> = valid_parts(text, "kernel").into_iter().map(|(_, text)| text).collect();
    insta::assert_snapshot!(texts.join("\n; ----------\n"));
}

#[test]
fn people_get_a_table_and_a_chain() {
    let printed = |options: &[&str]| {
        let run = cyclens(&["split", "examples/kernels.ll"]).args(options).run().expect_success();
        format!("$ {}\n{}{}", options.join(" "), run.stderr, run.stdout)
    };
    let calls = [&["--by", "module-id"][..], &["--by", "attribute=absent"], &["--why", "@clamp"], &["--why", "back"]];
    insta::assert_snapshot!(calls.map(printed).join("\n"));
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let good = example("kernels.ll");
    let cases: [(&str, Vec<u8>, &[&str], &str); 6] = [
        ("out_2.ll", good.clone().into(), &[], "out_2.ll is the input"),
        ("a.ll", [good.as_bytes(), b"; \xff\n"].concat(), &[], "not valid text"),
        ("a.ll", good.replace("float @clamp(float %light)", "float @clomp()").into(), &[], "an error on line 74"),
        ("a.ll", good.clone().into(), &["--why", "@absent"], "no function or global @absent"),
        ("a.ll", example("irreducible.ll").into(), &[], "defines no kernel"),
        ("a.mlir", example("loops.mlir").into(), &[], "only LLVM IR can be split"),
    ];
    for (name, bytes, options, cause) in cases {
        let scratch = Scratch::new();
        let input = scratch.write(name, &bytes);
        let run = cyclens(&["split", name, "-o", "./out"]).args(options).folder(scratch.path()).run().expect_exit(2);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
        assert_eq!(fs::read(input).unwrap(), bytes);
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_link_to_the_input_is_not_overwritten() {
    let scratch = Scratch::new();
    fs::hard_link(scratch.write("a.ll", example("kernels.ll")), scratch.path().join("out_1.ll")).unwrap();
    cyclens(&["split", "a.ll", "-o", "out"]).folder(scratch.path()).run().expect_exit(2);
    assert_eq!(scratch.read("a.ll"), example("kernels.ll"));
}

#[test]
fn a_failure_to_write_one_part_changes_no_file() {
    let scratch = Scratch::new();
    scratch.write("a.ll", example("kernels.ll"));
    scratch.write("out_0.ll", "earlier");
    scratch.write("out_1.ll/mine", "");
    let run = cyclens(&["split", "a.ll", "-o", "out"]).folder(scratch.path()).run().expect_exit(2);
    assert!(run.stderr.contains("cannot write out_1.ll: it is not a regular file"), "{}", run.stderr);
    assert_eq!((scratch.read("out_0.ll"), fs::read_dir(scratch.path()).unwrap().count()), ("earlier".into(), 3));
}

#[test]
#[cfg(unix)]
fn parts_of_an_earlier_split_are_named_and_kept() {
    let scratch = Scratch::new();
    scratch.write("a.ll", example("kernels.ll"));
    for name in ["out_0.ll", "out_3.ll", "out_10.ll", "out_04.ll", "about_5.ll", "mine.ll"] {
        scratch.write(&format!("parts/{name}"), "earlier");
    }
    std::os::unix::fs::symlink("mine.ll", scratch.path().join("parts/out_1.ll")).unwrap();
    std::os::unix::fs::symlink("../new.ll", scratch.path().join("parts/out_2.ll")).unwrap();
    let run = cyclens(&["split", "a.ll", "-o", "parts/out"]).folder(scratch.path()).run().expect_success();
    assert!(scratch.read("new.ll").contains("define"));
    assert!(run.stderr.contains("left as they were: parts/out_3.ll and parts/out_10.ll\n"), "{}", run.stderr);
    assert_eq!(scratch.read("parts/out_3.ll"), "earlier");
    assert!(scratch.read("parts/out_0.ll").contains("define") && scratch.read("parts/mine.ll").contains("define"));
    let permissions = |name| scratch.path().join(name).metadata().unwrap().permissions();
    assert_eq!(permissions("parts/out_2.ll"), permissions("a.ll"));
}

#[test]
fn a_lens_shows_its_part_in_any_client_by_the_category_set() {
    let mut client = Client::with_settings(json!({"split": {"by": "module-id"}}));
    let uri = client.open("kernels.ll", &example("kernels.ll"));
    let lenses = client.lenses(&uri);
    let lens = lenses.iter().find(|lens| client.text_in(&uri, &lens["range"]) == "@tone_map").unwrap();
    assert_eq!(lens["command"]["title"], "part 1: 4 functions, 3 globals, 2 shared with other parts");
    client.request("workspace/executeCommand", lens["command"].clone());
    let shown = client.wait_for_method("window/showDocument");
    let text = crate::support::lsp::read_uri(&shown["uri"]);
    assert_eq!(symbols(&text)[0], ["clamp", "fade", "own_pixel", "tone_map"]);
    assert_eq!(ask(&mut client, "split", &uri, json!({}))["attributes"], json!(["module-id"]));
    assert_eq!(ask(&mut client, "part", &uri, json!({"category": "fade"})), Value::Null);
    assert_eq!(ask(&mut client, "part", &uri, json!({"category": "fade", "by": "kernel"}))["index"], 1);
}
