//! The command line and the server with Windows's own paths, scripts and crashes.

use std::{env, fs};

use serde_json::json;

use crate::support::binary::cyclens;
use crate::support::lsp::Client;
use crate::support::{Scratch, example};

const TWO_FUNCTIONS: &str = "define i32 @sound(i32 %x) {\r\n  ret i32 %x\r\n}\r\n\
    define i32 @broken(i32 %x) {\r\n  %y = udiv i32 %x, 7\r\n  ret i32 %y\r\n}\r\n";

/// A compiler that writes its `-o`, and crashes on a division.
#[test]
#[ignore = "not a test, but the tool that the others run"]
fn stand_in() {
    let words: Vec<String> = env::args().skip_while(|word| word != "--").collect();
    if let Some(pair) = words.windows(2).find(|pair| pair[0] == "-o") {
        fs::write(&pair[1], "spoilt").unwrap();
    }
    if words.iter().filter_map(|word| fs::read_to_string(word).ok()).any(|text| text.contains("udiv")) {
        std::process::exit(0xC000_0005_u32 as i32);
    }
}

/// A project in a folder with a space, with the tool behind `tool.cmd`.
fn project(after: &str) -> Scratch {
    let (scratch, program) = (Scratch::new(), env::current_exe().unwrap());
    let call =
        format!("@\"{}\" --ignored --exact platforms::windows::stand_in -- %* >NUL\r\n{after}\r\n", program.display());
    scratch.write("my work/tool.cmd", call);
    scratch.write("my work/src/a.ll", TWO_FUNCTIONS);
    scratch.write("my work/a.obj", "the user's own");
    scratch
}

#[test]
fn a_crash_behind_a_batch_file_is_reduced_and_no_file_changes() {
    let scratch = project("@exit %ERRORLEVEL%");
    let folder = scratch.path().join("my work");
    let output = folder.join("a.obj").display().to_string();
    let words = ["hang", "--format", "json", "-o", "out dir", "--", r".\tool", r"src\a.ll", "-o", &output];
    let report = cyclens(&words).folder(&folder).run().expect_exit(1).json();
    assert_eq!(report["verdict"], "crashed");
    assert!(report["evidence"].as_str().unwrap().contains("exception 0xC0000005 (access violation)"), "{report}");
    let reduced = scratch.read("my work/out dir/reduced.ll");
    assert!(reduced.contains("udiv") && !reduced.contains("sound"), "{reduced}");
    assert!(scratch.read("my work/out dir/report.md").contains(r#".\tool "out dir\reduced.ll""#));
    assert_eq!(scratch.read("my work/a.obj"), "the user's own");
}

#[test]
fn a_batch_file_is_a_test_for_reduce() {
    let scratch = project("@if %ERRORLEVEL% == 0 exit 1\r\n@exit 0");
    let words = ["reduce", r"src\a.ll", "--test", r".\tool.cmd", "-o", "out"];
    cyclens(&words).folder(&scratch.path().join("my work")).run().expect_success();
    let reduced = scratch.read("my work/out/reduced.ll");
    assert!(reduced.contains("udiv") && !reduced.contains("sound"), "{reduced}");
}

#[test]
fn a_uri_is_answered_as_it_was_spelt_and_leads_to_its_source() {
    let scratch = Scratch::new();
    let source = scratch.write("my work/reconnect.c", "");
    let text = "define void @f() !dbg !1 {\nstart:\n  ret void, !dbg !3\n}\n\
        !1 = distinct !DISubprogram(name: \"f\", file: !2, line: 1)\n\
        !2 = !DIFile(filename: \".\\5Creconnect.c\", directory: \"Q:\\5Cgone\")\n\
        !3 = !DILocation(line: 2, column: 3, scope: !1)\n";
    let plain = url::Url::from_file_path(source.with_file_name("a.ll")).unwrap().to_string();
    let (drive, rest) = plain["file:///".len()..].split_once(':').unwrap();
    // VS Code's spelling, and Neovim's.
    for uri in [format!("file:///{}%3A{rest}", drive.to_lowercase()), plain.clone()] {
        let mut client = Client::start();
        client.open_uri(&uri, "llvm", text);
        client.diagnostics(&uri);
        let place = client.ask("declaration", &uri, json!({"position": client.at(&uri, "ret")}));
        let found = url::Url::parse(place["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
        assert_eq!(found.canonicalize().unwrap(), source.canonicalize().unwrap());
    }
}

#[test]
fn paths_for_github_and_sarif_have_forward_slashes() {
    let scratch = Scratch::new();
    scratch.write("src/a.ll", example("irreducible.ll"));
    let check = |format| cyclens(&["check", ".", "--format", format]).folder(scratch.path()).run().stdout;
    assert!(check("github").contains(",file=src/a.ll,"), "{}", check("github"));
    assert!(check("sarif").contains("\"src/a.ll\""), "{}", check("sarif"));
}
