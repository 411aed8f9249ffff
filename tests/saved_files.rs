//! Files as people save them give the clean file's result, on the command line and in an editor.

use serde_json::{Value, json};

use crate::support::binary::{codes, cyclens};
use crate::support::lsp::{self, Client};
use crate::support::{Scratch, examples};

fn text_variants(text: &str) -> [(&'static str, String); 6] {
    [
        ("CRLF", text.replace('\n', "\r\n")),
        ("CR", text.replace('\n', "\r")),
        ("no final newline", text.trim_end().to_owned()),
        ("a stray NUL", text.replacen("\n\n", "\n\0\n", 1)),
        ("tabs", text.replace("\n  ", "\n\t\t")),
        ("a byte-order mark", format!("\u{feff}{text}")),
    ]
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

/// The findings and the cycles, with no path in them.
fn results(name: &str, bytes: &[u8]) -> (Value, Value) {
    let scratch = Scratch::new();
    let path = scratch.write(name, bytes);
    let run = |command| cyclens(&[command, "--format", "json"]).arg(&path).run().expect_success().json();
    let mut findings = run("check");
    findings.as_array_mut().unwrap().iter_mut().for_each(|finding| finding["path"] = Value::Null);
    (findings, run("cycles"))
}

#[test]
fn the_command_line_reads_each_like_the_clean_file() {
    for (name, text) in examples() {
        let clean = results(&name, text.as_bytes());
        let encoded = [
            ("UTF-16LE", utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
            ("UTF-16BE", utf16(&text, u16::to_be_bytes)),
        ];
        for (variant, bytes) in
            text_variants(&text).map(|(variant, text)| (variant, text.into_bytes())).into_iter().chain(encoded)
        {
            assert_eq!(results(&name, &bytes), clean, "{name} with {variant}");
        }
        for renamed in [name.to_uppercase(), format!("mes données/a b {name}"), "no extension".to_owned()] {
            assert_eq!(results(&renamed, text.as_bytes()), clean, "{name} as {renamed}");
        }
    }
}

#[test]
fn the_server_reads_each_like_the_clean_file() {
    let mut client = Client::start();
    for (name, text) in examples() {
        let mut answers = |text: &str| {
            let uri = client.open(&name, text);
            let answers = (client.diagnostics(&uri), client.lenses(&uri));
            client.close(&uri);
            answers
        };
        let clean = answers(&text);
        for (variant, text) in text_variants(&text) {
            assert_eq!(answers(&text), clean, "{name} with {variant}");
        }
    }
}

#[test]
fn an_untitled_buffer_gets_its_language_from_its_text() {
    let mut client = Client::start();
    for (index, (name, text)) in examples().into_iter().enumerate() {
        let (named, untitled) = (client.open(&name, &text), format!("untitled:Untitled-{index}"));
        client.open_uri(&untitled, "plaintext", &text);
        assert_eq!(codes(&client.diagnostics(&untitled)), codes(&client.diagnostics(&named)), "{name}");
    }
}

const WIDE: &str = "; naïve \u{2028}\u{c}\ndefine void @\"größe😀\"() { br label %\"где\" }\n";

#[test]
fn the_command_line_counts_columns_in_characters() {
    let finding = &crate::support::binary::findings("llvm", WIDE)[0];
    assert_eq!(
        [&finding["start"], &finding["end"]],
        [&json!({"line": 2, "column": 36}), &json!({"line": 2, "column": 42})]
    );
}

#[test]
fn the_server_counts_columns_in_the_encoding_agreed() {
    for (offered, chosen, start, end) in
        [(json!(["utf-32"]), "utf-16", 36, 42), (json!(["utf-16", "utf-8"]), "utf-8", 40, 49)]
    {
        let mut capabilities = lsp::capabilities();
        capabilities["general"] = json!({"positionEncodings": offered});
        let mut client = Client::initialize(capabilities, Value::Null);
        assert_eq!(client.initialized["capabilities"]["positionEncoding"], chosen);
        let uri = client.open("wide.ll", WIDE);
        let range = json!({"start": {"line": 1, "character": start}, "end": {"line": 1, "character": end}});
        assert_eq!(client.diagnostics(&uri)[0]["range"], range);
        client.replace(&uri, "br label %\"где\"", "ret void");
        assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
    }
}

#[test]
fn a_file_that_does_not_decode_is_still_checked() {
    let bytes = [b"; caf\xe9\n", crate::support::example("irreducible.ll").as_bytes()].concat();
    let run = cyclens(&["check", "-", "--format", "json"]).stdin(bytes).run().expect_success();
    assert_eq!(codes(run.json().as_array().unwrap()), ["irreducible-cycle"]);
    assert!(run.stderr.contains("do not decode"), "{run:?}");
}
